package io.multirail.serve;

import io.multirail.internal.pages.Extent;
import io.multirail.transport.Message;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The payload of one reply. It is planned, given its room, read, and sent, each step on whichever
 * thread the one before hands it to.
 */
final class ReplyBody {
  private final List<ReplyPart> parts;
  private int smallBytes;
  private int smallRanges;
  private int largeRanges;
  private List<Extent> memory = List.of();

  ReplyBody(List<ReplyPart> parts) {
    this.parts = parts;
    for (ReplyPart part : parts) {
      if (isSmallRange(part)) {
        smallBytes += ((FileRange) part).count;
        smallRanges++;
      } else if (part instanceof FileRange) {
        largeRanges++;
      }
    }
  }

  List<ReplyPart> parts() {
    return parts;
  }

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
    Cursor cursor = new Cursor();
    for (ReplyPart part : parts) {
      if (isSmallRange(part)) {
        ((FileRange) part).packInto(cursor.next(((FileRange) part).count));
      }
    }
  }

  /** What was read, in order. Packed ranges that follow each other become one run. */
  List<Message.Part> payload() {
    List<Message.Part> payload = new ArrayList<>();
    Cursor cursor = new Cursor();
    int runBytes = 0;
    for (ReplyPart part : parts) {
      if (part instanceof FileRange && ((FileRange) part).isPacked()) {
        runBytes += ((FileRange) part).count;
      } else {
        cursor.addNext(runBytes, payload);
        runBytes = 0;
        part.addTo(payload);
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

  /** Walks over the body's memory. */
  private final class Cursor {
    private int extent;
    private int offset;

    List<ByteBuffer> next(int bytes) {
      List<ByteBuffer> views = new ArrayList<>(2);
      for (int left = bytes; left > 0; ) {
        ByteBuffer view = memory.get(extent).viewFrom(offset);
        int count = Math.min(left, view.remaining());
        views.add(view.limit(view.position() + count));
        left -= count;
        offset += count;
        if (offset == memory.get(extent).bytes()) {
          extent++;
          offset = 0;
        }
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
