package io.multirail.spark.report;

import java.io.Serializable;

/** What Spark's own transfer carried for one reason. Immutable. */
public final class Fallback implements Serializable {
  private static final long serialVersionUID = 6682760561679948582L;

  private final FallbackReason reason;
  private final long bytes;
  private final String example;

  public Fallback(FallbackReason reason, long bytes, String example) {
    this.reason = reason;
    this.bytes = bytes;
    this.example = example;
  }

  public FallbackReason reason() {
    return reason;
  }

  public long bytes() {
    return bytes;
  }

  /** One case in full, naming the peer. */
  public String example() {
    return example;
  }

  Fallback plus(Fallback other) {
    return new Fallback(reason, bytes + other.bytes, example);
  }
}
