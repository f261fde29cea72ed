package io.multirail.serve;

/**
 * Tells from the time that reads take whether they wait for a slow disk. All disk threads call it.
 * It is a hint, so updates that race may be lost.
 */
final class DiskPace {
  /** Beyond the time for its bytes, the page cache and a quick SSD need less for a read. */
  private static final long SLOW_NANOS = 250_000;

  /** 1 GB/s. */
  private static final long NANOS_PER_BYTE = 1;

  /** A thread that now and then loses its core does not lift the mean of so many. */
  private static final int READS_IN_MEAN = 64;

  private static final long MAX_COUNTED_NANOS = 12_000_000;

  /** Read-ahead makes most reads quick, so it takes this many in a row to clear the disk. */
  private static final int READS_TO_CLEAR = 1024;

  private volatile long meanNanos;
  private volatile int readsInDoubt;

  static boolean waited(long nanos, long bytes) {
    return nanos - bytes * NANOS_PER_BYTE > SLOW_NANOS;
  }

  boolean isSlow() {
    return readsInDoubt > 0 || meanNanos > SLOW_NANOS;
  }

  /** A range that was not cached has kept its reader waiting. */
  void onWaited() {
    readsInDoubt = READS_TO_CLEAR;
  }

  void onRead(long nanos, int bytes) {
    long mean = meanNanos;
    mean +=
        (Math.max(0, Math.min(MAX_COUNTED_NANOS, nanos - bytes * NANOS_PER_BYTE)) - mean)
            / READS_IN_MEAN;
    meanNanos = mean;
    readsInDoubt = Math.max(0, readsInDoubt - 1);
  }
}
