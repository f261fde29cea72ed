package io.multirail.transport;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Bytes to send, in parts. Its buffers and files stay the sender's, on loan until release. */
public final class Message {
  /** A run of a message's bytes: a {@link BufferPart} or a {@link FilePart}. */
  public interface Part {
    int length();
  }

  /** Bytes in memory, on or off the heap. */
  public static final class BufferPart implements Part {
    private final ByteBuffer bytes;
    public final @Nullable SendBuffer sendBuffer;

    public BufferPart(ByteBuffer bytes) {
      this.bytes = bytes;
      sendBuffer = null;
    }

    private BufferPart(SendBuffer whole) {
      bytes = whole.bytes();
      sendBuffer = whole;
    }

    /** Only for the connection that gave the buffer. */
    public static BufferPart of(SendBuffer whole) {
      return new BufferPart(whole);
    }

    /** A view whose position the caller may move. */
    public ByteBuffer bytes() {
      return bytes.duplicate();
    }

    @Override
    public int length() {
      return bytes.remaining();
    }
  }

  /** A range of a file that is in the page cache already, so a transport thread may read it. */
  public static final class FilePart implements Part {
    /** For positional reads only. The transport never closes it. */
    public final FileChannel file;

    public final long position;
    private final int length;

    public FilePart(FileChannel file, long position, int length) {
      this.file = file;
      this.position = position;
      this.length = length;
    }

    @Override
    public int length() {
      return length;
    }
  }

  /** At least one, and none of them empty. */
  public final List<Part> parts;

  private final Runnable onRelease;

  public Message(List<Part> parts, Runnable onRelease) {
    this.parts = parts;
    this.onRelease = onRelease;
  }

  public static Message of(ByteBuffer bytes) {
    return of(bytes, () -> {});
  }

  public static Message of(ByteBuffer bytes, Runnable onRelease) {
    return new Message(List.of(new BufferPart(bytes)), onRelease);
  }

  /** Ends the loan. Called holding no lock that {@link Connection} takes, as it may send again. */
  public void release() {
    onRelease.run();
  }
}
