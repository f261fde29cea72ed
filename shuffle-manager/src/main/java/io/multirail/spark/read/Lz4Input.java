package io.multirail.spark.read;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads what Spark's LZ4 codec wrote, and checks each block's hash as it does. Spark's stream makes
 * two buffers and a native hasher for each shuffle block, and reads each header by itself. One
 * thread at a time reads; any may close.
 */
final class Lz4Input extends InputStream {
  private static final long MAGIC =
      ByteBuffer.wrap("LZ4Block".getBytes(US_ASCII)).order(LITTLE_ENDIAN).getLong();

  /** The magic, the method and the log2 of the most KiB, both lengths, and 28 bits of the hash. */
  private static final int HEADER_BYTES = 21;

  private static final int STORED = 0x10;
  private static final int COMPRESSED = 0x20;
  private static final int SEED = 0x9747b28c;
  private static final int HASH_BITS = 0xFFFFFFF;
  private static final LZ4SafeDecompressor DECOMPRESSOR =
      LZ4Factory.fastestInstance().safeDecompressor();
  private static final XXHash32 HASH = XXHashFactory.fastestInstance().hash32();

  /**
   * Only the reader puts them here, once it is at its end. A close may come while it still reads.
   */
  private static final ThreadLocal<@Nullable Buffers> SPARE = new ThreadLocal<>();

  private static final class Buffers {
    ByteBuffer packed = ByteBuffer.allocate(64 << 10).order(LITTLE_ENDIAN);
    byte[] unpacked = new byte[32 << 10];
  }

  private final InputStream in;
  private @Nullable Buffers buffers;
  private byte[] plain = new byte[0];
  private int at;
  private int end;

  Lz4Input(InputStream in) {
    this.in = in;
    Buffers taken = Objects.requireNonNullElseGet(SPARE.get(), Buffers::new);
    SPARE.set(null);
    taken.packed.limit(0);
    buffers = taken;
  }

  @Override
  public int read() throws IOException {
    return hasBytes() ? plain[at++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, into.length);
    if (length > 0 && !hasBytes()) {
      return -1;
    }
    int count = Math.min(length, end - at);
    System.arraycopy(plain, at, into, offset, count);
    at += count;
    return count;
  }

  @Override
  public int available() {
    return end - at;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** An empty block ends a stream, and another stream may follow it. */
  private boolean hasBytes() throws IOException {
    for (Buffers own = buffers; at == end && own != null; own = buffers) {
      if (fill(own, 1)) {
        readBlock(own);
      } else {
        buffers = null;
        SPARE.set(own);
      }
    }
    return at < end;
  }

  private void readBlock(Buffers own) throws IOException {
    ByteBuffer header = take(own, HEADER_BYTES);
    boolean marked = header.getLong() == MAGIC;
    int token = header.get();
    int packedBytes = header.getInt();
    int bytes = header.getInt();
    int hash = header.getInt();
    boolean stored = (token & 0xF0) == STORED;
    check(
        marked
            && (stored || (token & 0xF0) == COMPRESSED)
            && bytes >= 0
            && bytes <= 1024 << (token & 0xF));
    check(
        (stored || bytes == 0)
            ? packedBytes == bytes
            : packedBytes > 0 && packedBytes <= 2 * bytes + HEADER_BYTES);

    ByteBuffer body = take(own, packedBytes);
    int start = body.arrayOffset() + body.position();
    body.position(body.position() + packedBytes);
    if (stored || bytes == 0) {
      show(body.array(), start, bytes, hash);
      return;
    }
    own.unpacked = own.unpacked.length < bytes ? new byte[bytes] : own.unpacked;
    try {
      check(
          DECOMPRESSOR.decompress(body.array(), start, packedBytes, own.unpacked, 0, bytes)
              == bytes);
    } catch (LZ4Exception e) {
      throw new IOException("Stream is corrupted", e);
    }
    show(own.unpacked, 0, bytes, hash);
  }

  private void show(byte[] block, int start, int bytes, int hash) throws IOException {
    check(hash == (bytes == 0 ? 0 : HASH.hash(block, start, bytes, SEED) & HASH_BITS));
    plain = block;
    at = start;
    end = start + bytes;
  }

  private ByteBuffer take(Buffers own, int bytes) throws IOException {
    if (!fill(own, bytes)) {
      throw new EOFException("Stream ended prematurely");
    }
    return own.packed;
  }

  /** Returns whether that many packed bytes are now at hand. */
  private boolean fill(Buffers own, int bytes) throws IOException {
    ByteBuffer packed = own.packed;
    if (packed.remaining() >= bytes) {
      return true;
    }
    packed =
        packed.capacity() < bytes
            ? ByteBuffer.allocate(bytes).order(LITTLE_ENDIAN).put(packed)
            : packed.compact();
    own.packed = packed;
    try {
      for (int count = 0; count >= 0 && packed.position() < bytes; ) {
        count = in.read(packed.array(), packed.position(), packed.remaining());
        packed.position(packed.position() + Math.max(0, count));
      }
    } finally {
      packed.flip();
    }
    return packed.remaining() >= bytes;
  }

  private static void check(boolean sound) throws IOException {
    if (!sound) {
      throw new IOException("Stream is corrupted");
    }
  }
}
