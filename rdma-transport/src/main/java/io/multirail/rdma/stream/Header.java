package io.multirail.rdma.stream;

import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * The start of every SEND, big-endian; the stream's bytes follow it. Each connection reuses one.
 *
 * <pre>
 * version:1  flags:1  grants:1  log2 of the sender's buffer size:1  backlog:4  largeGrants:8
 * </pre>
 */
final class Header {
  static final int BYTES = 16;

  private static final byte VERSION = 1;
  private static final int RECALL = 1;
  private static final int BRIEF = 2;

  /**
   * The sender puts only {@link Stream#SMALL_BYTES} into a small receive of a peer that says the
   * same.
   */
  boolean brief;

  /** The sender wants its large receives back: use them up, with empty messages if need be. */
  boolean recall;

  /** How many receives the sender has posted since its last message. */
  int grants;

  /** Which of those are large, the first in the lowest bit. */
  long largeGrants;

  /** The size of the sender's large buffers, a power of two. */
  int bufferBytes;

  /** How many bytes the sender has queued behind this message. */
  int backlogBytes;

  void writeTo(ByteBuffer message) {
    message.put(0, VERSION).put(1, (byte) (BRIEF | (recall ? RECALL : 0))).put(2, (byte) grants);
    message.put(3, (byte) Integer.numberOfTrailingZeros(bufferBytes));
    message.putInt(4, backlogBytes).putLong(8, largeGrants);
  }

  /** Leaves {@code message} at its payload. */
  void readFrom(ByteBuffer message) throws ProtocolException {
    if (message.remaining() < BYTES || message.get() != VERSION) {
      throw new ProtocolException("the peer does not speak version " + VERSION + " of the stream");
    }
    int flags = message.get();
    recall = (flags & RECALL) != 0;
    brief = (flags & BRIEF) != 0;
    grants = Byte.toUnsignedInt(message.get());
    bufferBytes = 1 << message.get();
    backlogBytes = message.getInt();
    largeGrants = message.getLong();
    if (bufferBytes < Stream.FIRST_BYTES || backlogBytes < 0) {
      throw new ProtocolException(
          "the peer states buffers of " + bufferBytes + " bytes and a backlog of " + backlogBytes);
    }
  }
}
