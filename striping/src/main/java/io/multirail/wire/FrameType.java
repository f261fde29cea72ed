package io.multirail.wire;

import java.net.ProtocolException;
import java.util.List;

/** The kinds of frame. Their codes on the wire count from 1, in this order. */
public enum FrameType {
  HELLO,
  CHALLENGE,
  PROOF,
  WELCOME,
  REFUSED,
  OPEN,
  OPENED,
  READ,
  DATA,
  FAILED,
  RELEASE,
  PING,
  PONG,
  RAILS;

  static final List<FrameType> ALL = List.of(values());

  static FrameType of(int code) throws ProtocolException {
    if (code < 1 || code > ALL.size()) {
      throw new ProtocolException("unknown frame type " + code);
    }
    return ALL.get(code - 1);
  }

  boolean mayCarryPayload() {
    return this == PROOF || this == WELCOME || this == OPENED || this == DATA;
  }
}
