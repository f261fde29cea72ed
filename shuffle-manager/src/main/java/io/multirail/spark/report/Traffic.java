package io.multirail.spark.report;

import java.io.Serializable;

/** The counters of a rail, or the sum of several rails' counters. Immutable. */
public final class Traffic implements Serializable {
  private static final long serialVersionUID = -6724243571799080808L;

  static final Traffic NONE = new Traffic(0, 0, 0);

  private final long fetchedBytes;
  private final long servedBytes;
  private final long failovers;

  public Traffic(long fetchedBytes, long servedBytes, long failovers) {
    this.fetchedBytes = fetchedBytes;
    this.servedBytes = servedBytes;
    this.failovers = failovers;
  }

  public long fetchedBytes() {
    return fetchedBytes;
  }

  public long servedBytes() {
    return servedBytes;
  }

  public long failovers() {
    return failovers;
  }

  Traffic plus(Traffic other) {
    return new Traffic(
        fetchedBytes + other.fetchedBytes,
        servedBytes + other.servedBytes,
        failovers + other.failovers);
  }
}
