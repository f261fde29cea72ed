package io.multirail.spark.report;

import io.multirail.rail.Cause;
import java.io.Serializable;
import java.util.Locale;

/** What Spark's own transfer carried for one reason. See {@link RailsView} on the fields. */
public final class Fallback implements Serializable {
  /** The name of a {@link FallbackReason} in lower case, and its words. */
  public String code = "";

  public String reason = "";
  public long bytes;

  /** The latest case, naming the peer. */
  public Cause example = Cause.recorded("");

  public static Fallback of(FallbackReason reason, Cause example) {
    Fallback fallback = new Fallback();
    fallback.code = reason.name().toLowerCase(Locale.ROOT);
    fallback.reason = reason.toString();
    fallback.example = example;
    return fallback;
  }

  public Fallback plus(long moreBytes) {
    Fallback sum = new Fallback();
    sum.code = code;
    sum.reason = reason;
    sum.bytes = bytes + moreBytes;
    sum.example = example;
    return sum;
  }

  @Override
  public String toString() {
    return reason + ". " + example;
  }
}
