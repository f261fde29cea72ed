package io.multirail.host;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes one request of the kernel's routing protocol, and reads its answer. For one thread. */
final class Netlink {
  private static final int HEADER_BYTES = 16;
  private static final int ATTRIBUTE_HEADER_BYTES = 4;
  private static final int MAX_REQUEST_BYTES = 160;
  private static final int TYPE_BITS = 0x3fff;
  private static final int NLMSG_ERROR = 2;
  private static final int NLMSG_DONE = 3;
  private static final int NLM_F_REQUEST = 0x1;
  private static final int NLM_F_DUMP = 0x300;
  private static final int EMSGSIZE = 90;

  /** The kernel has understood the request, and refuses it. */
  static final class Refusal extends Exception {
    final int errorNumber;

    Refusal(int errorNumber) {
      super("error " + errorNumber, null, false, false);
      this.errorNumber = errorNumber;
    }
  }

  private final ByteBuffer request =
      ByteBuffer.allocate(MAX_REQUEST_BYTES).order(ByteOrder.nativeOrder());

  /** {@code body} is the fixed part that comes before the attributes. */
  Netlink(int type, boolean dump, byte[] body) {
    request
        .putInt(0)
        .putShort((short) type)
        .putShort((short) (NLM_F_REQUEST | (dump ? NLM_F_DUMP : 0)));
    request.position(HEADER_BYTES).put(body);
  }

  Netlink with(int attribute, byte[] value) {
    request
        .putShort((short) (ATTRIBUTE_HEADER_BYTES + value.length))
        .putShort((short) attribute)
        .put(value);
    request.position(aligned(request.position()));
    return this;
  }

  Netlink with(int attribute, int value) {
    return with(
        attribute,
        ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.nativeOrder()).putInt(value).array());
  }

  /** Each message of the answer, from its fixed part on. */
  List<ByteBuffer> ask(int expectedBytes) throws IOException, Refusal {
    HostLibrary.require();
    byte[] answer = new byte[expectedBytes];
    request.putInt(0, request.position());
    int length = NativeRoutes.ask(Arrays.copyOf(request.array(), request.position()), answer);
    if (length == -EMSGSIZE) {
      return ask(Math.multiplyExact(4, expectedBytes));
    }
    ByteBuffer all =
        ByteBuffer.wrap(answer, 0, NativeRoutes.checked(length)).order(ByteOrder.nativeOrder());
    List<ByteBuffer> messages = new ArrayList<>();
    for (int at = 0; at < length; at += aligned(all.getInt(at))) {
      int type = all.getShort(at + Integer.BYTES);
      if (type == NLMSG_ERROR) {
        throw new Refusal(-all.getInt(at + HEADER_BYTES));
      } else if (type != NLMSG_DONE) {
        messages.add(range(all, at + HEADER_BYTES, at + all.getInt(at)));
      }
    }
    return messages;
  }

  /** By type, the attributes from that offset on. */
  static Map<Integer, ByteBuffer> attributes(ByteBuffer message, int offset) {
    Map<Integer, ByteBuffer> values = new HashMap<>();
    for (int at = offset; at + ATTRIBUTE_HEADER_BYTES <= message.limit(); ) {
      int length = Math.max(ATTRIBUTE_HEADER_BYTES, Short.toUnsignedInt(message.getShort(at)));
      values.put(
          message.getShort(at + Short.BYTES) & TYPE_BITS,
          range(message, at + ATTRIBUTE_HEADER_BYTES, at + length));
      at += aligned(length);
    }
    return values;
  }

  static byte[] bytes(ByteBuffer value) {
    byte[] bytes = new byte[value.remaining()];
    value.duplicate().get(bytes);
    return bytes;
  }

  /** Without its closing zero. */
  static String text(ByteBuffer value) {
    return new String(bytes(value), 0, value.remaining() - 1, StandardCharsets.UTF_8);
  }

  private static ByteBuffer range(ByteBuffer whole, int from, int to) {
    return whole.duplicate().limit(to).position(from).slice().order(ByteOrder.nativeOrder());
  }

  private static int aligned(int bytes) {
    return (bytes + 3) & ~3;
  }
}
