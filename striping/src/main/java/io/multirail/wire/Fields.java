package io.multirail.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.regex.Pattern;

/** The unread fields of a received header. Valid only during the call that it is passed to. */
public final class Fields {
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private final ByteBuffer in;

  Fields(ByteBuffer in) {
    this.in = in;
  }

  boolean hasMore() {
    return in.hasRemaining();
  }

  int u8() throws ProtocolException {
    return Byte.toUnsignedInt(need(1).get());
  }

  int i32() throws ProtocolException {
    return need(Integer.BYTES).getInt();
  }

  int i32(String what, int min, int max) throws ProtocolException {
    int value = i32();
    if (value < min || value > max) {
      throw new ProtocolException(what + " " + value + " is outside " + min + ".." + max);
    }
    return value;
  }

  long i64() throws ProtocolException {
    return need(Long.BYTES).getLong();
  }

  UUID uuid() throws ProtocolException {
    return new UUID(i64(), i64());
  }

  byte[] raw(int length) throws ProtocolException {
    need(length);
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  String id() throws ProtocolException {
    return text(Protocol.MAX_ID_BYTES);
  }

  /** Words for people, made safe for a log line. */
  String message() throws ProtocolException {
    String text = text(Protocol.MAX_HANDSHAKE_HEADER_BYTES);
    return text.isEmpty() ? text : CONTROL.matcher(text).replaceAll(" ");
  }

  private String text(int maxBytes) throws ProtocolException {
    int length = Short.toUnsignedInt(need(Short.BYTES).getShort());
    if (length > maxBytes) {
      throw new ProtocolException("a text of " + length + " bytes exceeds " + maxBytes);
    }
    return new String(raw(length), UTF_8);
  }

  private ByteBuffer need(int bytes) throws ProtocolException {
    if (in.remaining() < bytes) {
      throw new ProtocolException("a frame ends before its fields do");
    }
    return in;
  }
}
