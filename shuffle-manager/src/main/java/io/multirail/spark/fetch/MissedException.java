package io.multirail.spark.fetch;

import io.multirail.rail.Cause;
import io.multirail.spark.report.FallbackReason;
import java.io.IOException;

/** The rails do not carry a block, but Spark's own transfer might. */
public final class MissedException extends IOException {
  public final FallbackReason reason;
  public final Cause detail;

  public MissedException(FallbackReason reason, Cause detail) {
    super(detail.text());
    this.reason = reason;
    this.detail = detail;
  }
}
