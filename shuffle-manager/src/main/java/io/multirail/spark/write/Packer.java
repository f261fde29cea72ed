package io.multirail.spark.write;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4BlockOutputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHashFactory;

/**
 * Turns a partition's bytes into pieces of its file. The blocks of Spark's LZ4 stream do not depend
 * on each other, so one stream can make those of all partitions. Not thread-safe.
 */
final class Packer {
  private static final byte[] LZ4_END_MARK = emptyStream();

  /** Of the hash in each block, as Spark's codec has it. */
  private static final int SEED = 0x9747b28c;

  /** The most that {@link #pack} is given at once. */
  final int pieceBytes;

  /** What follows the last piece of a partition. */
  final byte[] endMark;

  private final Packed packed = new Packed();
  private final OutputStream codec;

  Packer(FileFormat format) {
    pieceBytes = format.pieceBytes;
    if (format.compressed) {
      codec =
          new LZ4BlockOutputStream(
              packed,
              pieceBytes,
              LZ4Factory.fastestInstance().fastCompressor(),
              XXHashFactory.fastestInstance().newStreamingHash32(SEED).asChecksum(),
              /* syncFlush= */ true);
      endMark = LZ4_END_MARK;
    } else {
      endMark = new byte[0];
      codec = packed;
    }
  }

  /** The result holds until the next call. */
  ByteBuffer pack(byte[] bytes, int count) throws IOException {
    packed.reset();
    codec.write(bytes, 0, count);
    codec.flush();
    return packed.view();
  }

  private static byte[] emptyStream() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new LZ4BlockOutputStream(bytes, Slabs.BYTES).close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static final class Packed extends ByteArrayOutputStream {
    ByteBuffer view() {
      return ByteBuffer.wrap(buf, 0, count);
    }
  }
}
