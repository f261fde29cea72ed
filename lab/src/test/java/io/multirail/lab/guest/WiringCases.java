package io.multirail.lab.guest;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.Engines.statusOf;
import static io.multirail.contract.TestBlocks.inMemory;
import static io.multirail.lab.guest.End.ROCE_1A;
import static io.multirail.lab.guest.End.ROCE_1B;
import static io.multirail.lab.guest.End.ROCE_2A;
import static io.multirail.lab.guest.End.ROCE_2B;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Settings;
import io.multirail.contract.Engines;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.rail.RailState;
import io.multirail.security.Security;
import io.multirail.serve.Block;
import io.multirail.wire.Advertisement;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Engines that discover the guest's RoCE ports, and cables that are moved or pulled. */
@Timeout(300)
class WiringCases {
  private static final int MIB = 1 << 20;
  private static final List<String> BLOCK = List.of(inMemory(0, 2 * MIB));

  @RegisterExtension final Engines engines = new Engines();
  private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

  static EngineBuilder engine(String include, Map<String, String> more) {
    Map<String, String> settings = new HashMap<>(more);
    settings.put("include", include);
    settings.put("fallback", "false");
    return Engine.builder(Settings.of(settings), Security.withSecret("app", new byte[] {1}));
  }

  @Test
  void pairsForcesAWiringThatTheDefaultWouldNotChoose() throws IOException {
    // Both of the server's ports are now on the fetcher's switch, but only one in its subnet.
    End.run("ip link set cable2b master switch1");
    route("add", ROCE_1A, ROCE_2B, 91);
    route("add", ROCE_2B, ROCE_1A, 92);
    try {
      assertOnlyOneServes(Map.of(), ROCE_1B, ROCE_2B);
      assertOnlyOneServes(Map.of("pairs", "rxe1a:1=rxe2b:1"), ROCE_2B, ROCE_1B);
    } finally {
      End.run("ip link set cable2b master switch2");
      route("del", ROCE_1A, ROCE_2B, 91);
      route("del", ROCE_2B, ROCE_1A, 92);
    }
  }

  @Test
  void aPortWhoseAddressDoesNotResolveCostsOneWarning() throws IOException {
    Advertisement server = roce("rxe1b,rxe2b", Map.of()).advertisement();
    ROCE_2B.setCut(true);
    End.run("ip neighbour flush dev rail2a");
    PrintStream console = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      // Long enough that a busy machine cannot end the probe before the kernel does.
      Engine fetcher = roce("rxe1a,rxe2a", Map.of("stallTimeout", "5s"));
      long packets = ROCE_1A.receivedRocePackets();

      fetch(fetcher, server, BLOCK).expectAll(BLOCK);
      await().until(() -> statusOf(fetcher, ROCE_2A.rail()).state == RailState.FAILED);
      fetch(fetcher, server, BLOCK).expectAll(BLOCK);

      assertThat(ROCE_1A.receivedRocePackets() - packets).isGreaterThan(4 * MIB / End.MTU);
    } finally {
      System.setErr(console);
      console.print(log.toString(UTF_8));
      ROCE_2B.setCut(false);
    }
    assertThat(log.toString(UTF_8).lines().filter(line -> line.contains("WARN")))
        .singleElement()
        .asString()
        .contains("rxe2a:1", "RDMA_CM_EVENT_ADDR_ERROR", "include=rxe1a:1");
  }

  @Test
  void aRailFallsSilentInMidBlockAndReturnsAndThenAllDie() throws IOException {
    Map<String, String> onlyRoce = Map.of("kinds", "roce");
    Engine serving = engines.start(engine("rxe1b,rxe2b", onlyRoce).source(this::gated));
    Advertisement server = serving.advertisement();
    Engine fetcher =
        engines.start(engine("rxe1a,rxe2a", onlyRoce).peerTimeout(Duration.ofSeconds(20)));
    assertThat(fetcher.probe(server).join()).allMatch(path -> path.state == RailState.USED);
    try {
      String survivor = inMemory(1, 6 * MIB);
      cutInMidBlock(fetcher, server, survivor, ROCE_2B).expectAll(List.of(survivor));
      await().until(() -> statusOf(fetcher, ROCE_2A.rail()).failovers > 0);

      ROCE_2B.setCut(false);
      // By the engine's count: the kernel's includes what the dead queue pair still resends.
      long before = statusOf(fetcher, ROCE_2A.rail()).fetchedBytes;
      await()
          .until(
              () -> {
                fetch(fetcher, server, BLOCK).expectAll(BLOCK);
                return statusOf(fetcher, ROCE_2A.rail()).fetchedBytes > before;
              });

      String doomed = inMemory(2, 6 * MIB);
      Results results = cutInMidBlock(fetcher, server, doomed, ROCE_1B, ROCE_2B);
      assertThat(results.expectFailure(doomed).isPeerUnreached()).isTrue();
      assertThat(results.pending()).isZero();
    } finally {
      gate.complete(null);
      List.of(ROCE_1B, ROCE_2B).forEach(end -> end.setCut(false));
    }
    // It would keep the failed fetch's lease until that expired.
    serving.close();
  }

  /** All but the first 2 MiB wait at the gate, so a cut is sure to fall inside the block. */
  private Block gated(String app, String id) {
    return Block.of(
        TestBlocks.lengthOf(id),
        (offset, max) -> {
          if (offset >= 2 * MIB) {
            gate.join();
          }
          return TestBlocks.contentOf(id).view(offset, max);
        });
  }

  private Results cutInMidBlock(Engine fetcher, Advertisement server, String id, End... ends) {
    gate = new CompletableFuture<>();
    long before = ROCE_1A.receivedBytes() + ROCE_2A.receivedBytes();
    Results results = fetch(fetcher, server, List.of(id));
    await().until(() -> ROCE_1A.receivedBytes() + ROCE_2A.receivedBytes() - before > MIB / 4);
    List.of(ends).forEach(end -> end.setCut(true));
    gate.complete(null);
    return results;
  }

  private void assertOnlyOneServes(Map<String, String> settings, End busy, End idle)
      throws IOException {
    Advertisement server = roce("rxe1b,rxe2b", settings).advertisement();
    Engine fetcher = roce("rxe1a", settings);
    long busyBefore = busy.sentBytes();
    long idleBefore = idle.sentBytes();

    fetch(fetcher, server, BLOCK).expectAll(BLOCK);

    assertThat(busy.sentBytes() - busyBefore).isGreaterThan(2 * MIB);
    assertThat(idle.sentBytes() - idleBefore).isLessThan(MIB / 16);
  }

  private Engine roce(String include, Map<String, String> more) throws IOException {
    Map<String, String> settings = new HashMap<>(more);
    settings.put("kinds", "roce");
    return engines.start(engine(include, settings).source(new TestBlocks()));
  }

  /** Sends that traffic over the cables, as {@code lab/rdma-vm} does for the ends of a rail. */
  private static void route(String verb, End from, End to, int table) {
    String nic = from.interfaceName();
    End.run("ip route %s %s dev %s table %d".formatted(verb, to.address(), nic, table));
    End.run(
        "ip rule %s pref 10 iif lo from %s to %s lookup %d"
            .formatted(verb, from.address(), to.address(), table));
    // The connection manager checks in the main table that a request's sender can be reached.
    String subnet = to.address().replaceFirst("\\d+$", "0/24");
    End.run("ip route %s %s dev %s metric %d".formatted(verb, subnet, nic, table));
  }
}
