package io.multirail.spark.write;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The newest bytes of each partition. A buffer doubles until it holds a piece, which is then
 * packed. A record may end in a later piece than it began, so its size does not matter. Only the
 * writing thread calls it.
 */
final class PartitionBuffers extends OutputStream {
  private static final byte[] NONE = new byte[0];
  private static final int MIN_BUFFER_BYTES = 32;
  private static final int ARRAY_HEADER_BYTES = 16;

  /** What the first buffers of all partitions take together. */
  private static final int FIRST_BYTES = 1 << 20;

  /** Hears that more is held, at a moment when all of it may be spilled. */
  @FunctionalInterface
  interface Growth {
    void onGrown() throws IOException;
  }

  private final Packer packer;
  private final Pieces pieces;
  private final Growth growth;
  private final byte[][] buffers;
  private final int[] filled;
  private final int firstBytes;
  private int partition;
  private long heldBytes;

  PartitionBuffers(int partitions, Packer packer, Pieces pieces, Growth growth) {
    this.packer = packer;
    this.pieces = pieces;
    this.growth = growth;
    buffers = new byte[partitions][];
    Arrays.fill(buffers, NONE);
    filled = new int[partitions];
    firstBytes =
        Math.max(MIN_BUFFER_BYTES, Integer.highestOneBit(FIRST_BYTES / Math.max(1, partitions)));
  }

  long heldBytes() {
    return heldBytes;
  }

  /** Chooses the partition that the next bytes go to, and returns its present buffer. */
  byte[] select(int next) {
    partition = next;
    return buffers[next];
  }

  /** Where in that buffer the caller is to put so many bytes, or -1 if it must write them. */
  int claim(int bytes) {
    int at = filled[partition];
    if (bytes > buffers[partition].length - at) {
      return -1;
    }
    filled[partition] = at + bytes;
    return at;
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte});
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    for (int done = 0; done < count; ) {
      boolean full = filled[partition] == buffers[partition].length;
      if (full) {
        makeRoom();
      }
      int step = Math.min(count - done, buffers[partition].length - filled[partition]);
      System.arraycopy(bytes, offset + done, buffers[partition], claim(step), step);
      done += step;
      if (full) {
        growth.onGrown();
      }
    }
  }

  /** Gives up a partition's buffer, and returns what was in it as a piece, if anything. */
  @Nullable ByteBuffer drain(int drained) throws IOException {
    ByteBuffer piece = filled[drained] == 0 ? null : packer.pack(buffers[drained], filled[drained]);
    replace(drained, NONE);
    filled[drained] = 0;
    return piece;
  }

  private void makeRoom() throws IOException {
    byte[] full = buffers[partition];
    if (full.length < packer.pieceBytes) {
      int bytes = Math.min(packer.pieceBytes, Math.max(firstBytes, 2 * full.length));
      byte[] larger = bytes == Slabs.BYTES ? Slabs.take() : new byte[bytes];
      System.arraycopy(full, 0, larger, 0, full.length);
      replace(partition, larger);
    } else {
      pieces.add(partition, packer.pack(full, full.length));
      filled[partition] = 0;
    }
  }

  private void replace(int replaced, byte[] buffer) {
    heldBytes += weightOf(buffer) - weightOf(buffers[replaced]);
    Slabs.giveBack(buffers[replaced]);
    buffers[replaced] = buffer;
  }

  private static int weightOf(byte[] buffer) {
    return buffer.length == 0 ? 0 : buffer.length + ARRAY_HEADER_BYTES;
  }
}
