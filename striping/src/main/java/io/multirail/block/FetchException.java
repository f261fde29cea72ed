package io.multirail.block;

import java.io.IOException;

/** Why blocks did not come over the rails, in words for an operator. */
public final class FetchException extends IOException {
  /** Where the fault lies. */
  public enum Reason {
    /** No path to the peer works. Its advertisement may be out of date. */
    NO_RAIL,
    /** The peer lacks or refuses the block, or its file changed: no rail's fault. */
    BLOCK_UNAVAILABLE,
    /** This process could not store the block, or is stopping. */
    LOCAL
  }

  private final Reason reason;
  private final long waitingSinceNanos;

  public FetchException(Reason reason, String message, long waitingSinceNanos) {
    super(message);
    this.waitingSinceNanos = waitingSinceNanos;
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }

  /** For {@link FetchListener#waitingSinceNanos}, so that asking again does not renew the wait. */
  public long waitingSinceNanos() {
    return waitingSinceNanos;
  }
}
