package io.multirail.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.zip.CRC32C;

/** Builds one frame's header: two lengths, the type, the fields and a CRC32C of all those. */
final class FrameWriter {
  static final int LENGTHS_BYTES = 8;
  static final int MIN_HEADER_BYTES = LENGTHS_BYTES + 1 + Integer.BYTES;
  private static final int MAX_MESSAGE_CHARS = 500;

  private ByteBuffer out = ByteBuffer.allocate(48).position(LENGTHS_BYTES);

  FrameWriter(FrameType type) {
    u8(FrameType.ALL.indexOf(type) + 1);
  }

  FrameWriter u8(int value) {
    room(1).put((byte) value);
    return this;
  }

  FrameWriter i32(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  FrameWriter i64(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  FrameWriter uuid(UUID value) {
    return i64(value.getMostSignificantBits()).i64(value.getLeastSignificantBits());
  }

  FrameWriter raw(byte[] value) {
    room(value.length).put(value);
    return this;
  }

  FrameWriter text(String value) {
    byte[] bytes = value.getBytes(UTF_8);
    room(Short.BYTES).putShort((short) bytes.length);
    return raw(bytes);
  }

  /** Words for people, cut short if need be. */
  FrameWriter message(String value) {
    return text(value.substring(0, Math.min(value.length(), MAX_MESSAGE_CHARS)));
  }

  ByteBuffer finish(int payloadBytes) {
    room(Integer.BYTES);
    out.putInt(0, out.position() + Integer.BYTES).putInt(Integer.BYTES, payloadBytes);
    return out.putInt(crc(out.array(), out.position())).flip();
  }

  static int crc(byte[] header, int length) {
    CRC32C crc = new CRC32C();
    crc.update(header, 0, length);
    return (int) crc.getValue();
  }

  private ByteBuffer room(int bytes) {
    if (out.remaining() < bytes) {
      out = ByteBuffer.allocate(2 * (out.position() + bytes)).put(out.flip());
    }
    return out;
  }
}
