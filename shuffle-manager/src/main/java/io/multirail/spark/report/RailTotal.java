package io.multirail.spark.report;

import io.multirail.rail.RailState;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** The rails of one name, summed over executors. It never changes once it has been handed out. */
public final class RailTotal {
  private final String name;
  private final String kind;
  private final Map<RailState, Integer> executorsByState = new EnumMap<>(RailState.class);
  private Traffic traffic = Traffic.NONE;
  private double expectedBytes;
  private double expectedShareSum;
  private String idleReason = "";
  private boolean opened;

  RailTotal(String name, String kind) {
    this.name = name;
    this.kind = kind;
  }

  public String name() {
    return name;
  }

  public String kind() {
    return kind;
  }

  public Traffic traffic() {
    return traffic;
  }

  /** How many live executors have this rail in each state. */
  public Map<RailState, Integer> executorsByState() {
    return Collections.unmodifiableMap(executorsByState);
  }

  /** Why it is not used on one of the live executors; empty if it is used on all. */
  public String idleReason() {
    return idleReason;
  }

  /** Whether any executor has listened on it. */
  public boolean wasOpened() {
    return opened;
  }

  double expectedBytes() {
    return expectedBytes;
  }

  double expectedShareSum() {
    return expectedShareSum;
  }

  void add(RailReport rail, long executorFetchedBytes, boolean live) {
    opened |= rail.state() != RailState.IDLE;
    traffic = traffic.plus(rail.traffic());
    expectedBytes += rail.expectedShare() * executorFetchedBytes;
    if (live) {
      expectedShareSum += rail.expectedShare();
      executorsByState.merge(rail.state(), 1, Integer::sum);
      if (rail.state() != RailState.USED && idleReason.isEmpty()) {
        idleReason = rail.reason();
      }
    }
  }

  /** A copy of the counters, for the sum of the executors that have left. */
  void addCounters(RailTotal other) {
    opened |= other.opened;
    traffic = traffic.plus(other.traffic);
    expectedBytes += other.expectedBytes;
  }
}
