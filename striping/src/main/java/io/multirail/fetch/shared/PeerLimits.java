package io.multirail.fetch.shared;

/** What a peer has shown of its limits, which is believed for a while. Under the peer's lock. */
public final class PeerLimits {
  private final long memoryNanos;
  private int maxConnections = Integer.MAX_VALUE;
  private int maxHandshakes = Integer.MAX_VALUE;
  private long shownNanos;

  PeerLimits(long memoryNanos) {
    this.memoryNanos = memoryNanos;
  }

  /** It has asked for a connection to be closed, which leaves that many. */
  public void onFull(int connections, long nowNanos) {
    maxConnections = Math.max(1, connections);
    shownNanos = nowNanos;
  }

  /** It has hung up in a handshake, as it does when too many dial at once. */
  public void onHandshakeDropped(long nowNanos) {
    maxHandshakes = 1;
    shownNanos = nowNanos;
  }

  public boolean allowsAnother(int connections, int handshakes, long nowNanos) {
    if (nowNanos - shownNanos > memoryNanos) {
      maxConnections = Integer.MAX_VALUE;
      maxHandshakes = Integer.MAX_VALUE;
    }
    return connections < maxConnections && handshakes < maxHandshakes;
  }
}
