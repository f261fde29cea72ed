package io.multirail.lab.guest;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.TestBlocks.inMemory;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Settings;
import io.multirail.contract.Engines;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.lab.Command;
import io.multirail.lab.Running;
import io.multirail.lab.guest.StreamCases.Reader;
import io.multirail.rail.RailState;
import io.multirail.rdma.RdmaTransportProvider;
import io.multirail.security.Security;
import io.multirail.transport.Connection;
import io.multirail.transport.Message;
import io.multirail.transport.PinAccount;
import io.multirail.transport.Transport;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Many queue pairs, and a fabric that pauses. */
@Timeout(600)
class CrowdCases {
  private static final int CONNECTIONS = 256;
  private static final int BYTES_EACH = 40_000;

  @RegisterExtension final Engines engines = new Engines();

  @ParameterizedTest
  @CsvSource({"ROCE_1A, ROCE_1B", "IWARP_3A, IWARP_3B"})
  void manyConnectionsCarryCheckedBytesAtOnce(End near, End far) throws Exception {
    try (Transport server = transport();
        Transport client = transport()) {
      int port =
          server.listen(
              far.rail(),
              0,
              connection -> new Reader(seed -> connection.send(Message.of(noise(seed.get())))));
      Map<Connection, Reader> readers = new LinkedHashMap<>();
      List<ByteBuffer> received = new ArrayList<>();
      for (int i = 0; i < CONNECTIONS; i++) {
        received.add(ByteBuffer.allocate(BYTES_EACH));
        Reader reader = new Reader(received.get(i)::put);
        readers.put(open(client, near, new InetSocketAddress(far.address(), port), reader), reader);
      }
      long before = near.receivedBytes();

      int seed = 0;
      for (Connection connection : readers.keySet()) {
        connection.expect(BYTES_EACH);
        connection.send(Message.of(ByteBuffer.wrap(new byte[] {(byte) seed++})));
      }

      readers.values().forEach(reader -> reader.awaitBytes(BYTES_EACH));
      for (int i = 0; i < CONNECTIONS; i++) {
        assertThat(received.get(i).flip()).isEqualTo(noise((byte) i));
      }
      assertThat(near.receivedBytes() - before).isGreaterThan((long) CONNECTIONS * BYTES_EACH);
    }
    await().until(() -> StreamCases.pinnedBytes() == 0);
  }

  @Test
  void aPauseOfTwoSecondsInAllTrafficEndsNoConnection() throws IOException {
    Map<String, String> settings = Map.of("kinds", "roce");
    Advertisement server =
        engines
            .start(WiringCases.engine("rxe1b,rxe2b", settings).source(new TestBlocks()))
            .advertisement();
    Engine fetcher = engines.start(WiringCases.engine("rxe1a,rxe2a", settings));
    List<String> block = List.of(inMemory(0, 2 << 20));
    assertThat(fetcher.probe(server).join()).allMatch(path -> path.state == RailState.USED);
    fetch(fetcher, server, block).expectAll(block);
    List<String> before = queuePairs();

    try (Running pause =
        Command.of(
                "bash",
                "-c",
                "printf '%s\\n' \"$1\" \"$2\" | ip -b -; sleep 2; printf '%s\\n' \"$3\" \"$4\" | ip -b -",
                "bash",
                End.ROCE_1B.cutCommand(true),
                End.ROCE_2B.cutCommand(true),
                End.ROCE_1B.cutCommand(false),
                End.ROCE_2B.cutCommand(false))
            .start()) {
      long longestNanos = 0;
      while (pause.handle().isAlive()) {
        long start = System.nanoTime();
        fetch(fetcher, server, block).expectAll(block);
        longestNanos = Math.max(longestNanos, System.nanoTime() - start);
      }
      pause.await(End.PATIENCE).checked();
      assertThat(Duration.ofNanos(longestNanos))
          .as("the fetch that the pause held up")
          .isGreaterThan(Duration.ofSeconds(2));
    }
    fetch(fetcher, server, block).expectAll(block);

    assertThat(before).hasSizeGreaterThanOrEqualTo(4).isSubsetOf(queuePairs());
    assertThat(fetcher.status().rails).allMatch(rail -> rail.failovers == 0);
  }

  /** Each connected one, by its port and number. */
  private static List<String> queuePairs() {
    return End.run("rdma resource show qp")
        .lines()
        .filter(line -> line.contains("type RC state RTS"))
        .map(line -> line.substring(0, line.indexOf(" type")))
        .toList();
  }

  private static Connection open(
      Transport client, End near, InetSocketAddress address, Reader reader) throws Exception {
    Connection connection = client.connect(near.rail(), address, reader);
    reader.opened.get();
    return connection;
  }

  private static ByteBuffer noise(byte seed) {
    byte[] bytes = new byte[BYTES_EACH];
    new SplittableRandom(seed).nextBytes(bytes);
    return ByteBuffer.wrap(bytes);
  }

  private static Transport transport() throws IOException {
    return new RdmaTransportProvider()
        .create(Settings.of(Map.of()), Security.open("app"), PinAccount.UNLIMITED);
  }
}
