package io.multirail.wire;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The frames that move blocks once the handshake is done. A reply repeats its request's id. */
public final class TransferFrames {
  private TransferFrames() {}

  /** Asks for the lengths of a batch of blocks, and for the bytes too if they are few. */
  public static final class Open {
    public final int requestId;
    public final int eagerBytes;
    public final List<String> blockIds;

    public Open(int requestId, int eagerBytes, List<String> blockIds) {
      this.requestId = requestId;
      this.eagerBytes = eagerBytes;
      this.blockIds = blockIds;
    }

    public ByteBuffer encode() {
      FrameWriter out =
          new FrameWriter(FrameType.OPEN).i32(requestId).i32(eagerBytes).i32(blockIds.size());
      blockIds.forEach(out::text);
      return out.finish(0);
    }

    public static Open decode(Fields in) throws ProtocolException {
      int requestId = in.i32();
      int eagerBytes = in.i32("eager limit", 0, Protocol.MAX_EAGER_BYTES);
      int count = in.i32("block count", 1, Protocol.MAX_BLOCKS_PER_OPEN);
      List<String> blockIds = new ArrayList<>(count);
      for (int i = 0; i < count; i++) {
        blockIds.add(in.id());
      }
      return new Open(requestId, eagerBytes, blockIds);
    }
  }

  /** Answers an OPEN. Without a lease, its payload is the whole batch. */
  public static final class Opened {
    public static final long NO_LEASE = 0;

    public final int requestId;
    public final long leaseId;
    public final int payloadCrc;
    public final BatchLayout layout;

    /** Why the first unavailable block is so; empty if there is none. */
    public final String problem;

    /** As {@link Data#diskNanos}. */
    public final long diskNanos;

    public Opened(
        int requestId,
        long leaseId,
        int payloadCrc,
        BatchLayout layout,
        String problem,
        long diskNanos) {
      this.diskNanos = diskNanos;
      this.requestId = requestId;
      this.leaseId = leaseId;
      this.payloadCrc = payloadCrc;
      this.layout = layout;
      this.problem = problem;
    }

    public ByteBuffer encode() {
      FrameWriter out = new FrameWriter(FrameType.OPENED);
      out.i32(requestId).i64(leaseId).i32(payloadCrc).i32(layout.blockCount());
      for (int i = 0; i < layout.blockCount(); i++) {
        out.i64(layout.isAvailable(i) ? layout.end(i) - layout.start(i) : BatchLayout.UNAVAILABLE);
      }
      return out.message(problem).i64(diskNanos).finish(payloadBytes());
    }

    public int payloadBytes() {
      return leaseId == NO_LEASE ? (int) Math.min(layout.totalBytes(), Integer.MAX_VALUE) : 0;
    }

    public static Opened decode(Fields in) throws ProtocolException {
      int requestId = in.i32();
      long leaseId = in.i64();
      int payloadCrc = in.i32();
      long[] lengths = new long[in.i32("block count", 1, Protocol.MAX_BLOCKS_PER_OPEN)];
      for (int i = 0; i < lengths.length; i++) {
        lengths[i] = in.i64();
        if (lengths[i] < BatchLayout.UNAVAILABLE || lengths[i] > BatchLayout.MAX_BLOCK_BYTES) {
          throw new ProtocolException("a block cannot be " + lengths[i] + " bytes long");
        }
      }
      return new Opened(
          requestId, leaseId, payloadCrc, new BatchLayout(lengths), in.message(), in.i64());
    }
  }

  /** Asks for a slice of a leased batch. */
  public static final class Read {
    public final int requestId;
    public final long leaseId;
    public final long offset;
    public final int length;

    public Read(int requestId, long leaseId, long offset, int length) {
      this.requestId = requestId;
      this.leaseId = leaseId;
      this.offset = offset;
      this.length = length;
    }

    public ByteBuffer encode() {
      FrameWriter out = new FrameWriter(FrameType.READ);
      return out.i32(requestId).i64(leaseId).i64(offset).i32(length).finish(0);
    }

    public static Read decode(Fields in) throws ProtocolException {
      return new Read(
          in.i32(), in.i64(), in.i64(), in.i32("slice size", 1, Protocol.MAX_PAYLOAD_BYTES));
    }
  }

  /** Answers a READ; its payload is the slice. */
  public static final class Data {
    public final int requestId;
    public final int payloadCrc;

    /** How long the server's disk took, so that a slow disk is not taken for a slow rail. */
    public final long diskNanos;

    public Data(int requestId, int payloadCrc, long diskNanos) {
      this.requestId = requestId;
      this.payloadCrc = payloadCrc;
      this.diskNanos = diskNanos;
    }

    public ByteBuffer encode(int payloadBytes) {
      FrameWriter out = new FrameWriter(FrameType.DATA);
      return out.i32(requestId).i32(payloadCrc).i64(diskNanos).finish(payloadBytes);
    }

    public static Data decode(Fields in) throws ProtocolException {
      return new Data(in.i32(), in.i32(), in.i64());
    }
  }

  /** Answers an OPEN or READ that cannot be served. The connection lives on. */
  public static final class Failed {
    /** At one of the server's limits: ask again shortly. */
    public static final int BUSY = 1;

    /** The lease has expired: open the batch again. */
    public static final int LEASE_GONE = 2;

    /** The file has changed or gone, or the range lies outside the batch. */
    public static final int UNAVAILABLE = 3;

    /** Answers no request. The server is full: close this connection once it is owed nothing. */
    public static final int FULL = 4;

    public final int requestId;
    public final int code;
    public final String message;

    public Failed(int requestId, int code, String message) {
      this.requestId = requestId;
      this.code = code;
      this.message = message;
    }

    public ByteBuffer encode() {
      return new FrameWriter(FrameType.FAILED).i32(requestId).u8(code).message(message).finish(0);
    }

    public static Failed decode(Fields in) throws ProtocolException {
      return new Failed(in.i32(), in.u8(), in.message());
    }
  }

  public static ByteBuffer release(long leaseId) {
    return new FrameWriter(FrameType.RELEASE).i64(leaseId).finish(0);
  }

  public static long decodeRelease(Fields in) throws ProtocolException {
    return in.i64();
  }

  public static ByteBuffer ping() {
    return new FrameWriter(FrameType.PING).finish(0);
  }

  public static ByteBuffer pong() {
    return new FrameWriter(FrameType.PONG).finish(0);
  }
}
