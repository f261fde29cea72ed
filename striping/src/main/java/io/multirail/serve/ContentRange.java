package io.multirail.serve;

import io.multirail.transport.Message;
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

  ContentRange(Block.Content content, long offset, int count) {
    this.content = content;
    this.offset = offset;
    this.count = count;
  }

  @Override
  public void read(OpenFiles files, boolean justFound) throws IOException {
    for (int done = 0; done < count; ) {
      ByteBuffer view = content.view(offset + done, count - done);
      if (!view.hasRemaining() || view.remaining() > count - done) {
        throw new IOException(view.remaining() + " bytes came for 1 to " + (count - done));
      }
      done += view.remaining();
      views.add(new Message.BufferPart(view));
    }
  }

  @Override
  public void addTo(List<Message.Part> parts) {
    parts.addAll(views);
  }
}
