package io.multirail.rdma.stream;

import io.multirail.rdma.pool.PinnedBuffer;
import io.multirail.rdma.verbs.Region;
import io.multirail.transport.Message;
import io.multirail.transport.SendBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Messages on their way to the card. Each is released when its last byte has been sent. */
final class Outbox {
  private static final class Entry {
    final Message message;
    final long bytes;

    Entry(Message message) {
      this.message = message;
      long sum = 0;
      for (Message.Part part : message.parts) {
        sum += part.length();
      }
      bytes = sum;
    }
  }

  private final Queue<Entry> waiting = new ArrayDeque<>();
  private final Queue<Entry> posted = new ArrayDeque<>();
  private final Consumer<Message> release;
  private int partIndex;
  private int partOffset;
  private long waitingBytes;

  /** Bytes sent since the end of the last message released. */
  private long sentBytes;

  Outbox(Consumer<Message> release) {
    this.release = release;
  }

  void add(Message message) {
    Entry entry = new Entry(message);
    waiting.add(entry);
    waitingBytes += entry.bytes;
  }

  long waitingBytes() {
    return waitingBytes;
  }

  /** The whole length of the message that the next byte belongs to. */
  long currentMessageBytes() {
    return waiting.isEmpty() ? 0 : waiting.element().bytes;
  }

  /** How many of the next bytes, up to {@code most}, lie where the card cannot read them. */
  int bytesToCopy(int most) {
    long bytes = -partOffset;
    int first = partIndex;
    for (Entry entry : waiting) {
      List<Message.Part> parts = entry.message.parts;
      for (int i = first; i < parts.size(); i++) {
        if (bytes >= most || pinnedRegionOf(parts.get(i)) != null) {
          return (int) Math.max(0, Math.min(bytes, most));
        }
        bytes += parts.get(i).length();
      }
      first = 0;
    }
    return (int) Math.min(bytes, most);
  }

  /** Fills {@code into}, which has room for no more than {@link #bytesToCopy}. */
  void copyTo(ByteBuffer into) throws IOException {
    int end = into.limit();
    while (into.position() < end) {
      Message.Part part = currentPart();
      int bytes = Math.min(end - into.position(), part.length() - partOffset);
      copy(part, into.limit(into.position() + bytes));
      advance(part, bytes);
    }
  }

  /** Up to that many of the next bytes, if the card can read them where they lie. */
  @Nullable Region takePinned(int most) {
    Region whole = waiting.isEmpty() || most == 0 ? null : pinnedRegionOf(currentPart());
    if (whole == null) {
      return null;
    }
    Message.Part part = currentPart();
    int bytes = Math.min(most, part.length() - partOffset);
    Region run = whole.slice(partOffset, bytes);
    advance(part, bytes);
    return run;
  }

  void onSent(int bytes) {
    sentBytes += bytes;
    while (!posted.isEmpty() && posted.element().bytes <= sentBytes) {
      sentBytes -= posted.element().bytes;
      release.accept(posted.remove().message);
    }
  }

  void releaseAll() {
    posted.addAll(waiting);
    waiting.clear();
    while (!posted.isEmpty()) {
      release.accept(posted.remove().message);
    }
  }

  private Message.Part currentPart() {
    return waiting.element().message.parts.get(partIndex);
  }

  private void advance(Message.Part part, int bytes) {
    waitingBytes -= bytes;
    partOffset += bytes;
    if (partOffset == part.length()) {
      partOffset = 0;
      if (++partIndex == waiting.element().message.parts.size()) {
        partIndex = 0;
        posted.add(waiting.remove());
      }
    }
  }

  private void copy(Message.Part part, ByteBuffer into) throws IOException {
    if (part instanceof Message.BufferPart) {
      ByteBuffer from = ((Message.BufferPart) part).bytes();
      from.position(from.position() + partOffset);
      into.put(from.limit(from.position() + into.remaining()));
      return;
    }
    Message.FilePart range = (Message.FilePart) part;
    long end = range.position + partOffset + into.remaining();
    while (into.hasRemaining()) {
      if (range.file.read(into, end - into.remaining()) < 0) {
        throw new EOFException("a file being sent has fewer than " + end + " bytes");
      }
    }
  }

  private static @Nullable Region pinnedRegionOf(Message.Part part) {
    SendBuffer buffer =
        part instanceof Message.BufferPart ? ((Message.BufferPart) part).sendBuffer : null;
    return buffer instanceof PinnedBuffer ? ((PinnedBuffer) buffer).region : null;
  }
}
