package io.multirail.fetch.shared;

import io.multirail.rail.RateLimiter;
import java.util.concurrent.atomic.AtomicLong;

/** Bytes that all peers together may have asked for. One request may overdraw it. */
public final class Credit implements SharedResource {
  private final AtomicLong usedBytes = new AtomicLong();
  private final WaitingLine<PeerLock> waiting = new WaitingLine<>();
  private final RateLimiter allowance;
  private volatile long limitBytes;

  /** Nobody is admitted while the allowance is overdrawn. */
  Credit(long limitBytes, RateLimiter allowance) {
    this.allowance = allowance;
    this.limitBytes = limitBytes;
  }

  /**
   * A peer that is not admitted will dispatch again in its turn. Those who wait go first, or a busy
   * peer would take back all that it frees.
   */
  public boolean admitsOrQueues(PeerLock peer) {
    boolean admitted = hasRoom() && (waiting.isEmpty() || peer.hasTurn());
    if (!admitted) {
      waiting.join(peer);
    }
    return admitted;
  }

  /** A negative amount gives credit back. */
  public void take(long bytes) {
    usedBytes.addAndGet(bytes);
  }

  public long usedBytes() {
    return usedBytes.get();
  }

  void setLimit(long bytes) {
    limitBytes = bytes;
  }

  @Override
  public boolean isDue() {
    return !waiting.isEmpty() && hasRoom();
  }

  @Override
  public void serveNext() {
    PeerLock peer = waiting.next();
    if (peer != null) {
      peer.takeTurn();
    }
  }

  private boolean hasRoom() {
    return usedBytes.get() < limitBytes && allowance.hasRoom();
  }
}
