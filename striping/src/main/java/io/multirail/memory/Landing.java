package io.multirail.memory;

import io.multirail.transport.Loan;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Where the bytes of one batch land. Several threads write ranges that do not overlap. Each block
 * must be freed exactly once, when nothing can write to it any more.
 */
public interface Landing {
  /** Writes one slice, in order, on one thread. */
  interface Writer extends Closeable {
    /** Consumes the buffer. */
    void write(ByteBuffer bytes) throws IOException;

    /** As {@link #write}, but it may keep the bytes where they are. */
    default void adopt(ByteBuffer bytes, Loan loan) throws IOException {
      write(bytes);
    }

    /** A new view of direct memory that starts at the next byte, or null if there is none. */
    default @Nullable ByteBuffer zone() {
      return null;
    }

    /** Steps over bytes that went into the last {@link #zone}. */
    default void advance(int bytes) {}

    @Override
    default void close() throws IOException {}
  }

  /** Where its writers must run if they may wait for a disk; null if any thread will do. */
  default @Nullable Executor disk() {
    return null;
  }

  /** Cheap: whatever costs time waits for the first write. */
  Writer writerAt(long offset);

  /** A stream over a range that is whole and not yet freed. */
  InputStream openStream(long start, long end) throws IOException;

  /** Frees the block with that range. */
  void free(long start, long end);
}
