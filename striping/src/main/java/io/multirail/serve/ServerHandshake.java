package io.multirail.serve;

import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.security.Proofs;
import io.multirail.security.Security;
import io.multirail.transport.Message;
import io.multirail.wire.HandshakeFrames;
import io.multirail.wire.HandshakeFrames.Hello;
import java.util.UUID;

/** The listener's half of one handshake. The dialler proves itself first. */
final class ServerHandshake {
  final Hello hello;
  private final byte[] nonce = Proofs.randomBytes(HandshakeFrames.NONCE_BYTES);
  private final Proofs proofs;
  private final Security security;

  ServerHandshake(Hello hello, UUID processId, Security security, byte[] channelBinding)
      throws CausedException {
    this.hello = hello;
    this.security = security;
    if (!hello.serverId.equals(processId)) {
      throw new CausedException(Code.OTHER_PROCESS, "another process answers at that address", "");
    }
    if (hello.authenticates != security.authenticates) {
      String end = hello.authenticates ? "fetcher" : "server";
      throw new CausedException(Code.WRONG_SECRET, "authentication is on only for the " + end, "");
    }
    // An unknown application fails just as a wrong secret does.
    byte[] secret = security.secretOf(hello.appId).orElseGet(() -> Proofs.randomBytes(32));
    proofs = new Proofs(secret, hello.encode(), nonce, channelBinding);
  }

  Message challenge() {
    return Message.of(HandshakeFrames.challenge(nonce));
  }

  /** Checks the dialler's proof, and returns ours. */
  byte[] verify(byte[] mac) throws CausedException {
    if (!proofs.isClients(mac)) {
      String why = "a wrong secret, an unknown application or a swapped certificate";
      throw new CausedException(Code.WRONG_SECRET, "authentication failed: " + why, "");
    }
    return proofs.ofServer();
  }

  /** Whether its application has ended since the hello. */
  boolean isOutdated() {
    return security.secretOf(hello.appId).isEmpty();
  }
}
