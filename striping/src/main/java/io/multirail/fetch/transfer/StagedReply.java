package io.multirail.fetch.transfer;

import io.multirail.memory.Landing;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One reply on its way to a spill file. A transport thread fills it; a disk thread empties it. */
final class StagedReply implements Landing.Writer {
  /** Small, as the JDK copies each through a direct buffer of its size. */
  private static final int CHUNK_BYTES = 128 << 10;

  private final List<ByteBuffer> chunks = new ArrayList<>();
  private int unplacedBytes;

  StagedReply(int bytes) {
    unplacedBytes = bytes;
  }

  @Override
  public void write(ByteBuffer bytes) {
    int end = bytes.limit();
    while (bytes.position() < end) {
      if (chunks.isEmpty() || !chunks.get(chunks.size() - 1).hasRemaining()) {
        int size = Math.min(CHUNK_BYTES, unplacedBytes);
        chunks.add(ByteBuffer.allocate(size));
        unplacedBytes -= size;
      }
      ByteBuffer chunk = chunks.get(chunks.size() - 1);
      chunk.put(bytes.limit(Math.min(end, bytes.position() + chunk.remaining())));
      bytes.limit(end);
    }
  }

  /** Returns what went wrong, if anything. */
  @Nullable Throwable writeTo(Landing file, long offset) {
    try (Landing.Writer writer = file.writerAt(offset)) {
      for (ByteBuffer chunk : chunks) {
        writer.write(chunk.flip());
      }
      return null;
    } catch (Throwable e) { // The fetch must end, whatever the host program's file names throw.
      return e;
    }
  }
}
