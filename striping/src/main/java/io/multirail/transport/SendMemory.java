package io.multirail.transport;

import java.nio.channels.FileChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where disk threads get the {@link SendBuffer}s for one connection. Nothing waits for memory. */
public interface SendMemory {
  SendMemory NONE = bytes -> List.of();

  /** Buffers of exactly that many bytes in all, or none. */
  List<SendBuffer> take(int bytes);

  /** Whether a range of a file of that size is better sent from a mapping. */
  default boolean maps(int bytes) {
    return false;
  }

  /** The range itself, read from the disk and pinned; null if that cannot be had. */
  default @Nullable SendBuffer map(FileChannel file, long position, int bytes) {
    return null;
  }
}
