package io.multirail.rail;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that {@code maxRate} allows one rail in one direction. One transfer may overdraw it,
 * and the next then waits. Any thread may call it.
 */
public final class RateLimiter {
  /** How often {@link #refill} is due. */
  public static final long REFILL_NANOS = 10_000_000;

  /** So much may be saved up, so that a late refill loses nothing. */
  private static final long BURST_NANOS = 100_000_000;

  private final Set<Runnable> waiting = new LinkedHashSet<>();

  // Written under this object's lock.
  private volatile double bytesPerNano;
  private volatile double bytes;
  private long refilledNanos;

  /** 0 lifts the limit. */
  public synchronized void setRate(int mbps, long nowNanos) {
    if (bytesPerNano != mbps / 8_000.0) {
      bytesPerNano = mbps / 8_000.0;
      bytes = 0;
      refilledNanos = nowNanos;
    }
  }

  public boolean hasRoom() {
    return bytesPerNano == 0 || bytes >= 0;
  }

  /** A negative amount gives bytes back. */
  public void take(long count) {
    if (bytesPerNano > 0) {
      add((double) -count);
    }
  }

  /**
   * If there is no room, or others wait, a later refill runs {@code retry}.
   *
   * @param inTurn the caller is such a retry
   */
  public boolean admitsOrQueues(Runnable retry, boolean inTurn) {
    if (bytesPerNano == 0) {
      return true;
    }
    synchronized (this) {
      boolean admitted = hasRoom() && (inTurn || waiting.isEmpty());
      if (!admitted) {
        waiting.add(retry);
      }
      return admitted;
    }
  }

  /** One thread at a time, holding no lock. */
  public void refill(long nowNanos) {
    synchronized (this) {
      add(bytesPerNano * (double) (nowNanos - refilledNanos));
      refilledNanos = nowNanos;
    }
    for (Runnable retry = nextInTurn(); retry != null; retry = nextInTurn()) {
      retry.run();
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  private synchronized void add(double count) {
    bytes = Math.min(bytes + count, bytesPerNano * BURST_NANOS);
  }

  private synchronized @Nullable Runnable nextInTurn() {
    if (waiting.isEmpty() || !hasRoom()) {
      return null;
    }
    Runnable first = waiting.iterator().next();
    waiting.remove(first);
    return first;
  }
}
