package io.multirail.spark.report;

import java.io.Serializable;
import java.util.List;

/** All that an executor's rails have done since it started. Immutable. */
public final class ExecutorReport implements Serializable {
  private static final long serialVersionUID = 2620257151100308738L;

  /** How often an executor reports while its counters change. */
  public static final long PERIOD_MILLIS = 2000;

  private final String executorId;
  private final String host;
  private final String problem;
  private final List<RailReport> rails;
  private final List<Fallback> fallbacks;

  public ExecutorReport(
      String executorId,
      String host,
      String problem,
      List<RailReport> rails,
      List<Fallback> fallbacks) {
    this.executorId = executorId;
    this.host = host;
    this.problem = problem;
    this.rails = List.copyOf(rails);
    this.fallbacks = List.copyOf(fallbacks);
  }

  public String executorId() {
    return executorId;
  }

  public String host() {
    return host;
  }

  /** Why it could not open its rails; empty if it could. */
  public String problem() {
    return problem;
  }

  public List<RailReport> rails() {
    return rails;
  }

  public List<Fallback> fallbacks() {
    return fallbacks;
  }

  /** Over all its rails. */
  public long fetchedBytes() {
    return rails.stream().mapToLong(rail -> rail.traffic().fetchedBytes()).sum();
  }
}
