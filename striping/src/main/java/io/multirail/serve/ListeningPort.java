package io.multirail.serve;

import io.multirail.rail.RateLimiter;
import java.util.concurrent.atomic.LongAdder;

/** One listener, as the connections that it has accepted see it. Any thread may call it. */
public final class ListeningPort {
  /** The rail's, shared with its other listeners. */
  public final LongAdder servedBytes;

  public final RateLimiter allowance;

  private volatile long closedNanos;
  private volatile boolean closed;

  public ListeningPort(LongAdder servedBytes, RateLimiter allowance) {
    this.servedBytes = servedBytes;
    this.allowance = allowance;
  }

  /** Its connections are then closed too, once they have finished. */
  public void close(long nowNanos) {
    closedNanos = nowNanos;
    closed = true;
  }

  public boolean wasClosedBefore(long cutoffNanos) {
    return closed && closedNanos - cutoffNanos <= 0;
  }
}
