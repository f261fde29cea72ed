package io.multirail.serve;

import io.multirail.memory.Extent;
import io.multirail.transport.Message;
import io.multirail.transport.SendBuffer;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The payload of one reply. It is planned, given its room, read, and sent, each step on whichever
 * thread the one before hands it to.
 */
final class ReplyBody {
  final List<ReplyPart> parts;
  private int smallBytes;
  private int smallRanges;
  private int largeRanges;
  private boolean hasCopies;
  private List<Extent> memory = List.of();
  private List<SendBuffer> staged = List.of();

  ReplyBody(List<ReplyPart> parts) {
    this.parts = parts;
    for (ReplyPart part : parts) {
      if (isSmallRange(part)) {
        smallBytes += part.count;
        smallRanges++;
      } else if (part instanceof CopiedRange) {
        smallBytes += part.count;
        hasCopies |= part.count > 0;
      } else if (part instanceof FileRange) {
        largeRanges++;
      }
    }
  }

  /** Whether it needs memory of some sort for its {@link #smallBytes}. */
  boolean hasCopies() {
    return hasCopies;
  }

  /** Those of its small ranges of files, and of its copies. */
  int smallBytes() {
    return smallBytes;
  }

  int meanSmallBytes() {
    return smallBytes / Math.max(1, smallRanges);
  }

  int largeRanges() {
    return largeRanges;
  }

  int fileRanges() {
    return smallRanges + largeRanges;
  }

  /** The ranges that hold a descriptor until they are sent. */
  int unpackedRanges() {
    return memory.isEmpty() ? fileRanges() : largeRanges;
  }

  List<Extent> memory() {
    return memory;
  }

  /** Lays the small ranges end to end over memory of {@link #smallBytes}. */
  void packInto(List<Extent> extents) {
    memory = extents;
    Cursor cursor = overMemory();
    for (ReplyPart part : parts) {
      if (isSmallRange(part) || part instanceof CopiedRange) {
        part.memory = cursor.next(part.count);
      }
    }
  }

  /** Lays all parts over a card's memory, if it has some. The body then needs no other room. */
  boolean tryStageIn(SendMemory card) {
    int bytes = 0;
    for (ReplyPart part : parts) {
      if (part instanceof FileRange && card.maps(part.count)) {
        return false;
      }
      bytes += part.count;
    }
    staged = card.take(bytes);
    if (staged.isEmpty()) {
      return false;
    }
    Cursor cursor = new Cursor(index -> staged.get(index).bytes());
    parts.forEach(part -> part.memory = cursor.next(part.count));
    return true;
  }

  /** All but the room that {@link #packInto} was given. */
  void release() {
    parts.forEach(ReplyPart::release);
    staged.forEach(SendBuffer::release);
  }

  /** What was read, in order. Packed ranges that follow each other become one run. */
  List<Message.Part> payload() {
    List<Message.Part> payload = new ArrayList<>();
    if (!staged.isEmpty()) {
      staged.forEach(buffer -> payload.add(Message.BufferPart.of(buffer)));
      return payload;
    }
    Cursor cursor = overMemory();
    int runBytes = 0;
    for (ReplyPart part : parts) {
      if (!part.memory.isEmpty()) {
        runBytes += part.count;
      } else {
        cursor.addNext(runBytes, payload);
        runBytes = 0;
        payload.addAll(part.unpacked);
      }
    }
    cursor.addNext(runBytes, payload);
    return payload;
  }

  static int crcOf(List<Message.Part> payload) throws IOException {
    CRC32C crc = new CRC32C();
    for (Message.Part part : payload) {
      if (part instanceof Message.BufferPart) {
        crc.update(((Message.BufferPart) part).bytes());
      } else {
        FileReads.digest((Message.FilePart) part, crc);
      }
    }
    return (int) crc.getValue();
  }

  private static boolean isSmallRange(ReplyPart part) {
    return part instanceof FileRange && ((FileRange) part).isSmall();
  }

  private Cursor overMemory() {
    return new Cursor(index -> memory.get(index).viewFrom(0));
  }

  /** Walks over runs of memory, which it gets by their index. */
  private static final class Cursor {
    private final IntFunction<ByteBuffer> runs;
    private int nextRun;
    private @Nullable ByteBuffer rest;

    Cursor(IntFunction<ByteBuffer> runs) {
      this.runs = runs;
    }

    List<ByteBuffer> next(int bytes) {
      List<ByteBuffer> views = new ArrayList<>(2);
      for (int left = bytes; left > 0; ) {
        rest = rest == null || !rest.hasRemaining() ? runs.apply(nextRun++) : rest;
        int end = rest.position() + Math.min(left, rest.remaining());
        views.add(rest.duplicate().limit(end));
        left -= end - rest.position();
        rest.position(end);
      }
      return views;
    }

    void addNext(int bytes, List<Message.Part> payload) {
      if (bytes > 0) {
        next(bytes).forEach(view -> payload.add(new Message.BufferPart(view)));
      }
    }
  }
}
