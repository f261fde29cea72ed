package io.multirail.lab.peers;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Marks both ends of each chunk of a block with its map, reducer and position. That finds misplaced
 * bytes at a cost too small to hide the transport's. One thread may use it.
 */
final class Stamps {
  /** What Spark's default codec reads at a time. */
  private static final int CHUNK_BYTES = 32 << 10;

  private final int blockBytes;
  private final byte[] chunk = new byte[CHUNK_BYTES];
  private final ByteBuffer words = ByteBuffer.wrap(chunk);

  Stamps(int blockBytes) {
    this.blockBytes = blockBytes;
  }

  void mark(ByteBuffer block, int map, int reducer) {
    for (int at = 0; at < blockBytes; at += CHUNK_BYTES) {
      int last = Math.min(blockBytes, at + CHUNK_BYTES) - Long.BYTES;
      block.putLong(at, stamp(map, reducer, at)).putLong(last, stamp(map, reducer, last));
    }
  }

  /** Reads the whole stream, and throws unless it is that block. */
  void check(InputStream in, int map, int reducer) throws IOException {
    for (int at = 0; at < blockBytes; at += CHUNK_BYTES) {
      int length = Math.min(CHUNK_BYTES, blockBytes - at);
      if (in.readNBytes(chunk, 0, length) < length) {
        throw new IOException(Layout.blockId(map, reducer) + " is too short");
      }
      int last = length - Long.BYTES;
      if (words.getLong(0) != stamp(map, reducer, at)
          || words.getLong(last) != stamp(map, reducer, at + last)) {
        throw new IOException(Layout.blockId(map, reducer) + " has wrong bytes from " + at);
      }
    }
    if (in.read() >= 0) {
      throw new IOException(Layout.blockId(map, reducer) + " is too long");
    }
  }

  /** Inverted, so that zeroed memory never passes. */
  private static long stamp(int map, int reducer, int position) {
    return ~((long) map << 40 | (long) reducer << 24 | position);
  }
}
