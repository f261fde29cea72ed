package io.multirail.serve;

import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A range of a block whose bytes have to be copied out, into memory that the reply is given. */
final class CopiedRange implements ReplyPart {
  private final Block.Copier copier;
  private final long offset;
  private final int count;
  private List<ByteBuffer> memory = List.of();
  private @Nullable ByteBuffer onHeap;

  CopiedRange(Block.Copier copier, long offset, int count) {
    this.copier = copier;
    this.offset = offset;
    this.count = count;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public void packInto(List<ByteBuffer> views) {
    memory = views;
  }

  @Override
  public boolean isPacked() {
    return !memory.isEmpty();
  }

  @Override
  public void read(OpenFiles files, SendMemory card, boolean justFound) throws IOException {
    List<ByteBuffer> targets = memory;
    if (targets.isEmpty()) {
      onHeap = ByteBuffer.allocate(count);
      targets = List.of(onHeap.duplicate());
    }
    long at = offset;
    for (ByteBuffer into : targets) {
      int bytes = into.remaining();
      copier.fill(at, into);
      if (into.hasRemaining()) {
        throw new IOException(into.remaining() + " of " + bytes + " bytes did not come");
      }
      at += bytes;
    }
  }

  @Override
  public void addTo(List<Message.Part> parts) {
    parts.add(new Message.BufferPart(Objects.requireNonNull(onHeap)));
  }
}
