package io.multirail.fetch.connection;

import io.multirail.config.EngineOptions;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.security.Proofs;
import io.multirail.security.Security;
import io.multirail.transport.Message;
import io.multirail.wire.Advertisement;
import io.multirail.wire.HandshakeFrames;
import io.multirail.wire.Protocol;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The dialler's half of one handshake. Confined to the connection's transport thread. */
public final class ClientHandshake {

  /** Beyond the MTU by more than the headers that a packet holds. */
  private static final int PROBE_EXCESS_BYTES = 512;

  private final Security security;
  private final ByteBuffer hello;
  final int probeBytes;
  private final long knownRevision;
  private volatile @Nullable Proofs proofs;

  ClientHandshake(EngineOptions options, Advertisement server, int mtu) {
    knownRevision = server.revision;
    security = options.security;
    probeBytes = Math.min(Protocol.MAX_PROBE_BYTES - PROBE_EXCESS_BYTES, mtu) + PROBE_EXCESS_BYTES;
    hello =
        new HandshakeFrames.Hello(
                options.processId,
                server.processId,
                Proofs.randomBytes(HandshakeFrames.NONCE_BYTES),
                security.authenticates,
                options.checksum,
                security.appId)
            .encode();
  }

  /** Small frames have crossed both ways. Any thread may ask. */
  boolean wasChallenged() {
    return proofs != null;
  }

  Message hello() {
    return Message.of(hello);
  }

  Message answer(byte[] serverNonce, byte[] channelBinding) throws CausedException {
    String lack = "this process has no secret of its own";
    byte[] secret =
        security
            .secretOf(security.appId)
            .orElseThrow(() -> new CausedException(Code.WRONG_SECRET, lack, ""));
    Proofs both = new Proofs(secret, hello, serverNonce, channelBinding);
    proofs = both;
    return HandshakeFrames.proof(both.ofClient(), knownRevision, probeBytes);
  }

  void verify(HandshakeFrames.Welcome welcome) throws CausedException {
    Proofs both = proofs;
    if (both == null || !both.isServers(welcome.mac)) {
      throw new CausedException(
          Code.WRONG_SECRET, "the peer did not prove that it has the secret", "");
    }
  }
}
