package io.multirail.serve;

import io.multirail.transport.Message;
import io.multirail.transport.SendBuffer;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A range of a file. It is copied into the reply's memory if it is given some, and otherwise stays
 * in its file, for {@code sendfile} or mapped for a card.
 */
final class FileRange implements ReplyPart {
  /** Up to this size, copying costs about as much as a packet and two system calls of its own. */
  private static final int MAX_PACKED_BYTES = 128 << 10;

  private final int count;
  private final FileBlock block;
  private final long position;
  private List<ByteBuffer> memory = List.of();
  private OpenFiles.@Nullable Handle held;
  private @Nullable SendBuffer mapping;

  FileRange(FileBlock block, long position, int count) {
    this.block = block;
    this.position = position;
    this.count = count;
  }

  boolean isSmall() {
    return count <= MAX_PACKED_BYTES;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public boolean isPacked() {
    return !memory.isEmpty();
  }

  @Override
  public void packInto(List<ByteBuffer> views) {
    memory = views;
  }

  @Override
  public void read(OpenFiles files, SendMemory card, boolean justFound) throws IOException {
    OpenFiles.Handle handle = files.hold(block);
    held = handle;
    FileChannel file = handle.open(justFound);
    if (!isPacked()) {
      mapping = card.maps(count) ? card.map(file, position, count) : null;
      if (mapping == null) {
        FileReads.pageIn(file, block.version.isWritable(), position, count);
      }
      return;
    }
    long at = position;
    for (ByteBuffer view : memory) {
      at += FileReads.readFully(file, at, view);
    }
    release();
  }

  @Override
  public void addTo(List<Message.Part> parts) {
    if (mapping != null) {
      parts.add(Message.BufferPart.of(mapping));
    } else if (held != null) {
      parts.add(new Message.FilePart(held.channel(), position, count));
    }
  }

  @Override
  public void release() {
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
