package io.multirail.fetch.shared;

/**
 * Extra patience with a peer whose first handshake was slow. That shows a new JVM on a busy host,
 * where one thread can spend seconds loading classes while another answers pings. Not thread-safe.
 */
public final class ColdStart {
  private static final int MAX_STALL_TIMEOUTS = 6;
  private static final int LASTS_HANDSHAKES = 10;

  private final long stallNanos;
  private long handshakeNanos = -1;
  private long passedNanos;

  public ColdStart(long stallNanos) {
    this.stallNanos = stallNanos;
  }

  /** Only the first counts: a later slow one tells of its path. */
  public void onHandshake(long startNanos, long nowNanos) {
    if (handshakeNanos < 0) {
      handshakeNanos = nowNanos - startNanos;
      passedNanos = nowNanos;
    }
  }

  /** The stall timeouts that a silence must last before any path is blamed; usually none. */
  public int graceStallTimeouts(long nowNanos) {
    if (handshakeNanos < 0 || nowNanos - passedNanos > LASTS_HANDSHAKES * handshakeNanos) {
      return 0;
    }
    return (int) Math.min(MAX_STALL_TIMEOUTS, 2 * handshakeNanos / stallNanos);
  }
}
