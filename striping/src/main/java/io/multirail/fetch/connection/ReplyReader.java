package io.multirail.fetch.connection;

import io.multirail.fetch.shared.PeerLock;
import io.multirail.rail.CausedException;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Loan;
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
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Reads one link's frames on its transport thread, taking the peer's lock only to decide. */
public final class ReplyReader implements ConnectionHandler {

  private final PeerLock lock;
  private final FetchConnection link;
  private final boolean checksum;
  final ClientHandshake handshake;
  private final FrameDecoder decoder = new FrameDecoder(this::onFrame);

  /** Counts the starts and the ends of reads, so it is odd during one. */
  private final AtomicInteger readEdges = new AtomicInteger();

  private boolean welcomed;
  private @Nullable ReplyPayload reception;
  private int edgesAtLastLook;

  /** What the watchdog learns from a look. */
  public enum Activity {
    NONE,
    BYTES_CAME,
    /** One read has lasted since the look before, as it may in a listener that blocks. */
    STUCK_IN_READ
  }

  ReplyReader(PeerLock lock, FetchConnection link, ClientHandshake handshake, boolean checksum) {
    this.lock = lock;
    this.checksum = checksum;
    this.link = link;
    this.handshake = handshake;
  }

  /** For the watchdog, once a tick. */
  Activity look() {
    int edges = readEdges.get();
    boolean moved = edges != edgesAtLastLook;
    edgesAtLastLook = edges;
    if (moved) {
      return Activity.BYTES_CAME;
    }
    return edges % 2 == 0 ? Activity.NONE : Activity.STUCK_IN_READ;
  }

  @Override
  public void onOpen() {
    lock.change(link::onOpen);
    link.connection.send(handshake.hello());
  }

  @Override
  public void onBytes(ByteBuffer bytes) throws IOException {
    onLentBytes(bytes, null);
  }

  @Override
  public void onLentBytes(ByteBuffer bytes, @Nullable Loan loan) throws IOException {
    readEdges.incrementAndGet();
    try {
      decoder.onBytes(bytes, loan);
    } finally {
      readEdges.incrementAndGet();
    }
  }

  @Override
  public @Nullable ByteBuffer landingZone() {
    return decoder.landingZone();
  }

  @Override
  public void onLanded(int bytes) throws IOException {
    readEdges.incrementAndGet();
    try {
      decoder.onLanded(bytes);
    } finally {
      readEdges.incrementAndGet();
    }
  }

  @Override
  public void onClosed(@Nullable Throwable cause) {
    lock.change(() -> link.onClosed(cause));
    if (reception != null) {
      reception.abandon();
    }
  }

  private PayloadSink onFrame(FrameType type, Fields fields, int payloadBytes) throws IOException {
    if (!welcomed) {
      return onHandshakeFrame(type, fields);
    }
    switch (type) {
      case OPENED:
        reception = new ReplyPayload(lock, link, payloadBytes, checksum);
        reception.begin(TransferFrames.Opened.decode(fields));
        return reception;
      case DATA:
        reception = new ReplyPayload(lock, link, payloadBytes, checksum);
        reception.begin(TransferFrames.Data.decode(fields));
        return reception;
      case FAILED:
        TransferFrames.Failed failed = TransferFrames.Failed.decode(fields);
        return () -> lock.change(() -> link.onFailed(failed));
      case PONG:
        return () -> lock.change(link::onPong);
      case RAILS:
        Advertisement news = HandshakeFrames.decodeRails(fields);
        return () -> lock.change(() -> link.onRails(news));
      default:
        throw new ProtocolException("a fetcher takes no " + type + " frame");
    }
  }

  private PayloadSink onHandshakeFrame(FrameType type, Fields fields) throws IOException {
    if (type == FrameType.REFUSED) {
      throw new CausedException(HandshakeFrames.decodeRefused(fields).after("refused: "));
    }
    if (type == FrameType.CHALLENGE && !handshake.wasChallenged()) {
      Connection connection = link.connection;
      connection.expect(handshake.probeBytes);
      connection.send(
          handshake.answer(HandshakeFrames.decodeChallenge(fields), connection.channelBinding()));
      return PayloadSink.DISCARD;
    }
    if (type != FrameType.WELCOME) {
      throw new ProtocolException("a " + type + " frame is out of place in the handshake");
    }
    HandshakeFrames.Welcome welcome = HandshakeFrames.Welcome.decode(fields);
    handshake.verify(welcome);
    // The path counts only once the padding, which is larger than the MTU, has crossed too.
    return () -> {
      welcomed = true;
      decoder.trustPeer();
      lock.change(() -> link.onReady(welcome.maxSliceBytes));
    };
  }
}
