package io.multirail.block;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;

/** Why blocks did not come over the rails. */
public final class FetchException extends CausedException {
  /** For {@link FetchListener#waitingSinceNanos}, so that asking again does not renew the wait. */
  public final long waitingSinceNanos;

  public FetchException(Cause reason, long waitingSinceNanos) {
    super(reason);
    this.waitingSinceNanos = waitingSinceNanos;
  }

  /** Otherwise the peer refused the block, or this process could not store it. */
  public boolean isPeerUnreached() {
    return reason.code != Code.BLOCK_UNAVAILABLE && reason.code != Code.LOCAL_FAULT;
  }
}
