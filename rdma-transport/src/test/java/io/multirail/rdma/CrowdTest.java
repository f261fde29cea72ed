package io.multirail.rdma;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.TestBlocks.inMemory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.multirail.config.Settings;
import io.multirail.contract.Engines;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.engine.Platforms;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailState;
import io.multirail.security.Security;
import io.multirail.status.Usage;
import io.multirail.transport.PinAccount;
import io.multirail.transport.Transport;
import io.multirail.transport.TransportProvider;
import io.multirail.wire.Advertisement;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real engines on the fake binding, among more peers than a card or a budget takes at once. */
@Timeout(180)
class CrowdTest {
  private static final int MIB = 1 << 20;

  /** Half of Spark's least memory overhead, which is what an executor gives its engine. */
  private static final long CONTAINERS_BYTES = 192L * MIB;

  private static final Duration PER_QUEUE_PAIR = Duration.ofMillis(3);

  @RegisterExtension final Engines engines = new Engines();
  private final FakeFabric fabric = new FakeFabric();
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final PrintStream console = System.err;
  private final Map<String, String> settings = new HashMap<>(Map.of("fallback", "false"));
  private RailKind kind = RailKind.ROCE;
  private int hosts;

  @BeforeEach
  void captureLog() {
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void restoreLog() {
    System.setErr(console);
  }

  /**
   * Each of 40 engines stands for 50 peers. They all dial one executor, and then it dials them all.
   */
  @Test
  void twoThousandPeersDialAtOnce() throws IOException {
    fabric.onSlowCall =
        call -> pause(call.equals("createQueuePair") ? PER_QUEUE_PAIR : Duration.ZERO);
    Engine hub = start(fabric.host, 2);
    List<Engine> others = startMany(40, 2);
    List<Map.Entry<Engine, Advertisement>> inward = new ArrayList<>();
    List<Map.Entry<Engine, Advertisement>> outward = new ArrayList<>();
    for (int alias = 0; alias < 50; alias++) {
      for (Engine other : others) {
        inward.add(Map.entry(other, aliasOf(hub, alias)));
        outward.add(Map.entry(hub, aliasOf(other, alias)));
      }
    }
    List<String> ids = List.of(inMemory(0, 16 << 10));

    fetchAtOnce(inward, ids);
    fetchAtOnce(outward, ids);

    // While the JIT is cold, replies are late enough for some peers to try their other rail.
    await()
        .until(
            () -> {
              int dials = fabric.dials.get();
              for (int at = 0; at < 2000; at += 200) {
                fetchAtOnce(inward.subList(at, at + 200), ids);
                fetchAtOnce(outward.subList(at, at + 200), ids);
              }
              return fabric.dials.get() == dials;
            });

    System.out.println(
        fabric.dials + " dials; " + (fabric.host.mostPinnedBytes.get() >> 20) + " MiB pinned");
    assertThat(fabric.disconnects).as("connections that were given up").hasValue(0);
    assertThat(fabric.droppedRequests).hasValue(0);
    assertThat(hub.status().usage.get(Usage.Of.ACCEPTED_CONNECTIONS)).isGreaterThanOrEqualTo(2000);
    assertThat(hub.status().rails)
        .hasSize(2)
        .allMatch(rail -> rail.fetchedBytes > 8 * MIB && rail.servedBytes > 8 * MIB);
    assertThat(fabric.host.mostPinnedBytes.get() + hub.status().usage.get(Usage.Of.ALLOCATED_BYTES))
        .isLessThan(CONTAINERS_BYTES);
    assertThat(hub.status().usage.get(Usage.Of.PINNED_BYTES))
        .isCloseTo(fabric.host.pinnedBytes.get(), withinPercentage(5));
    assertNoPathFailed(hub, others);
  }

  /** The second card pins four times what we reckon, so that the kernel refuses queue pairs. */
  @ParameterizedTest
  @ValueSource(ints = {12, 52})
  void eightMibOfMemlockServeSixtyFourBusyPeers(int queuePairKib) throws IOException {
    fabric.host.memlockBytes = 8 * MIB;
    fabric.host.queuePairBytes = queuePairKib << 10;
    Engine hub = start(fabric.host, 1);
    List<Engine> others = startMany(64, 1);
    List<String> ids = List.of(inMemory(0, 600_000), inMemory(1, 5000));

    for (int round = 0; round < 3; round++) {
      fetchAtOnce(
          others.stream().map(other -> Map.entry(other, hub.advertisement())).toList(), ids);
    }
    fetchAtOnce(others.stream().map(other -> Map.entry(hub, other.advertisement())).toList(), ids);

    assertThat(hub.status().rails.get(0).servedBytes).isGreaterThanOrEqualTo(3 * 64 * 605_000L);
    assertThat(log.toString(UTF_8)).contains("peers take turns", "memlock");
    assertNoPathFailed(hub, others);
  }

  /** The kernel has one limit for both directions. It may refuse a queue pair, or its buffers. */
  @ParameterizedTest
  @ValueSource(ints = {0, 48})
  void acceptedConnectionsMakeRoomForTheFirstDial(int spareKib) throws IOException {
    fabric.host.memlockBytes = 8 * MIB;
    fabric.host.queuePairBytes = 52 << 10;
    Engine hub = start(fabric.host, 1);
    List<Engine> others = startMany(16, 1);
    List<String> ids = List.of(inMemory(0, 5000));
    fetchAtOnce(others.stream().map(other -> Map.entry(other, hub.advertisement())).toList(), ids);
    fabric.host.memlockBytes = fabric.host.pinnedBytes.get() + (spareKib << 10);

    fetchAtOnce(List.of(Map.entry(hub, others.get(0).advertisement())), ids);

    assertThat(hub.status().usage.get(Usage.Of.ACCEPTED_CONNECTIONS)).isLessThan(16);
    assertNoPathFailed(hub, others);
  }

  @Test
  void aSlowSubnetManagerIsNotSilence() throws IOException {
    kind = RailKind.IB;
    settings.put("stallTimeout", "500ms");
    fabric.onSlowCall = call -> pause(Duration.ofSeconds(call.equals("resolveRoute") ? 3 : 0));
    Engine server = start(fabric.host, 1);
    Engine fetcher = start(fabric.new Host(), 1);

    fetchAtOnce(List.of(Map.entry(fetcher, server.advertisement())), List.of(inMemory(0, MIB)));

    assertThat(fabric.routeQueries).hasValue(1);
    assertNoPathFailed(server, List.of(fetcher));
  }

  private void assertNoPathFailed(Engine hub, List<Engine> others) {
    assertThat(log.toString(UTF_8).lines())
        .noneMatch(line -> line.contains("PathLog") || line.contains("ERROR"));
    assertThat(
            Stream.concat(Stream.of(hub), others.stream())
                .flatMap(each -> each.status().rails.stream()))
        .allMatch(rail -> rail.failovers == 0 && rail.state == RailState.USED);
  }

  private static void fetchAtOnce(
      List<Map.Entry<Engine, Advertisement>> fetches, List<String> ids) {
    List<Results> unread =
        fetches.stream().map(each -> Engines.fetch(each.getKey(), each.getValue(), ids)).toList();
    unread.forEach(results -> results.expectAll(ids));
  }

  private List<Engine> startMany(int count, int rails) throws IOException {
    List<Engine> started = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      started.add(start(fabric.new Host(), rails));
    }
    return started;
  }

  private Engine start(FakeFabric.Host host, int rails) throws IOException {
    int number = ++hosts;
    TransportProvider provider =
        new TransportProvider() {
          @Override
          public boolean drives(RailKind any) {
            return true;
          }

          @Override
          public Transport create(Settings atStart, Security security, PinAccount pins)
              throws IOException {
            return RdmaTransportProvider.create(host, host.memlockBytes, 4096, atStart, pins);
          }
        };
    return engines.start(
        Engine.builder(Settings.of(settings), Security.open("app"))
            .platform(Platforms.with(provider))
            .directMemory(CONTAINERS_BYTES)
            .source(new TestBlocks())
            .rails(
                IntStream.range(0, rails)
                    .mapToObj(
                        n -> rail("card" + n, Cidr.parse("127.1." + n + "." + number + "/24")))
                    .toList()));
  }

  private Rail rail(String name, Cidr address) {
    return Rail.builder(name, kind, address)
        .bandwidth(200_000, BandwidthSource.STATED)
        .links(4)
        .build();
  }

  /** The handshake checks the process id, so only the rails' names can tell the peers apart. */
  private Advertisement aliasOf(Engine engine, int alias) {
    Advertisement real = engine.advertisement();
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    real.rails()
        .forEach(
            each ->
                ports.put(
                    rail(each.name + "-" + alias, each.subnet), real.addressOf(each).getPort()));
    return new Advertisement(real.processId, "peer " + alias, ports);
  }

  private static void pause(Duration time) throws IOException {
    try {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }
}
