package io.multirail.rdma.pool;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rdma.verbs.Region;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The memory that all rails together may register. Each use has a quarter of the working part, so
 * that none can starve another, and the open rails share each quarter evenly. What is left is the
 * surplus, which buys freedom from copies. Any thread may call it.
 */
public final class PinBudget {
  /** What registered memory is for. */
  public enum Use {
    ACCEPTED_CONNECTIONS,
    DIALLED_CONNECTIONS,
    SERVING,
    FETCHING
  }

  /** A call into the driver, made without the budget's lock. */
  @FunctionalInterface
  public interface Registration {
    @Nullable Region run() throws IOException;
  }

  public static final int MIN_BYTES = 256 << 10;
  public static final long USUAL_WORKING_BYTES = 256L << 20;
  private static final long AMPLE_BYTES = 32L << 20;

  /** What an mlx5 card pins for one queue pair. */
  private static final int QUEUE_PAIR_BYTES = 12 << 10;

  private static final int MIN_BUFFER_BYTES = 8 << 10;
  private static final int MAX_BUFFER_BYTES = 64 << 10;

  /** Keeps a rail's completion queue within what every card offers. */
  private static final int MAX_REGIONS = 1536;

  private static final String RAISE_MEMLOCK =
      "raise memlock (ulimit -l, limits.conf, or LimitMEMLOCK under systemd) to 8 MiB or more";

  private final Map<Use, Long> pinnedBytes = new EnumMap<>(Use.class);
  private final long workingBytes;

  /** The size of this process's large buffers. */
  public final int bufferBytes;

  private final int pageBytes;
  private final long queuePairsEachWay;
  private final Cause limit;
  private long surplusBytes;
  private volatile int rails;

  /**
   * @param maxWorkingBytes what lies beyond this is the surplus
   * @param sliceBytes no buffer needs to be larger than a slice
   * @throws IOException if RDMA cannot work within these limits
   */
  public PinBudget(
      long memlockBytes, long maxPinnedBytes, long maxWorkingBytes, long sliceBytes, int pageBytes)
      throws IOException {
    this.pageBytes = pageBytes;
    // Cards pin their queues too, out of the same limit. A quarter of that is for completions.
    long queuesBytes = memlockBytes / 4;
    queuePairsEachWay = (queuesBytes - queuesBytes / 4) / 2 / Math.max(QUEUE_PAIR_BYTES, pageBytes);
    long allowedBytes = memlockBytes - queuesBytes;
    long totalBytes = Math.min(allowedBytes, maxPinnedBytes);
    workingBytes = Math.min(totalBytes, maxWorkingBytes);
    surplusBytes = totalBytes - workingBytes;
    long statedBytes = Math.min(maxPinnedBytes, maxWorkingBytes);
    limit =
        allowedBytes < statedBytes
            ? new Cause(Code.UNUSABLE, "memlock is " + (memlockBytes >> 10) + " KiB", RAISE_MEMLOCK)
            : new Cause(
                Code.UNUSABLE, "rdma.maxPinned is " + (statedBytes >> 10) + " KiB", "raise it");
    if (workingBytes < MIN_BYTES) {
      throw new CausedException(limit.after("too little memory can be pinned for RDMA: "));
    }
    long fitting = Long.highestOneBit(Math.min(workingBytes / 128, sliceBytes));
    bufferBytes = (int) Math.max(MIN_BUFFER_BYTES, Math.min(MAX_BUFFER_BYTES, fitting));
  }

  /** Whether it has room for several completion queues on each port. */
  public boolean isAmple() {
    return workingBytes >= AMPLE_BYTES;
  }

  /** The most regions of that size that one pool can ever hold. */
  public int maxRegions(int regionBytes) {
    return (int) Math.min(MAX_REGIONS, quarterBytes() / regionBytes);
  }

  /** How many regions of that size are one pool's share now. */
  int shareOfRegions(Use use, int regionBytes) {
    long regions = quarterBytes() / regionBytes;
    regions = isForConnections(use) ? Math.min(regions, queuePairsEachWay) : regions;
    return (int) Math.max(1, Math.min(MAX_REGIONS, regions / Math.max(1, rails)));
  }

  /** How many to register at once: whole pages, in few calls, since some cards count them. */
  int regionsPerChunk(Use use, int regionBytes) {
    int worthwhile = isForConnections(use) ? 1 : Math.min(32, maxRegions(regionBytes) / 32);
    return Math.max(Math.max(1, worthwhile), pageBytes / regionBytes);
  }

  /**
   * Registers memory at the cost of the surplus, which the caller repays with {@link
   * #unpinSurplus}. Null if that is used up. It costs nothing unless it returns a region.
   */
  public @Nullable Region registerFromSurplus(long bytes, Registration registration)
      throws IOException {
    if (!tryPinSurplus(bytes)) {
      return null;
    }
    Region region = null;
    try {
      region = registration.run();
      return region;
    } finally {
      if (region == null) {
        unpinSurplus(bytes);
      }
    }
  }

  private synchronized boolean tryPinSurplus(long bytes) {
    boolean fits = bytes <= surplusBytes;
    surplusBytes -= fits ? bytes : 0;
    return fits;
  }

  public synchronized void unpinSurplus(long bytes) {
    surplusBytes += bytes;
  }

  public synchronized void addRails(int change) {
    rails += change;
  }

  synchronized boolean tryPin(Use use, int bytes) {
    if (pinnedBytes.getOrDefault(use, 0L) + bytes > quarterBytes()) {
      return false;
    }
    pinnedBytes.merge(use, (long) bytes, Long::sum);
    return true;
  }

  synchronized void unpin(Use use, int bytes) {
    pinnedBytes.merge(use, (long) -bytes, Long::sum);
  }

  /** Names the limit in force, and how to lift it. */
  IOException exhausted() {
    return new CausedException(limit.after("out of pinned memory: "));
  }

  /** The kernel reports a used-up memlock as no more than a lack of memory. */
  public static IOException refusedByKernel(IOException cause) {
    String detail = "cannot pin memory (" + cause.getMessage() + ")";
    return new CausedException(Code.UNUSABLE, detail, RAISE_MEMLOCK);
  }

  private static boolean isForConnections(Use use) {
    return use == Use.ACCEPTED_CONNECTIONS || use == Use.DIALLED_CONNECTIONS;
  }

  private long quarterBytes() {
    return workingBytes / Use.values().length;
  }
}
