package io.multirail.serve;

import io.multirail.security.Proofs;
import io.multirail.security.Security;
import io.multirail.status.Phrases;
import io.multirail.transport.Message;
import io.multirail.wire.HandshakeFrames;
import io.multirail.wire.HandshakeFrames.Hello;
import java.net.ProtocolException;
import java.util.UUID;

/** The listener's half of one handshake. The dialler proves itself first. */
final class ServerHandshake {
  final Hello hello;
  private final byte[] nonce = Proofs.randomBytes(HandshakeFrames.NONCE_BYTES);
  private final Proofs proofs;

  ServerHandshake(Hello hello, UUID processId, Security security, byte[] channelBinding)
      throws ProtocolException {
    this.hello = hello;
    if (!hello.serverId.equals(processId)) {
      throw new ProtocolException("another process answers at that address");
    }
    if (hello.authenticates != security.authenticates()) {
      throw new ProtocolException(
          Phrases.AUTHENTICATION
              + " is on only for the "
              + (hello.authenticates ? "fetcher" : "server"));
    }
    // An unknown application fails just as a wrong secret does.
    byte[] secret = security.secretOf(hello.appId).orElseGet(() -> Proofs.randomBytes(32));
    proofs = new Proofs(secret, hello.encode(), nonce, channelBinding);
  }

  Message challenge() {
    return Message.of(HandshakeFrames.challenge(nonce));
  }

  /** Checks the dialler's proof, and returns ours. */
  byte[] verify(byte[] mac) throws ProtocolException {
    if (!proofs.isClients(mac)) {
      throw new ProtocolException(
          Phrases.AUTHENTICATION
              + " failed: a wrong secret, an unknown application or a swapped certificate");
    }
    return proofs.ofServer();
  }
}
