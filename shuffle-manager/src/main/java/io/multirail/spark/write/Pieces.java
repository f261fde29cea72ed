package io.multirail.spark.write;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The finished pieces of each partition: end to end in slabs, or in runs on the disk. Any thread
 * may spill them, so it has a lock, under which it never calls Spark's memory manager.
 */
final class Pieces implements Closeable {
  private static final int BYTES_PER_PLACE = 32;

  /** Gives a partition's last piece, which holds until the next call, or null. */
  @FunctionalInterface
  interface Rest {
    @Nullable ByteBuffer take(int partition) throws IOException;
  }

  @FunctionalInterface
  private interface Target {
    OutputStream beginPiece(int partition, int bytes) throws IOException;
  }

  /** Where a piece lies, and the one before it in its partition. */
  private static final class Place {
    final long start;
    final int bytes;
    final @Nullable Place earlier;

    Place(long start, int bytes, @Nullable Place earlier) {
      this.start = start;
      this.bytes = bytes;
      this.earlier = earlier;
    }
  }

  private final Supplier<File> newFile;
  private final List<byte[]> slabs = new ArrayList<>();
  private final @Nullable Place[] latest;
  private final ArrayDeque<Place> inOrder = new ArrayDeque<>();
  private long end;
  private @Nullable Runs runs;
  private volatile long heldBytes;
  private long writeNanos;
  private boolean ended;

  /** Whoever asked for the memory may swallow the failure of a spill. The task must not. */
  private @Nullable Throwable failure;

  Pieces(int partitions, Supplier<File> newFile) {
    this.newFile = newFile;
    latest = new Place[partitions];
  }

  long heldBytes() {
    return heldBytes;
  }

  synchronized long writeNanos() {
    return writeNanos;
  }

  synchronized void add(int partition, ByteBuffer piece) {
    latest[partition] = new Place(end, piece.remaining(), latest[partition]);
    heldBytes = heldBytes + piece.remaining() + BYTES_PER_PLACE;
    while (piece.hasRemaining()) {
      int at = (int) (end % Slabs.BYTES);
      if (at == 0) {
        slabs.add(Slabs.take());
      }
      int count = Math.min(piece.remaining(), Slabs.BYTES - at);
      piece.get(slabs.get(slabs.size() - 1), at, count);
      end += count;
    }
  }

  /** Writes all that it holds, and the rest, as one more run. Returns how many bytes that was. */
  synchronized long spill(Rest rest) throws IOException {
    if (ended) {
      return 0;
    } // Another thread asked just as the map ended.
    requireWhole();
    long startNanos = System.nanoTime();
    long bytes = 0;
    try {
      runs = runs == null ? new Runs(newFile.get()) : runs;
      runs.beginRun();
      for (int partition = 0; partition < latest.length; partition++) {
        bytes += move(partition, rest, runs::beginPiece);
      }
      runs.endRun();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      throw e;
    }
    freeSlabs();
    writeNanos += System.nanoTime() - startNanos;
    return bytes;
  }

  /** Writes all partitions, each in the order in which its pieces came. */
  synchronized void writeTo(MapFile file, Rest rest) throws IOException {
    requireWhole();
    ended = true;
    for (int partition = 0; partition < latest.length; partition++) {
      if (runs != null) {
        runs.copy(partition, file);
      }
      move(partition, rest, (any, bytes) -> file);
      file.endPartition(partition);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    ended = true;
    freeSlabs();
    if (runs != null) {
      runs.close();
    }
  }

  /** Returns how many bytes that was. */
  private long move(int partition, Rest rest, Target target) throws IOException {
    for (Place place = latest[partition]; place != null; place = place.earlier) {
      inOrder.push(place);
    }
    latest[partition] = null;
    long moved = 0;
    for (Place place; (place = inOrder.poll()) != null; moved += place.bytes) {
      OutputStream out = target.beginPiece(partition, place.bytes);
      for (long at = place.start, stop = at + place.bytes; at < stop; ) {
        int count = (int) Math.min(stop - at, Slabs.BYTES - at % Slabs.BYTES);
        out.write(slabs.get((int) (at / Slabs.BYTES)), (int) (at % Slabs.BYTES), count);
        at += count;
      }
    }
    ByteBuffer last = rest.take(partition);
    if (last != null) {
      target
          .beginPiece(partition, last.limit())
          .write(last.array(), last.arrayOffset(), last.limit());
      moved += last.limit();
    }
    return moved;
  }

  private void freeSlabs() {
    slabs.forEach(Slabs::giveBack);
    slabs.clear();
    end = 0;
    heldBytes = 0;
  }

  private void requireWhole() throws IOException {
    if (failure != null) {
      throw new IOException("An earlier spill failed: " + failure, failure);
    }
  }
}
