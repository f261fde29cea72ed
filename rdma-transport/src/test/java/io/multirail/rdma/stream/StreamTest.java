package io.multirail.rdma.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.rdma.stream.SimulatedHost.End;
import io.multirail.transport.Message;
import io.multirail.transport.SendBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamTest {
  private static final int MIB = 1 << 20;

  private final Random random = new Random(7);

  @Test
  void everyByteArrivesAndEverythingFallsIdleInAnyOrderOfEvents() {
    for (int seed = 0; seed < 100; seed++) {
      try {
        simulate(new Random(seed));
      } catch (IOException | RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
  }

  @Test
  void theFirstReceivesGoBackAtOnce() throws IOException {
    End near = connect();

    settle(near);

    assertThat(List.of(near, near.peer)).noneMatch(end -> end.holdsFirstSlab);
  }

  @Test
  void theListenerWaitsForTheConnector() throws IOException {
    End near = connect();
    near.peer.send(10, random);
    settle(List.of(near.peer));
    assertThat(near.peer.sendCount).isZero();

    settle(near);
    assertArrived(near.peer);
  }

  @Test
  void aListenerPostsOnlyOneLargeReceiveUnasked() throws IOException {
    End near = connect();
    near.send(MIB, random);
    settle(near);
    assertThat(near.peer.mostLargeReceives).isOne();

    near.peer.sendCount = 0;
    fetch(near, MIB);
    assertThat(near.peer.largestSendBytes).isEqualTo(64 << 10);
    assertThat(near.peer.sendCount).isLessThan(16 + 2 * Stream.SMALL_RECEIVES);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theEndsAgreeOnTheSmallerBuffer(boolean fetcherIsSmaller) throws IOException {
    SimulatedHost small = new SimulatedHost(64 * MIB, 16 << 10);
    SimulatedHost large = new SimulatedHost(64 * MIB, MIB);
    End near = fetcherIsSmaller ? small.connectTo(large) : large.connectTo(small);
    fetch(near, MIB);
    assertThat(near.peer.largestSendBytes).isEqualTo(16 << 10);
  }

  @Test
  void aLateReplyFindsLargeBuffersAgainAfterTheyWereRecalled() throws IOException {
    End near = connect();
    request(near, MIB);
    settle(near);
    assertThat(near.stream.needsTicks()).isTrue();
    fallQuiet(List.of(near, near.peer));
    assertThat(near.postedReceives).hasSize(Stream.SMALL_RECEIVES).noneMatch(Buffers::isLarge);

    near.peer.send(MIB, random);
    settle(near);
    assertArrived(near.peer);
    assertThat(near.peer.largestSendBytes).isEqualTo(64 << 10);
  }

  @Test
  void withASurplusNoByteOfALargeReplyIsCopiedAtEitherEnd() throws IOException {
    SimulatedHost server = new SimulatedHost(64 * MIB, 64 * MIB, MIB);
    End near = new SimulatedHost(64 * MIB, 64 * MIB, MIB).connectTo(server);
    long total = 0;

    for (int bytes : List.of(Stream.BULK_BYTES + 1, 65_520, 65_521, MIB, 2 * MIB)) {
      request(near, bytes);
      settle(near);
      SendBuffer reply = server.sendMemory.take(bytes).get(0);
      near.peer.stream.send(new Message(List.of(Message.BufferPart.of(reply)), reply::release));
      near.peer.schedule();
      settle(near);
      total += bytes;
    }

    assertThat(near.peer.gatheredBytes).isEqualTo(total);
    assertThat(near.received.keptBytes).isEqualTo(total);
  }

  @Test
  void readersThatKeepTheWholeSurplusCostCopiesAndNoBuffers() throws IOException {
    End near = new SimulatedHost(64 * MIB, MIB, MIB).connectTo(new SimulatedHost(64 * MIB, MIB));
    request(near, 8 * MIB);
    near.peer.send(8 * MIB, random);

    settle(near);

    assertThat(near.received.keptBytes).isBetween(1L, 8L * MIB - 1);
    assertThat(near.peer.sendCount).isLessThan(160);
    assertArrived(near.peer);
  }

  @Test
  void pausedPeersDoNotStarveTheOthers() throws IOException {
    SimulatedHost host = new SimulatedHost(6 * MIB, MIB);
    for (int paused = 1; paused <= 40; paused++) {
      End stuck = host.connectTo(new SimulatedHost(6 * MIB, MIB));
      request(stuck, 100 * MIB);
      settle(List.of(stuck));

      End live = host.connectTo(new SimulatedHost(6 * MIB, MIB));
      fetch(live, 100_000);
      if (paused <= 5) {
        assertThat(live.peer.largestSendBytes).isEqualTo(32 << 10);
      }
      live.stream.freeBuffers();
    }
  }

  @Test
  void sendsFileRangesAndFailsOnATruncatedFile(@TempDir Path folder) throws IOException {
    byte[] content = new byte[200_000];
    random.nextBytes(content);
    try (FileChannel file = FileChannel.open(Files.write(folder.resolve("data"), content))) {
      End near = connect();
      near.stream.send(new Message(List.of(new Message.FilePart(file, 3, 150_000)), () -> {}));
      settle(near);
      assertThat(near.peer.received.bytes.toByteArray())
          .isEqualTo(Arrays.copyOfRange(content, 3, 150_003));

      End other = connect();
      other.stream.send(new Message(List.of(new Message.FilePart(file, 199_999, 2)), () -> {}));
      assertThatThrownBy(() -> settle(other)).isInstanceOf(EOFException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0100", // too short
        "02000010000000000000000000000000", // another version
        "01003b10000000000000000000000000", // more receives than a queue holds
        "01000110000000000000000000000002", // a large receive that was not granted
        "01000003000000000000000000000000", // buffers too small
        "0100001f000000000000000000000000", // or too large
        "01000010ffffffff0000000000000000" // a negative backlog
      })
  void refusesAnImpossibleHeader(String hex) throws IOException {
    End near = connect();
    byte[] message = HexFormat.of().parseHex(hex);
    ByteBuffer receive = near.postedReceives.remove().bytes;
    receive.put(0, message);
    assertThatThrownBy(() -> near.stream.onReceived(message.length, near.received))
        .isInstanceOf(ProtocolException.class);
  }

  private static void simulate(Random random) throws IOException {
    List<SimulatedHost> hosts = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      hosts.add(
          new SimulatedHost(
              (256L << 10) << random.nextInt(9),
              random.nextInt(3) * 3L * MIB,
              4096 << random.nextInt(6)));
      if (random.nextInt(5) == 0) {
        hosts.get(i).fabric.host.memlockBytes = random.nextInt(200_000);
      }
    }
    List<End> ends = new ArrayList<>();
    for (int i = random.nextInt(4); i >= 0; i--) {
      End near = hosts.get(i % 2).connectTo(hosts.get(1 - i % 2));
      ends.addAll(List.of(near, near.peer));
    }
    for (int i = 0; i < 4000; i++) {
      End end = ends.get(random.nextInt(ends.size()));
      int bytes = 1 + random.nextInt(1 << random.nextInt(19));
      switch (random.nextInt(150)) {
        case 0 -> end.send(bytes, random);
        case 1 -> end.stream.expect(bytes * 16L);
        case 2, 3 -> end.tick();
        case 4 -> {
          end.peer.stream.expect(bytes);
          end.send(bytes, random);
        }
        default -> end.step(random.nextInt(4));
      }
    }
    settle(ends);
    ends.forEach(StreamTest::assertArrived);
    fallQuiet(ends);
    hosts.forEach(host -> assertThat(host.closeAndCountPinnedBytes()).isZero());
  }

  private static End connect() throws IOException {
    return new SimulatedHost(64 * MIB, MIB).connectTo(new SimulatedHost(64 * MIB, MIB));
  }

  private void request(End near, int bytes) {
    near.stream.expect(bytes);
    near.send(20, random);
  }

  private void fetch(End near, int bytes) throws IOException {
    request(near, bytes);
    settle(near);
    near.peer.send(bytes, random);
    settle(near);
    assertArrived(near.peer);
  }

  private static void fallQuiet(List<End> ends) throws IOException {
    for (int tick = 0; tick < 4; tick++) {
      ends.forEach(End::tick);
      settle(ends);
    }
  }

  private static void settle(End near) throws IOException {
    settle(List.of(near, near.peer));
  }

  private static void settle(List<End> ends) throws IOException {
    boolean moved = true;
    for (int round = 0; moved; round++) {
      assertThat(round).as("rounds without falling idle").isLessThan(100_000);
      moved = false;
      for (int i = 0; i < 4 * ends.size(); i++) {
        moved |= ends.get(i / 4).step(i % 4);
      }
    }
  }

  private static void assertArrived(End from) {
    from.peer.received.readKept();
    byte[] received = from.peer.received.bytes.toByteArray();
    assertThat(Arrays.mismatch(received, from.sent.toByteArray())).isEqualTo(-1);
    assertThat(from.unreleased).isZero();
  }
}
