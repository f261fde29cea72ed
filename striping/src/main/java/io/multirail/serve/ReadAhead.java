package io.multirail.serve;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.memory.LruMap;
import java.io.IOException;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Makes a slow disk see few, large reads. A block is loaded whole, though it is asked for in
 * slices. A small one brings its neighbours, for the reducers that come next. Neighbours are paid
 * for from an allowance, which grows when they are used and shrinks when they have left the cache
 * again. All disk threads of a server share it.
 */
final class ReadAhead {
  /** The unit in which neighbours are loaded and remembered. */
  static final int CHUNK_BYTES = 256 << 10;

  static final int MAX_SPAN_BYTES = PageCache.MAX_REQUEST_BYTES;
  static final long FIRST_ALLOWANCE_BYTES = 4 << 20;
  private static final long MAX_ALLOWANCE_BYTES = 8 << 20;

  /** The span doubles whenever so much has been used with none lost from the cache. */
  private static final long USED_BYTES_TO_GROW = 128 << 20;

  /** So a third of the neighbours must be used. Among two hosts, half are read locally, unseen. */
  private static final int WORTH_OF_A_USE = 3;

  /** Such a block is read twice, and has pushed out another. */
  private static final int COST_OF_A_LOSS = 3;

  /** This part of what is asked for is spent on trying again. */
  private static final int BYTES_PER_TRIAL_BYTE = 64;

  /** A block so soon after its neighbour, in cold reads, shows reducers in turn. It earns more. */
  private static final long CLOSE_BYTES = 2 << 20;

  /** A chunk is loaded once in this time. After it, the shuffle may be being read again. */
  static final long AGE_NANOS = 10_000_000_000L;

  private static final int REMEMBERED_CHUNKS = 16 << 10;

  final DiskPace pace = new DiskPace();
  final LongSupplier clock;

  /** Readers of one region take turns, so that the later ones find what the first has loaded. */
  private final Object[] regions = Stream.generate(Object::new).limit(1024).toArray();

  /** By a hash. A collision costs a read at most. */
  @GuardedBy("this")
  private final Map<Long, Chunk> chunks = new LruMap<>(REMEMBERED_CHUNKS);

  @GuardedBy("this")
  private long allowanceBytes = FIRST_ALLOWANCE_BYTES;

  @GuardedBy("this")
  private long usedSinceLossBytes;

  @GuardedBy("this")
  private long coldBytes;

  ReadAhead(LongSupplier clock) {
    this.clock = clock;
  }

  /** Comes before the read of a range of a block. It does nothing while the disk is quick. */
  void prepare(PageCache cache, FileBlock block, long offset, int count) throws IOException {
    if (!pace.isSlow() || count == 0) {
      return;
    }
    int last = (int) ((offset + count - 1 - block.start) / MAX_SPAN_BYTES);
    for (int part = (int) ((offset - block.start) / MAX_SPAN_BYTES); part <= last; part++) {
      long from = block.start + (long) part * MAX_SPAN_BYTES;
      int bytes = (int) Math.min(MAX_SPAN_BYTES, block.start + block.length() - from);
      synchronized (
          regions[Math.floorMod(keyOf(block.version, from / MAX_SPAN_BYTES), regions.length)]) {
        if (!block.isFirstAskFor(part)) {
          continue;
        }
        if (block.length() <= MAX_SPAN_BYTES / 2) {
          loadSmall(cache, block.version, from, bytes);
        } else {
          loadIfCold(cache, from, bytes);
        }
      }
    }
  }

  private void loadSmall(PageCache cache, FileVersion file, long from, int bytes)
      throws IOException {
    long age = Math.max(ageOf(file, from), ageOf(file, from + bytes - 1));
    if (age < AGE_NANOS) {
      judge(!loadIfCold(cache, from, bytes), bytes);
    } else if (cache.canTell() && cache.holds(from, bytes)) {
      if (age < Long.MAX_VALUE) {
        judge(true, bytes);
      }
    } else {
      Span span = claimAround(file, from, bytes);
      boolean wasCold = load(cache, span.from, span.bytes) || cache.canTell();
      earn(wasCold ? 0 : span.bytes - bytes);
    }
  }

  /** Returns whether it was cold. Where the cache cannot be asked, the time tells. */
  private boolean loadIfCold(PageCache cache, long from, int bytes) throws IOException {
    if (cache.canTell() && cache.holds(from, bytes)) {
      return false;
    }
    return load(cache, from, bytes) || cache.canTell();
  }

  /** Returns whether it had to wait. */
  private boolean load(PageCache cache, long from, int bytes) throws IOException {
    long startNanos = clock.getAsLong();
    cache.load(from, bytes);
    boolean waited = DiskPace.waited(clock.getAsLong() - startNanos, bytes);
    if (waited) {
      pace.onWaited();
    }
    return waited;
  }

  /** The block with the neighbours that can be paid for, and that were not loaded lately. */
  private synchronized Span claimAround(FileVersion file, long from, int bytes) {
    long now = clock.getAsLong();
    Chunk own = chunks.computeIfAbsent(keyOf(file, from / CHUNK_BYTES), key -> new Chunk());
    own.readAloneBytes = now - own.readAloneNanos < AGE_NANOS ? own.readAloneBytes : 0;
    coldBytes += bytes;
    boolean followsNeighbour =
        own.readAloneBytes > 0 && coldBytes - own.readAloneAtColdBytes < CLOSE_BYTES;
    earn(followsNeighbour ? bytes / 2 : bytes / BYTES_PER_TRIAL_BYTE);
    long grown = (long) CHUNK_BYTES << Math.min(2, usedSinceLossBytes / USED_BYTES_TO_GROW);
    long width = Math.min(MAX_SPAN_BYTES, Math.max(grown, 4L * Integer.highestOneBit(bytes)));
    long to = from + bytes;
    long start = from;
    while (start % width != 0 && ageOf(file, start - 1) >= AGE_NANOS) {
      start = (start - 1) / CHUNK_BYTES * CHUNK_BYTES;
    }
    long end = to;
    while (end % width != 0 && end < file.size() && ageOf(file, end) >= AGE_NANOS) {
      end = Math.min(file.size(), (end / CHUNK_BYTES + 1) * CHUNK_BYTES);
    }
    // A scarce allowance is kept for the chunks whose readers are still to come.
    boolean begun =
        own.readAloneBytes > CHUNK_BYTES / 8 && allowanceBytes < MAX_ALLOWANCE_BYTES / 2;
    if (begun || end - start - bytes > allowanceBytes) {
      own.readAloneBytes += bytes;
      own.readAloneNanos = now;
      own.readAloneAtColdBytes = coldBytes;
      return new Span(from, bytes);
    }
    allowanceBytes -= end - start - bytes;
    for (long chunk = start / CHUNK_BYTES; chunk * CHUNK_BYTES < end; chunk++) {
      chunks.put(keyOf(file, chunk), new Chunk(now));
    }
    return new Span(start, (int) (end - start));
  }

  /** A block was asked for that had been loaded as a neighbour. */
  private synchronized void judge(boolean stillCached, int bytes) {
    usedSinceLossBytes = stillCached ? usedSinceLossBytes + bytes : 0;
    earn(stillCached ? (long) WORTH_OF_A_USE * bytes : -(long) COST_OF_A_LOSS * bytes);
  }

  private synchronized void earn(long bytes) {
    allowanceBytes = Math.max(0, Math.min(MAX_ALLOWANCE_BYTES, allowanceBytes + bytes));
  }

  /** How long ago the chunk of that byte was loaded; the greatest number if never. */
  private synchronized long ageOf(FileVersion file, long position) {
    Chunk chunk = chunks.get(keyOf(file, position / CHUNK_BYTES));
    return chunk == null || !chunk.loaded ? Long.MAX_VALUE : clock.getAsLong() - chunk.loadedNanos;
  }

  private static long keyOf(FileVersion file, long index) {
    return file.path.hashCode() * 0x9e3779b97f4a7c15L + index;
  }

  private static final class Chunk {
    final boolean loaded;
    final long loadedNanos;

    // Its blocks that were read without neighbours, and the latest of those.
    long readAloneBytes;
    long readAloneNanos;
    long readAloneAtColdBytes;

    Chunk() {
      loaded = false;
      loadedNanos = 0;
    }

    Chunk(long loadedNanos) {
      loaded = true;
      this.loadedNanos = loadedNanos;
    }
  }

  private static final class Span {
    final long from;
    final int bytes;

    Span(long from, int bytes) {
      this.from = from;
      this.bytes = bytes;
    }
  }
}
