package io.multirail.serve;

import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A range of a block that is no file. */
final class ContentRange implements ReplyPart {
  private final Block.Content content;
  private final long offset;
  private final int count;
  private final List<Message.Part> views = new ArrayList<>(1);
  private List<ByteBuffer> memory = List.of();

  ContentRange(Block.Content content, long offset, int count) {
    this.content = content;
    this.offset = offset;
    this.count = count;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public void packInto(List<ByteBuffer> into) {
    memory = into;
  }

  @Override
  public boolean isPacked() {
    return !memory.isEmpty();
  }

  @Override
  public void read(OpenFiles files, SendMemory card, boolean justFound) throws IOException {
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
      views.add(new Message.BufferPart(view));
    }
  }

  @Override
  public void addTo(List<Message.Part> parts) {
    parts.addAll(views);
  }

  private ByteBuffer viewOf(int from, int most) throws IOException {
    ByteBuffer view = content.view(offset + from, most);
    if (!view.hasRemaining() || view.remaining() > most) {
      throw new IOException(view.remaining() + " bytes came for 1 to " + most);
    }
    return view;
  }
}
