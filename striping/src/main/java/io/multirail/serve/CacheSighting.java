package io.multirail.serve;

import java.io.IOException;

/**
 * The part of one file that was last seen in the page cache. Reducers ask for its blocks one soon
 * after the other, so one look serves several. It is trusted no longer than a reply may wait to be
 * sent anyway.
 */
final class CacheSighting {
  private static final int REGION_BYTES = 1 << 20;
  private static final long TRUST_NANOS = 100_000_000;

  private long from;
  private long to;
  private long seenNanos;

  /** Whether the range is cached, by the last look or by a new one at its whole region. */
  synchronized boolean covers(
      PageCache cache, FileVersion file, long position, int count, long nowNanos)
      throws IOException {
    if (position >= from && position + count <= to && nowNanos - seenNanos < TRUST_NANOS) {
      return true;
    }
    if (count > REGION_BYTES / 2 || !cache.canTell()) {
      return false;
    }
    long start = position / REGION_BYTES * REGION_BYTES;
    long end = Math.min(file.size(), Math.max(position + count, start + REGION_BYTES));
    if (!cache.holds(start, (int) (end - start))) {
      return false;
    }
    from = start;
    to = end;
    seenNanos = nowNanos;
    return true;
  }
}
