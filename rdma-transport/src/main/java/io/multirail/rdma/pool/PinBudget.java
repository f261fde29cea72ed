package io.multirail.rdma.pool;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rdma.verbs.Region;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The memory that all rails together may pin, by its {@link PinShares}. The open rails share the
 * buffers evenly, and connections take their room on whichever rail they come. Any thread may call
 * it.
 */
public final class PinBudget {
  /** What pinned memory is for. */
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

  private static final int MIN_BUFFER_BYTES = 8 << 10;
  private static final int MAX_BUFFER_BYTES = 64 << 10;
  private static final int LEAST_BUFFERS = 32;
  private static final int SLABS_PER_CHUNK = 16;

  /** Keeps a completion queue within what every card offers. */
  private static final int MAX_BUFFERS = 1536;

  /** The size of this process's large buffers. */
  public final int bufferBytes;

  final PinShares shares;
  final int pageBytes;
  public final ConnectionRoom accepted;
  public final ConnectionRoom dialled;

  private final Map<Use, Long> pinnedBytes = new EnumMap<>(Use.class);
  private final Cause limit;
  private final LongConsumer onChange;
  private long surplusBytes;
  private volatile int rails;

  /**
   * @param sliceBytes no buffer needs to be larger than a slice
   * @param onChange hears of each change in what is pinned
   * @throws IOException if RDMA cannot work within the limit
   */
  public PinBudget(
      PinLimit limit, PinShares shares, long sliceBytes, int pageBytes, LongConsumer onChange)
      throws IOException {
    if (limit.bytes < MIN_BYTES) {
      throw new CausedException(
          Code.UNUSABLE,
          "too little memory can be pinned for RDMA: " + limit.cause.detail,
          limit.cause.fix);
    }
    this.limit = limit.cause;
    this.shares = shares;
    this.pageBytes = pageBytes;
    this.onChange = onChange;
    surplusBytes = shares.surplusBytes;
    long fitting = Long.highestOneBit(Math.min(shares.buffersBytes / LEAST_BUFFERS, sliceBytes));
    bufferBytes = (int) Math.max(MIN_BUFFER_BYTES, Math.min(MAX_BUFFER_BYTES, fitting));
    accepted = new ConnectionRoom(Use.ACCEPTED_CONNECTIONS, shares.connectionsBytes);
    dialled = new ConnectionRoom(Use.DIALLED_CONNECTIONS, shares.connectionsBytes);
  }

  public boolean isAmple() {
    return shares.isAmple();
  }

  /** The most large buffers that one pool can ever hold. */
  public int maxBuffers() {
    return (int) Math.min(MAX_BUFFERS, shares.buffersBytes / bufferBytes);
  }

  /** The most connections of that size, in both directions. */
  public long maxConnections(int bytesEach) {
    return 2 * Math.max(1, shares.connectionsBytes / bytesEach);
  }

  /** What one rail may pin for its completion queues. */
  public long queuesBytesOfRail() {
    return shares.queuesBytes / Math.max(1, rails);
  }

  /** For what a card pins by itself, out of that share. */
  public void countQueue(long changeBytes) {
    onChange.accept(changeBytes);
  }

  /** How many regions are one pool's share now. Only the budget limits those of connections. */
  int shareOfRegions(Use use) {
    return isForConnections(use)
        ? Integer.MAX_VALUE
        : Math.max(1, maxBuffers() / Math.max(1, rails));
  }

  /** How many to register at once: whole pages, in few calls, since some cards count them. */
  int regionsPerChunk(Use use, int regionBytes) {
    int ofSlabs = isAmple() ? SLABS_PER_CHUNK : 1;
    int worthwhile = isForConnections(use) ? ofSlabs : Math.min(32, maxBuffers() / 32);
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

  private boolean tryPinSurplus(long bytes) {
    synchronized (this) {
      if (bytes > surplusBytes) {
        return false;
      }
      surplusBytes -= bytes;
    }
    onChange.accept(bytes);
    return true;
  }

  public void unpinSurplus(long bytes) {
    synchronized (this) {
      surplusBytes += bytes;
    }
    onChange.accept(-bytes);
  }

  public synchronized void addRails(int change) {
    rails += change;
  }

  boolean tryPin(Use use, int bytes) {
    synchronized (this) {
      if (pinnedBytes.getOrDefault(use, 0L) + bytes
          > (isForConnections(use) ? shares.connectionsBytes : shares.buffersBytes)) {
        return false;
      }
      pinnedBytes.merge(use, (long) bytes, Long::sum);
    }
    onChange.accept(bytes);
    return true;
  }

  void unpin(Use use, int bytes) {
    synchronized (this) {
      pinnedBytes.merge(use, (long) -bytes, Long::sum);
    }
    onChange.accept(-bytes);
  }

  /** Names the limit in force, and how to lift it. */
  public CausedException exhausted() {
    return new CausedException(limit.after("out of pinned memory: "));
  }

  private static boolean isForConnections(Use use) {
    return use == Use.ACCEPTED_CONNECTIONS || use == Use.DIALLED_CONNECTIONS;
  }
}
