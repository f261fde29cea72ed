package io.multirail.wire;

import io.multirail.transport.Loan;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a connection's bytes into frames. It holds one header at most; payloads go straight to their
 * sinks. Confined to the connection's transport thread.
 */
public final class FrameDecoder {
  /** Hears of each frame once its header is whole and checked. */
  @FunctionalInterface
  public interface Listener {
    PayloadSink onFrame(FrameType type, Fields fields, int payloadBytes) throws IOException;
  }

  private static final int USUAL_HEADER_BYTES = 256;

  private final Listener listener;
  private final ByteBuffer usualHeader = ByteBuffer.allocate(USUAL_HEADER_BYTES);
  private ByteBuffer header = usualHeader.limit(FrameWriter.LENGTHS_BYTES);
  private int maxHeaderBytes = Protocol.MAX_HANDSHAKE_HEADER_BYTES;
  private int maxPayloadBytes = Protocol.MAX_PROBE_BYTES;
  private PayloadSink sink = PayloadSink.DISCARD;
  private int payloadLeft;

  public FrameDecoder(Listener listener) {
    this.listener = listener;
  }

  /** Lifts the tight limits that hold until the peer has proved itself. */
  public void trustPeer() {
    maxHeaderBytes = Protocol.MAX_HEADER_BYTES;
    maxPayloadBytes = Protocol.MAX_PAYLOAD_BYTES;
  }

  public void onBytes(ByteBuffer bytes) throws IOException {
    onBytes(bytes, null);
  }

  public void onBytes(ByteBuffer bytes, @Nullable Loan loan) throws IOException {
    int end = bytes.limit();
    while (bytes.position() < end) {
      int start = bytes.position();
      int count = Math.min(end - start, payloadLeft > 0 ? payloadLeft : header.remaining());
      bytes.limit(start + count);
      if (payloadLeft > 0) {
        if (loan == null) {
          sink.write(bytes);
        } else {
          sink.adopt(bytes, loan);
        }
        advancePayload(count);
      } else if (!header.put(bytes).hasRemaining()) {
        advanceHeader();
      }
      bytes.limit(end).position(start + count);
    }
  }

  public @Nullable ByteBuffer landingZone() {
    ByteBuffer zone = payloadLeft > 0 ? sink.zone() : null;
    if (zone != null && zone.remaining() > payloadLeft) {
      zone.limit(zone.position() + payloadLeft);
    }
    return zone;
  }

  public void onLanded(int bytes) throws IOException {
    sink.landed(bytes);
    advancePayload(bytes);
  }

  private void advanceHeader() throws IOException {
    int headerBytes = header.getInt(0);
    int payloadBytes = header.getInt(Integer.BYTES);
    if (header.position() == FrameWriter.LENGTHS_BYTES) {
      checkLengths(headerBytes, payloadBytes);
      if (headerBytes > header.capacity()) {
        header = ByteBuffer.allocate(headerBytes).put(header.flip());
      }
      header.limit(headerBytes);
      return;
    }
    int crcAt = headerBytes - Integer.BYTES;
    if (header.getInt(crcAt) != FrameWriter.crc(header.array(), crcAt)) {
      throw new ProtocolException("a frame header failed its checksum");
    }
    Fields fields = new Fields(header.limit(crcAt).position(FrameWriter.LENGTHS_BYTES));
    FrameType type = FrameType.of(fields.u8());
    if (payloadBytes > 0 && !type.mayCarryPayload()) {
      throw new ProtocolException("a " + type + " frame carries no payload");
    }
    sink = listener.onFrame(type, fields, payloadBytes);
    header = usualHeader.clear().limit(FrameWriter.LENGTHS_BYTES);
    payloadLeft = payloadBytes;
    advancePayload(0);
  }

  private void checkLengths(int headerBytes, int payloadBytes) throws ProtocolException {
    if (headerBytes < FrameWriter.MIN_HEADER_BYTES
        || headerBytes > maxHeaderBytes
        || payloadBytes < 0
        || payloadBytes > maxPayloadBytes) {
      throw new ProtocolException(
          String.format(
              "not a Multirail frame: %d header and %d payload bytes (limits %d and %d)",
              headerBytes, payloadBytes, maxHeaderBytes, maxPayloadBytes));
    }
  }

  private void advancePayload(int bytes) throws IOException {
    payloadLeft -= bytes;
    if (payloadLeft == 0) {
      PayloadSink whole = sink;
      sink = PayloadSink.DISCARD;
      whole.finish();
    }
  }
}
