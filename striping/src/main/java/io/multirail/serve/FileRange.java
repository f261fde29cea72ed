package io.multirail.serve;

import io.multirail.transport.Message;
import io.multirail.transport.SendBuffer;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * A range of a file. It is copied into the reply's memory if it is given some, and otherwise stays
 * in its file, for {@code sendfile} or mapped for a card.
 */
final class FileRange extends ReplyPart {
  /** Up to this size, copying costs about as much as a packet and two system calls of its own. */
  private static final int MAX_PACKED_BYTES = 128 << 10;

  private final FileBlock block;

  private OpenFiles.@Nullable Handle held;
  private @Nullable SendBuffer mapping;

  FileRange(FileBlock block, long offset, int count) {
    super(offset, count);
    this.block = block;
  }

  boolean isSmall() {
    return count <= MAX_PACKED_BYTES;
  }

  @Override
  void read(OpenFiles files, ReadAhead ahead, SendMemory card, boolean justFound)
      throws IOException {
    OpenFiles.Handle handle = files.hold(block);
    held = handle;
    FileChannel file = handle.open(justFound || block.sealed);
    FileReads reads = new FileReads(file, block.version);
    long startNanos = ahead.clock.getAsLong();
    ahead.prepare(reads, block, offset, count);
    if (memory.isEmpty()) {
      mapping = card.maps(count) ? card.map(file, offset, count) : null;
      if (mapping == null
          && (ahead.pace.isSlow()
              || !handle.sighting.covers(reads, block.version, offset, count, startNanos))) {
        reads.pageIn(offset, count);
      }
      unpacked.add(
          mapping != null
              ? Message.BufferPart.of(mapping)
              : new Message.FilePart(file, offset, count));
    } else {
      long at = offset;
      for (ByteBuffer view : memory) {
        at += FileReads.readFully(file, at, view);
      }
      release();
    }
    ahead.pace.onRead(ahead.clock.getAsLong() - startNanos, count);
  }

  @Override
  void release() {
    if (mapping != null) {
      mapping.release();
      mapping = null;
    }
    if (held != null) {
      held.letGo();
      held = null;
    }
  }
}
