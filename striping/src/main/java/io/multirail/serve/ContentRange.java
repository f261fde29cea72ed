package io.multirail.serve;

import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A range of a block that is no file. */
final class ContentRange extends ReplyPart {
  private final Block.Content content;

  ContentRange(Block.Content content, long offset, int count) {
    super(offset, count);
    this.content = content;
  }

  @Override
  void read(OpenFiles files, ReadAhead ahead, SendMemory card, boolean justFound)
      throws IOException {
    int done = 0;
    for (ByteBuffer into : memory) {
      while (into.hasRemaining()) {
        ByteBuffer view = viewOf(done, into.remaining());
        done += view.remaining();
        into.put(view.duplicate());
      }
    }
    while (done < count) {
      ByteBuffer view = viewOf(done, count - done);

      done += view.remaining();
      unpacked.add(new Message.BufferPart(view));
    }
  }

  private ByteBuffer viewOf(int from, int most) throws IOException {
    ByteBuffer view = content.view(offset + from, most);
    if (!view.hasRemaining() || view.remaining() > most) {
      throw new IOException(view.remaining() + " bytes came for 1 to " + most);
    }
    return view;
  }
}
