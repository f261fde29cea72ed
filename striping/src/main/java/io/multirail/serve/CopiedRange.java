package io.multirail.serve;

import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** A range of a block whose bytes have to be copied out, into memory that the reply is given. */
final class CopiedRange extends ReplyPart {
  private final Block.Copier copier;

  CopiedRange(Block.Copier copier, long offset, int count) {
    super(offset, count);
    this.copier = copier;
  }

  @Override
  void read(OpenFiles files, ReadAhead ahead, SendMemory card, boolean justFound)
      throws IOException {
    List<ByteBuffer> targets = memory;
    if (targets.isEmpty()) {
      targets = List.of(ByteBuffer.allocate(count));
      unpacked.add(new Message.BufferPart(targets.get(0).duplicate()));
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
}
