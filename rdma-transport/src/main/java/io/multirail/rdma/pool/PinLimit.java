package io.multirail.rdma.pool;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import java.io.IOException;

/** The lowest of the limits on pinned memory, and how to lift it. Immutable. */
public final class PinLimit {
  private static final String RAISE_MEMLOCK =
      "raise memlock (ulimit -l, limits.conf, or LimitMEMLOCK under systemd) to ";
  private static final long LEAST_ADVISED_MIB = 8;

  /** Of {@code memlock}, this part is left for what cards pin beyond our estimates. */
  private static final int MEMLOCK_PER_SLACK = 16;

  public final long bytes;
  final Cause cause;

  /**
   * @param statedBytes {@code rdma.maxPinned}, which stands in place of the container's; 0 if unset
   */
  public PinLimit(long memlockBytes, long statedBytes, long containersBytes) {
    long allowed = memlockBytes - memlockBytes / MEMLOCK_PER_SLACK;
    bytes = Math.min(allowed, statedBytes > 0 ? statedBytes : containersBytes);
    long moreMib = Math.max(LEAST_ADVISED_MIB, Long.highestOneBit(bytes >> 20) * 4);
    if (bytes == allowed) {
      cause =
          new Cause(
              Code.HOST_LIMIT,
              "memlock is " + (memlockBytes >> 10) + " KiB",
              RAISE_MEMLOCK + moreMib + " MiB or more");
    } else if (statedBytes > 0) {
      cause =
          new Cause(
              Code.HOST_LIMIT,
              "rdma.maxPinned is " + (bytes >> 10) + " KiB",
              "raise it to " + moreMib + "m");
    } else {
      cause =
          new Cause(
              Code.HOST_LIMIT,
              "the container has " + (bytes >> 20) + " MiB to pin",
              "give it "
                  + 2 * moreMib
                  + " MiB beyond its heap, as by spark.executor.memoryOverhead");
    }
  }

  /** The kernel reports a used-up memlock as no more than a lack of memory. */
  public static CausedException refusedByKernel(IOException cause) {
    return new CausedException(
        Code.HOST_LIMIT,
        "cannot pin memory (" + cause.getMessage() + ")",
        RAISE_MEMLOCK + "unlimited");
  }
}
