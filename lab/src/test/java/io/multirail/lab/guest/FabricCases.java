package io.multirail.lab.guest;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.Engines.statusOf;
import static io.multirail.contract.TestBlocks.inMemory;
import static io.multirail.lab.guest.End.ROCE_1A;
import static io.multirail.lab.guest.End.ROCE_1B;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.contract.Engines;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.lab.Command;
import io.multirail.lab.Running;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What real cards and fabrics ask for, as far as software devices can show it. */
@Timeout(300)
class FabricCases {
  private static final int MIB = 1 << 20;

  @RegisterExtension final Engines engines = new Engines();
  private final TestBlocks blocks = new TestBlocks();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"ROCE_1A, ROCE_1B, 0", "IWARP_3A, IWARP_3B, 16k"})
  void largeBlocksLandWhereTheyAreRead(End near, End far, String mapFrom) throws IOException {
    Map<String, String> settings =
        Map.of("rdma.threads", "2", "rdma.links", "2", "rdma.mapFrom", mapFrom);
    Advertisement server = start(far, settings).advertisement();
    Engine fetcher = start(near, settings);
    List<String> block = List.of(blocks.inFile(folder, 0, 4 * MIB));
    long before = near.receivedBytes();

    // A pause of the emulator lets the receives be recalled, and then a few kilobytes are copied.
    await()
        .until(
            () -> {
              long copied = copiedBytes(fetcher);
              fetch(fetcher, server, block).expectAll(block);
              return copiedBytes(fetcher) == copied;
            });

    System.err.println("Copied " + copiedBytes(fetcher) + " of " + (near.receivedBytes() - before));
    assertThat(near.receivedBytes() - before)
        .isGreaterThan(Math.max(4 * MIB, 20 * copiedBytes(fetcher)));
    assertThat(Files.readString(Path.of("/proc/self/maps")).contains(block.get(0)))
        .as("the file is mapped")
        .isEqualTo(!mapFrom.equals("0"));
  }

  @Test
  void aBlockStaysReadableAfterItsDeviceHasClosed() throws Exception {
    String id = inMemory(0, MIB);
    Engine fetcher = start(ROCE_1A, Map.of());
    Results results = fetch(fetcher, start(ROCE_1B, Map.of()).advertisement(), List.of(id));
    await().until(() -> results.pending() == 1);
    assertThat(copiedBytes(fetcher)).isLessThan(MIB / 2);

    fetcher.close();

    results.expectAll(List.of(id));
  }

  @Test
  void dataCarriesTheTypeOfServiceBothWays() throws IOException {
    Map<String, String> settings = Map.of("rdma.tos", "106");
    Advertisement server = start(ROCE_1B, settings).advertisement();
    Engine fetcher = start(ROCE_1A, settings);
    List<String> block = List.of(inMemory(0, MIB));
    // Opcodes below 0x20 are those of reliable connections.
    Command capture =
        Command.of(
            "tcpdump",
            "-Z",
            "root",
            "-lnv",
            "-c",
            300,
            "-i",
            ROCE_1A.cable(),
            "udp port 4791 and udp[8] < 0x20");
    String packets;
    try (Running running = capture.start()) {
      running.awaitLine(line -> line.contains("listening on"), End.PATIENCE);
      await()
          .until(
              () -> {
                fetch(fetcher, server, block).expectAll(block);
                return !running.handle().isAlive();
              });
      packets = running.await(End.PATIENCE).checked();
    }

    assertThat(packets.lines().filter(line -> line.contains("(tos ")))
        .hasSize(300)
        .allMatch(line -> line.contains("tos 0x6a"));
    assertThat(packets).contains("> 10.77.1.1.4791", "> 10.77.1.2.4791");
  }

  @Test
  void onePacketInAHundredLostFailsNoPath() throws IOException {
    Advertisement server = start(ROCE_1B, Map.of()).advertisement();
    Engine fetcher = start(ROCE_1A, Map.of());
    List<String> block = List.of(inMemory(0, MIB));
    fetch(fetcher, server, block).expectAll(block);
    List.of(ROCE_1A, ROCE_1B).forEach(end -> end.lose("1%"));
    try {
      for (int i = 0; i < 8; i++) {
        fetch(fetcher, server, block).expectAll(block);
      }
      assertThat(End.run("tc -s qdisc show dev " + ROCE_1A.cable()))
          .containsPattern("dropped [1-9]");
    } finally {
      List.of(ROCE_1A, ROCE_1B).forEach(End::unshape);
    }

    assertThat(statusOf(fetcher, ROCE_1A.rail()).failovers).isZero();
  }

  private Engine start(End end, Map<String, String> more) throws IOException {
    Map<String, String> settings = new HashMap<>(more);
    settings.put("kinds", "^tcp");
    return engines.start(WiringCases.engine(end.port(), settings).source(blocks));
  }

  private static long copiedBytes(Engine engine) {
    return engine.status().usage.get(Usage.Of.COPIED_BYTES);
  }
}
