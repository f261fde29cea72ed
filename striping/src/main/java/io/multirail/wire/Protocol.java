package io.multirail.wire;

/** The wire protocol's version and limits. docs/dev/protocol.md gives the frames. */
public final class Protocol {
  public static final int VERSION = 1;

  public static final int MAX_HEADER_BYTES = 64 << 10;
  public static final int MAX_PAYLOAD_BYTES = 16 << 20;
  public static final int MAX_HANDSHAKE_HEADER_BYTES = 2 << 10;

  /** Just above the largest MTU, that of IPoIB in connected mode. */
  public static final int MAX_PROBE_BYTES = 66 << 10;

  public static final int MAX_EAGER_BYTES = 1 << 20;
  public static final int MAX_ID_BYTES = 255;

  /** So many ids of the greatest length still fit one header. */
  public static final int MAX_BLOCKS_PER_OPEN = 250;

  /** Unanswered requests on one connection. */
  public static final int MAX_PIPELINED_REQUESTS = 64;

  private Protocol() {}
}
