package io.multirail.fetch.connection;

import io.multirail.fetch.shared.PeerLock;
import io.multirail.memory.Landing;
import io.multirail.transport.Loan;
import io.multirail.wire.PayloadSink;
import io.multirail.wire.TransferFrames.Data;
import io.multirail.wire.TransferFrames.Opened;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One reply's payload on its way to its writer, or into nothing if it is not wanted. Confined to
 * the transport thread.
 */
final class ReplyPayload implements PayloadSink {

  private final PeerLock lock;
  private final FetchConnection owner;
  private final int payloadBytes;
  private final @Nullable CRC32C crc;
  private int expectedCrc;
  private long diskNanos;
  private @Nullable PendingRequest answered;
  private Landing.@Nullable Writer writer;
  private @Nullable ByteBuffer zoneToDigest;
  private boolean mismatched;

  ReplyPayload(PeerLock lock, FetchConnection owner, int payloadBytes, boolean checksum) {
    this.lock = lock;
    this.owner = owner;
    this.payloadBytes = payloadBytes;
    crc = checksum ? new CRC32C() : null;
  }

  void begin(Opened reply) throws ProtocolException {
    begin(reply.requestId, reply, reply.payloadCrc, reply.diskNanos);
  }

  void begin(Data reply) throws ProtocolException {
    begin(reply.requestId, null, reply.payloadCrc, reply.diskNanos);
  }

  @Override
  public void write(ByteBuffer bytes) {
    adopt(bytes, null);
  }

  @Override
  public void adopt(ByteBuffer bytes, @Nullable Loan loan) {
    if (writer == null) {
      return;
    }
    if (crc != null) {
      crc.update(bytes.duplicate());
    }
    try {
      if (loan == null) {
        writer.write(bytes);
      } else {
        writer.adopt(bytes, loan);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable ByteBuffer zone() {
    ByteBuffer zone = writer == null ? null : writer.zone();
    zoneToDigest = zone == null || crc == null ? null : zone.duplicate();
    return zone;
  }

  @Override
  public void landed(int bytes) {
    if (crc != null && zoneToDigest != null) {
      crc.update(zoneToDigest.limit(zoneToDigest.position() + bytes));
    }
    if (writer != null) {
      writer.advance(bytes);
    }
  }

  @Override
  public void finish() throws ProtocolException {
    if (crc != null && writer != null && (int) crc.getValue() != expectedCrc) {
      throw new ProtocolException("a slice failed its checksum, so this rail corrupts data");
    }
    end(true);
  }

  /** The connection has closed. Does nothing after {@link #finish}. */
  void abandon() {
    end(false);
  }

  private void begin(int requestId, @Nullable Opened opened, int payloadCrc, long disk)
      throws ProtocolException {
    expectedCrc = payloadCrc;
    diskNanos = disk;
    lock.change(
        () -> {
          PendingRequest asked = owner.find(requestId);
          mismatched = asked != null && !asked.request.isAnsweredBy(opened, payloadBytes);
          if (asked != null && !mismatched) {
            answered = asked;
            owner.onReplyBegan(asked, payloadBytes);
            writer = asked.request.onReplyBegan(opened, payloadBytes);
          }
        });
    if (mismatched) {
      throw new ProtocolException("a reply does not match its request");
    }
  }

  private void end(boolean whole) {
    PendingRequest ended = answered;
    if (ended != null) {
      answered = null;
      writer = null;
      lock.change(() -> owner.onReplyEnded(ended, whole, payloadBytes, diskNanos));
    }
  }
}
