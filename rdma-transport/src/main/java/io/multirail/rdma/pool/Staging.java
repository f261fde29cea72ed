package io.multirail.rdma.pool;

import static java.util.stream.Collectors.toList;

import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Region;
import io.multirail.transport.SendBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A port's registered memory that disk threads read replies into. It comes in long runs, so that a
 * slice takes one system call. Any thread may call it.
 */
final class Staging {
  static final int CHUNK_BYTES = 2 << 20;
  private static final int UNIT_BYTES = CHUNK_BYTES / Long.SIZE;
  private static final long ALL_FREE = -1;

  private static final class Chunk {
    final Region region;

    /** One bit for each unit. */
    long free = ALL_FREE;

    boolean usedLately;

    Chunk(Region region) {
      this.region = region;
    }
  }

  private final Device device;
  private final PinBudget budget;
  private final long maxChunks;

  /** Held around driver calls, which no data thread may wait for. Taken before this. */
  private final Object driverCalls = new Object();

  // Guarded by driverCalls.
  private boolean refused;

  // Changed under both locks. The chunks' own fields are guarded by this.
  private final List<Chunk> chunks = new ArrayList<>();
  private boolean closed;

  Staging(Device device, PinBudget budget, long maxBytes) {
    this.device = device;
    this.budget = budget;
    maxChunks = maxBytes / CHUNK_BYTES;
  }

  List<SendBuffer> take(int bytes) {
    List<SendBuffer> buffers = new ArrayList<>(1);
    for (int left = bytes; left > 0; left -= CHUNK_BYTES) {
      SendBuffer buffer = takeOrGrow(Math.min(left, CHUNK_BYTES));
      if (buffer == null) {
        buffers.forEach(SendBuffer::release);
        return List.of();
      }
      buffers.add(buffer);
    }
    return buffers;
  }

  /** Frees the chunks that nobody used since the last call. */
  void trim() {
    synchronized (driverCalls) {
      refused = false;
      for (Chunk chunk : removeUnused()) {
        chunk.region.free();
        budget.unpinSurplus(CHUNK_BYTES);
      }
    }
  }

  /** A chunk that a disk thread still writes is freed once it is released. */
  void close() {
    synchronized (driverCalls) {
      synchronized (this) {
        closed = true;
        for (Chunk chunk : chunks) {
          chunk.region.unpin();
          budget.unpinSurplus(CHUNK_BYTES);
          giveBack(chunk, 0);
        }
        chunks.clear();
      }
    }
  }

  private synchronized List<Chunk> removeUnused() {
    List<Chunk> unused =
        chunks.stream()
            .filter(chunk -> chunk.free == ALL_FREE && !chunk.usedLately)
            .collect(toList());
    chunks.removeAll(unused);
    chunks.forEach(chunk -> chunk.usedLately = false);
    return unused;
  }

  private @Nullable SendBuffer takeOrGrow(int bytes) {
    SendBuffer buffer = takeRun(bytes);
    if (buffer == null) {
      synchronized (driverCalls) {
        do {
          buffer = takeRun(bytes); // Another thread may have added a chunk, or taken the new one.
        } while (buffer == null && tryGrow());
      }
    }
    return buffer;
  }

  /** The first fit, so that few chunks are used, and those stay in the CPU's cache. */
  private synchronized @Nullable SendBuffer takeRun(int bytes) {
    int units = (bytes + UNIT_BYTES - 1) / UNIT_BYTES;
    for (Chunk chunk : chunks) {
      long starts = chunk.free;
      for (int unit = 1; unit < units && starts != 0; unit++) {
        starts &= starts >>> 1;
      }
      if (starts != 0) {
        int first = Long.numberOfTrailingZeros(starts);
        long bits = (ALL_FREE >>> (Long.SIZE - units)) << first;
        chunk.free &= ~bits;
        chunk.usedLately = true;
        return new PinnedBuffer(
            chunk.region.slice(first * UNIT_BYTES, bytes), () -> giveBack(chunk, bits));
      }
    }
    return null;
  }

  private synchronized void giveBack(Chunk chunk, long bits) {
    chunk.free |= bits;
    if (closed && chunk.free == ALL_FREE) {
      chunk.region.free();
    }
  }

  private boolean tryGrow() {
    if (closed || refused || chunks.size() >= maxChunks) {
      return false;
    }
    try {
      Region region = budget.registerFromSurplus(CHUNK_BYTES, () -> device.register(CHUNK_BYTES));
      if (region == null) {
        return false;
      }
      synchronized (this) {
        chunks.add(new Chunk(region));
      }
      return true;
    } catch (IOException e) {
      refused = true;
      return false;
    }
  }
}
