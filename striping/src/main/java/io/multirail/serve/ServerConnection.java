package io.multirail.serve;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Message;
import io.multirail.wire.Advertisement;
import io.multirail.wire.Fields;
import io.multirail.wire.FrameDecoder;
import io.multirail.wire.FrameType;
import io.multirail.wire.HandshakeFrames;
import io.multirail.wire.PayloadSink;
import io.multirail.wire.TransferFrames;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Speaks the protocol on one accepted connection, on its transport thread. It touches no disk. */
final class ServerConnection implements ConnectionHandler {
  /** Or a peer that pings and never reads would grow our queue. */
  private static final int MAX_UNSENT_PONGS = 8;

  final ListeningPort entrance;
  private final Server server;
  private final Connection connection;
  private final ReplyQueue replies;
  private final FrameDecoder decoder = new FrameDecoder(this::onFrame);
  private final Semaphore unsentPongs = new Semaphore(MAX_UNSENT_PONGS);
  private @Nullable ServerHandshake handshake;
  private @Nullable Responder responder;
  private boolean refused;

  /** Of our rails, as the fetcher knows them; 0 if it does not follow them. */
  private final AtomicLong knownRevision = new AtomicLong();

  /** When it was accepted; after the handshake, when it was last heard. */
  private volatile long sinceNanos;

  ServerConnection(
      Server server, Connection connection, ReplyQueue replies, ListeningPort entrance) {
    this.server = server;
    this.connection = connection;
    this.replies = replies;
    this.entrance = entrance;
    sinceNanos = server.nowNanos();
  }

  long sinceNanos() {
    return sinceNanos;
  }

  boolean isQuietSince(long cutoffNanos) {
    return sinceNanos - cutoffNanos < 0;
  }

  boolean isIdleSince(long cutoffNanos) {
    return isQuietSince(cutoffNanos) && replies.isIdle();
  }

  boolean hasNotReadSince(long cutoffNanos) {
    return replies.isStuckSince(cutoffNanos);
  }

  boolean isCrowded() {
    return connection.isCrowded();
  }

  void askToClose() {
    connection.send(
        Message.of(
            new TransferFrames.Failed(0, TransferFrames.Failed.FULL, "the server is full")
                .encode()));
  }

  /** Any thread, once it is admitted. The fetcher ignores a revision that arrives late. */
  void tell(Advertisement rails) {
    long known = knownRevision.get();
    if (known > 0 && known < rails.revision) {
      knownRevision.set(rails.revision);
      connection.send(Message.of(HandshakeFrames.rails(rails)));
    }
  }

  void close() {
    connection.close();
  }

  @Override
  public void onOpen() {}

  @Override
  public void onBytes(ByteBuffer bytes) throws IOException {
    if (responder != null) {
      sinceNanos = server.nowNanos();
      decoder.onBytes(bytes);
    } else if (!refused) {
      try {
        decoder.onBytes(bytes);
      } catch (ProtocolException | CausedException e) {
        refuse(Cause.of(e, Code.REFUSED));
      }
    }
  }

  @Override
  public @Nullable ByteBuffer landingZone() {
    return null;
  }

  @Override
  public void onLanded(int bytes) {}

  @Override
  public void onClosed(@Nullable Throwable cause) {
    replies.close();
    server.onClosed(this);
  }

  private PayloadSink onFrame(FrameType type, Fields fields, int payloadBytes) throws IOException {
    if (responder != null) {
      onRequest(responder, type, fields);
    } else if (type == FrameType.HELLO && handshake == null) {
      handshake = server.greet(HandshakeFrames.Hello.decode(fields), connection.channelBinding());
      connection.send(handshake.challenge());
    } else if (type == FrameType.PROOF && handshake != null) {
      ServerHandshake greeted = handshake;
      byte[] mac = HandshakeFrames.decodeProof(fields);
      knownRevision.set(HandshakeFrames.decodeKnownRevision(fields));
      // Judged after the padding, since closing on unread bytes could cost the peer our refusal.
      return () -> welcome(greeted, greeted.verify(mac), payloadBytes);
    } else {
      throw new ProtocolException("a " + type + " frame is out of place in the handshake");
    }
    return PayloadSink.DISCARD;
  }

  private void welcome(ServerHandshake greeted, byte[] mac, int probeBytes) {
    sinceNanos = server.nowNanos();
    decoder.trustPeer();
    connection.send(
        new HandshakeFrames.Welcome(mac, server.options.maxSliceBytes).encode(probeBytes));
    responder = server.admit(this, greeted.hello, entrance.servedBytes);
    server.bringUpToDate(this);
    // Only now would the end of its application close it.
    if (greeted.isOutdated()) {
      close();
    }
  }

  private void onRequest(Responder answers, FrameType type, Fields fields) throws IOException {
    switch (type) {
      case OPEN:
        TransferFrames.Open open = TransferFrames.Open.decode(fields);
        replies.add(true, open.eagerBytes, turn -> answers.open(open, turn));
        break;
      case READ:
        TransferFrames.Read read = TransferFrames.Read.decode(fields);
        if (read.length > server.options.maxSliceBytes) {
          throw new ProtocolException("a slice of " + read.length + " bytes is over the limit");
        }
        replies.add(false, read.length, turn -> answers.read(read, turn));
        break;
      case RELEASE:
        answers.release(TransferFrames.decodeRelease(fields));
        break;
      case PING:
        if (unsentPongs.tryAcquire()) {
          connection.send(Message.of(TransferFrames.pong(), unsentPongs::release));
        }
        break;
      default:
        throw new ProtocolException("a server takes no " + type + " frame");
    }
  }

  private void refuse(Cause why) {
    refused = true;
    responder = null;
    server.onRefused(why);
    connection.send(Message.of(HandshakeFrames.refused(why), connection::close));
  }
}
