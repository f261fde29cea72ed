package io.multirail.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.security.Proofs;
import io.multirail.transport.Message;
import io.multirail.wire.Advertisement;
import io.multirail.wire.FrameDecoder;
import io.multirail.wire.FrameType;
import io.multirail.wire.HandshakeFrames;
import io.multirail.wire.PayloadSink;
import io.multirail.wire.TransferFrames;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.UUID;

/** Speaks the protocol by hand, to say what a fetcher never would. */
final class RawPeer implements AutoCloseable {
  /** A frame, with its decoded fields. */
  record Frame(FrameType type, Object fields) {}

  private final Advertisement server;
  private final Socket socket = new Socket();
  private final Queue<Frame> frames = new ArrayDeque<>();
  private final FrameDecoder decoder;

  RawPeer(Advertisement server) throws IOException {
    this.server = server;
    socket.connect(server.addressOf(server.rails().get(0)));
    socket.setSoTimeout(30_000);
    decoder =
        new FrameDecoder(
            (type, in, payloadBytes) -> {
              Object fields =
                  switch (type) {
                    case CHALLENGE -> HandshakeFrames.decodeChallenge(in);
                    case REFUSED -> HandshakeFrames.decodeRefused(in);
                    case OPENED -> TransferFrames.Opened.decode(in);
                    case FAILED -> TransferFrames.Failed.decode(in);
                    default -> payloadBytes;
                  };
              frames.add(new Frame(type, fields));
              return PayloadSink.DISCARD;
            });
    decoder.trustPeer();
  }

  ByteBuffer hello(String appId) {
    byte[] nonce = new byte[HandshakeFrames.NONCE_BYTES];
    return new HandshakeFrames.Hello(new UUID(0, 0), server.processId, nonce, true, false, appId)
        .encode();
  }

  /** Says hello, and returns the proof that answers the challenge. */
  ByteBuffer prove(String appId, byte[] secret) throws IOException {
    send(hello(appId));
    byte[] nonce = (byte[]) expect(FrameType.CHALLENGE);
    byte[] mac = new Proofs(secret, hello(appId), nonce, new byte[0]).ofClient();
    return ((Message.BufferPart) HandshakeFrames.proof(mac, 0, 0).parts.get(0)).bytes();
  }

  RawPeer logIn(String appId, byte[] secret) throws IOException {
    send(prove(appId, secret));
    expect(FrameType.WELCOME);
    return this;
  }

  void send(ByteBuffer bytes) throws IOException {
    byte[] copy = new byte[bytes.remaining()];
    bytes.duplicate().get(copy);
    socket.getOutputStream().write(copy);
  }

  Object expect(FrameType type) throws IOException {
    while (frames.isEmpty()) {
      assertThat(readMore()).as("the connection is open").isTrue();
    }
    Frame frame = frames.remove();
    assertThat(frame.type).as("%s", frame).isEqualTo(type);
    return frame.fields;
  }

  /** Waits for the server to hang up, and returns the frames that it sent until then. */
  Queue<Frame> awaitClose() throws IOException {
    boolean open = true;
    while (open) {
      open = readMore();
    }
    return frames;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private boolean readMore() throws IOException {
    byte[] bytes = new byte[64 << 10];
    try {
      int count = socket.getInputStream().read(bytes);
      decoder.onBytes(ByteBuffer.wrap(bytes, 0, Math.max(0, count)));
      return count >= 0;
    } catch (SocketException reset) {
      return false;
    }
  }
}
