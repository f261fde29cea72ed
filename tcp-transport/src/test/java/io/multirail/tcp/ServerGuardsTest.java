package io.multirail.tcp;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.TestBlocks.inMemory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.contract.Engines;
import io.multirail.engine.Engine;
import io.multirail.security.Security;
import io.multirail.status.Usage;
import io.multirail.wire.FrameType;
import io.multirail.wire.TransferFrames.Failed;
import io.multirail.wire.TransferFrames.Open;
import io.multirail.wire.TransferFrames.Opened;
import io.multirail.wire.TransferFrames.Read;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A peer that breaks the protocol gets a refusal and no bytes, and disturbs no other. */
class ServerGuardsTest extends LoopbackBed {
  private static final byte[] OTHER_SECRET = "other".getBytes(UTF_8);
  private static final int MAX_STRANGERS = 16;

  private final List<RawPeer> peers = new ArrayList<>();
  private final Map<String, byte[]> secrets =
      new ConcurrentHashMap<>(Map.of("app", SECRET, "other", OTHER_SECRET));
  private Engine server;

  @BeforeEach
  void startServer() throws IOException {

    Security security = Security.withSecrets(id -> Optional.ofNullable(secrets.get(id)));
    Map<String, String> settings =
        Map.of("stallTimeout", "400ms", "maxConnections", "" + MAX_STRANGERS);
    server = engines.start(engine(settings, security).source(blocks));
  }

  @AfterEach
  void anHonestFetcherIsStillServed() throws IOException {
    List<String> ids = List.of(inMemory(0, MIB));
    fetch(engines.start(engine(Map.of("fallback", "false"))), server.advertisement(), ids)
        .expectAll(ids);
    for (RawPeer peer : peers) {
      peer.close();
    }
  }

  @Test
  void aRangeBeyondTheBlockIsRefused() throws IOException {
    RawPeer peer = connect().logIn("app", SECRET);
    long lease = lease(peer, blocks.inFile(folder, 0, 1_000));

    for (long offset : new long[] {901, 1_000, -1, Long.MAX_VALUE, Long.MIN_VALUE}) {
      peer.send(new Read(2, lease, offset, 100).encode());
      assertThat(((Failed) peer.expect(FrameType.FAILED)).message).contains("beyond");
    }
    peer.send(new Read(3, lease, 900, 100).encode());
    assertThat(peer.expect(FrameType.DATA)).isEqualTo(100);
  }

  @Test
  void aLeaseIsOfNoUseToAnotherApplication() throws IOException {
    long lease = lease(connect().logIn("app", SECRET), inMemory(0, 1_000));
    RawPeer other = connect().logIn("other", OTHER_SECRET);

    other.send(new Read(2, lease, 0, 100).encode());

    assertThat(((Failed) other.expect(FrameType.FAILED)).code).isEqualTo(Failed.LEASE_GONE);
  }

  @Test
  void anotherApplicationsSecretOrAnUnknownApplicationIsRefused() throws IOException {
    for (String claimed : List.of("app", "unknown")) {
      RawPeer peer = connect();
      peer.send(peer.prove(claimed, OTHER_SECRET));
      assertThat(peer.expect(FrameType.REFUSED)).asString().contains("authentication failed");
      assertThat(peer.awaitClose()).isEmpty();
    }
  }

  @Test
  void aReplayedHandshakeIsRefused() throws IOException {
    RawPeer first = connect();
    ByteBuffer proof = first.prove("app", SECRET);
    first.send(proof);
    first.expect(FrameType.WELCOME);
    RawPeer second = connect();

    second.send(second.hello("app"));
    second.expect(FrameType.CHALLENGE);
    second.send(proof);

    second.expect(FrameType.REFUSED);
  }

  @Test
  void aRequestBeforeTheProofIsRefused() throws IOException {
    RawPeer peer = connect();
    peer.prove("app", SECRET);

    peer.send(new Open(1, 1_000, List.of(inMemory(0, 10))).encode());

    assertThat(peer.awaitClose())
        .extracting(RawPeer.Frame::type)
        .containsExactly(FrameType.REFUSED);
  }

  @Test
  void mangledHandshakesNeverGetIn() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      try (RawPeer peer = new RawPeer(server.advertisement())) {
        ByteBuffer frame = random.nextBoolean() ? peer.hello("app") : peer.prove("app", SECRET);
        int at = random.nextInt(frame.limit());
        switch (random.nextInt(3)) {
          case 0 -> frame.put(at, (byte) (frame.get(at) + 1 + random.nextInt(255)));
          case 1 -> frame.limit(random.nextInt(frame.limit() - 4));
          default -> frame.putInt(4 * random.nextInt(2), 1 << (17 + random.nextInt(15)));
        }
        byte[] noise = new byte[4_096];
        random.nextBytes(noise);
        peer.send(ByteBuffer.allocate(8_192).put(frame).put(noise).flip());

        assertThat(peer.awaitClose()).allMatch(reply -> reply.type() == FrameType.REFUSED);
      }
    }
  }

  @Test
  void dawdlersAreDroppedAndLockNobodyOut() throws IOException {
    for (int i = 0; i < 3 * MAX_STRANGERS; i++) {
      RawPeer dawdler = connect();
      dawdler.send(dawdler.hello("app").limit(i));
    }

    connect().logIn("app", SECRET);

    assertThat(usage(Usage.Of.ACCEPTED_CONNECTIONS)).isLessThanOrEqualTo(MAX_STRANGERS + 1);
    for (RawPeer dawdler : peers.subList(0, 3 * MAX_STRANGERS)) {
      assertThat(dawdler.awaitClose()).isEmpty();
    }
  }

  @Test
  void aPeerThatAsksAndNeverReadsHoldsLittleAndIsThenDropped() throws IOException {
    RawPeer peer = connect().logIn("app", SECRET);
    long lease = lease(peer, blocks.inFile(folder, 0, 2 * MIB));
    for (int i = 0; i < 60; i++) {
      peer.send(new Read(i, lease, 0, 2 * MIB).encode());
    }
    await().until(() -> usage(Usage.Of.OPEN_FILES) == 4);

    try {
      for (int i = 0; i < 100; i++) {
        peer.send(new Read(i, lease, 0, 2 * MIB).encode());
        assertThat(usage(Usage.Of.OPEN_FILES)).isLessThanOrEqualTo(4);
      }
    } catch (SocketException dropped) {
      assertThat(dropped).hasNoCause();
    }

    await()
        .until(
            () ->
                usage(Usage.Of.ACCEPTED_CONNECTIONS) == 0
                    && Engines.isAtRest(server.status().usage));
  }

  @Test
  void anEndedApplicationLosesItsConnectionsAndLeases() throws IOException {
    RawPeer ended = connect().logIn("other", OTHER_SECRET);
    lease(ended, inMemory(0, 1_000));
    lease(connect().logIn("app", SECRET), inMemory(0, 1_000));

    server.forget("other");

    assertThat(ended.awaitClose()).isEmpty();
    assertThat(usage(Usage.Of.LEASES)).isOne();
  }

  @Test
  void anApplicationThatEndsInMidHandshakeIsHungUpOn() throws IOException {
    RawPeer late = connect();
    ByteBuffer proof = late.prove("other", OTHER_SECRET);

    secrets.remove("other");
    server.forget("other");
    late.send(proof);

    assertThat(late.awaitClose()).allMatch(frame -> frame.type() == FrameType.WELCOME);
  }

  @Test
  void aLeaseWhoseGrantMayBeLostEndsThoughItsHolderStaysConnected() throws IOException {
    RawPeer staying = connect().logIn("app", SECRET);
    RawPeer dropped = connect().logIn("app", SECRET);
    long unread = lease(staying, inMemory(0, 1_000));
    long begun = lease(dropped, inMemory(1, 1_000));
    readFirstByte(staying, begun);
    lease(dropped, inMemory(2, 1_000));

    dropped.close();

    await().until(() -> usage(Usage.Of.LEASES) == 2);
    readFirstByte(staying, unread);
    readFirstByte(staying, begun);
    server.forget("app");
  }

  @Test
  void aLeaseThatWaitsBehindItsHoldersOtherWorkOutlivesItsConnection() throws IOException {
    RawPeer staying = connect().logIn("app", SECRET);
    RawPeer dropped = connect().logIn("app", SECRET);
    long first = lease(staying, inMemory(0, 1_000));
    long queued = lease(dropped, inMemory(1, 1_000));
    RawPeer ended = connect().logIn("other", OTHER_SECRET);
    lease(ended, inMemory(2, 1_000));

    dropped.close();
    ended.close();

    // The other application's lease is younger, so its end shows that the grace has passed.
    await()
        .untilAsserted(
            () -> {
              readFirstByte(staying, first);
              assertThat(usage(Usage.Of.LEASES)).isEqualTo(2);
            });
    readFirstByte(staying, queued);
    server.forget("app");
  }

  private RawPeer connect() throws IOException {
    RawPeer peer = new RawPeer(server.advertisement());
    peers.add(peer);
    return peer;
  }

  private long usage(Usage.Of quantity) {
    return server.status().usage.get(quantity);
  }

  private static void readFirstByte(RawPeer peer, long lease) throws IOException {
    peer.send(new Read(2, lease, 0, 1).encode());
    assertThat(peer.expect(FrameType.DATA)).isEqualTo(1);
  }

  private static long lease(RawPeer peer, String id) throws IOException {
    peer.send(new Open(1, 0, List.of(id)).encode());
    return ((Opened) peer.expect(FrameType.OPENED)).leaseId;
  }
}
