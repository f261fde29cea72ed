package io.multirail.wire;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.transport.Message;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;

/** The frames that open a connection, HELLO to WELCOME or REFUSED, and RAILS, which may follow. */
public final class HandshakeFrames {
  public static final int NONCE_BYTES = 32;
  private static final int MAC_BYTES = 32;
  private static final int MAGIC = 0x4d52534c; // "MRSL"
  private static final ByteBuffer PROBE = ByteBuffer.allocateDirect(Protocol.MAX_PROBE_BYTES);

  /** By their number on the wire. */
  private static final List<Code> REFUSALS =
      List.of(Code.REFUSED, Code.OTHER_PROCESS, Code.WRONG_SECRET);

  private HandshakeFrames() {}

  /** Who dials, whom it expects, and on what terms. */
  public static final class Hello {
    public final UUID clientId;
    public final UUID serverId;
    public final byte[] nonce;
    public final boolean authenticates;
    public final boolean wantsChecksums;
    public final String appId;

    public Hello(
        UUID clientId,
        UUID serverId,
        byte[] nonce,
        boolean authenticates,
        boolean wantsChecksums,
        String appId) {
      this.clientId = clientId;
      this.serverId = serverId;
      this.nonce = nonce;
      this.authenticates = authenticates;
      this.wantsChecksums = wantsChecksums;
      this.appId = appId;
    }

    public ByteBuffer encode() {
      return new FrameWriter(FrameType.HELLO)
          .i32(MAGIC)
          .i32(Protocol.VERSION)
          .uuid(clientId)
          .uuid(serverId)
          .raw(nonce)
          .u8(authenticates ? 1 : 0)
          .u8(wantsChecksums ? 1 : 0)
          .text(appId)
          .finish(0);
    }

    public static Hello decode(Fields in) throws ProtocolException {
      if (in.i32() != MAGIC) {
        throw new ProtocolException("not a Multirail peer");
      }
      int version = in.i32();
      if (version != Protocol.VERSION) {
        throw new ProtocolException(
            "the fetcher speaks protocol " + version + " and the server " + Protocol.VERSION);
      }
      return new Hello(
          in.uuid(), in.uuid(), in.raw(NONCE_BYTES), in.u8() != 0, in.u8() != 0, in.id());
    }
  }

  /** The server's proof, and the largest slice that it serves. */
  public static final class Welcome {
    public final byte[] mac;
    public final int maxSliceBytes;

    public Welcome(byte[] mac, int maxSliceBytes) {
      this.mac = mac;
      this.maxSliceBytes = maxSliceBytes;
    }

    public Message encode(int probeBytes) {
      return withProbe(new FrameWriter(FrameType.WELCOME).raw(mac).i32(maxSliceBytes), probeBytes);
    }

    public static Welcome decode(Fields in) throws ProtocolException {
      return new Welcome(in.raw(MAC_BYTES), in.i32("slice size", 1, Protocol.MAX_PAYLOAD_BYTES));
    }
  }

  public static ByteBuffer challenge(byte[] nonce) {
    return new FrameWriter(FrameType.CHALLENGE).raw(nonce).finish(0);
  }

  public static byte[] decodeChallenge(Fields in) throws ProtocolException {
    return in.raw(NONCE_BYTES);
  }

  /** With a revision above 0, the fetcher asks to hear of the server's later rails. */
  public static Message proof(byte[] mac, long knownRevision, int probeBytes) {
    return withProbe(new FrameWriter(FrameType.PROOF).raw(mac).i64(knownRevision), probeBytes);
  }

  /** To be called after {@link #decodeProof}. */
  public static long decodeKnownRevision(Fields in) throws ProtocolException {
    return in.i64();
  }

  public static ByteBuffer rails(Advertisement advertisement) {
    byte[] bytes = advertisement.toBytes();
    return new FrameWriter(FrameType.RAILS).i32(bytes.length).raw(bytes).finish(0);
  }

  public static Advertisement decodeRails(Fields in) throws ProtocolException {
    byte[] bytes = in.raw(in.i32("advertisement", 0, Protocol.MAX_HEADER_BYTES));
    try {
      return Advertisement.fromBytes(bytes);
    } catch (IOException e) {
      throw new ProtocolException("a malformed advertisement: " + e);
    }
  }

  public static byte[] decodeProof(Fields in) throws ProtocolException {
    return in.raw(MAC_BYTES);
  }

  public static ByteBuffer refused(Cause why) {
    int code = Math.max(0, REFUSALS.indexOf(why.code));
    return new FrameWriter(FrameType.REFUSED).message(why.text()).u8(code).finish(0);
  }

  /** Release 0.1.0 sends no code. */
  public static Cause decodeRefused(Fields in) throws ProtocolException {
    String words = in.message();
    int code = in.hasMore() ? in.u8() : 0;
    return new Cause(REFUSALS.get(code < REFUSALS.size() ? code : 0), words);
  }

  /** Pads the frame beyond the MTU, since a path that drops full packets passes small ones. */
  private static Message withProbe(FrameWriter frame, int probeBytes) {
    ByteBuffer header = frame.finish(probeBytes);
    if (probeBytes == 0) {
      return Message.of(header);
    }
    ByteBuffer padding = PROBE.duplicate().limit(probeBytes);
    return new Message(
        List.of(new Message.BufferPart(header), new Message.BufferPart(padding)), () -> {});
  }
}
