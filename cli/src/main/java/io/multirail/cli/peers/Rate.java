package io.multirail.cli.peers;

/**
 * The rate of a byte counter that rises a slice at a time. It is taken from the first step to the
 * last, so that a slow rail's unfinished slices at either end do not count against it.
 */
final class Rate {
  private int observedValues;
  private long firstNanos;
  private long firstBytes;
  private long lastNanos;
  private long lastBytes;

  void observe(long nanos, long bytes) {
    if (observedValues > 0 && bytes == lastBytes) {
      return;
    }
    if (++observedValues <= 2) {
      firstNanos = nanos;
      firstBytes = bytes;
    }
    lastNanos = nanos;
    lastBytes = bytes;
  }

  long spanNanos() {
    return lastNanos - firstNanos;
  }

  /** 0 until the counter has stepped twice. */
  double mbps() {
    return lastNanos == firstNanos
        ? 0
        : (lastBytes - firstBytes) * 8000.0 / (lastNanos - firstNanos);
  }
}
