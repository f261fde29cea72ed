package io.multirail.sim;

import static io.multirail.contract.TestBlocks.inMemory;
import static io.multirail.sim.SimClock.MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.contract.Results;
import io.multirail.sim.SimCluster.Cable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Rails that are capped, drained and brought back, in simulated time. */
class ChangeSimulationTest {
  private static final long IN_FLIGHT_BYTES = 4 << 20;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "fetcher, 1, 30000000",
    "server, 1, 30000000",
    "both, 1, 30000000",
    "fetcher, 40, 50000"
  })
  void aCappedRailCarriesItsCapAndTheOtherStaysFull(String end, int peers, int blockBytes) {
    SimCluster cluster = cluster(new Random(1), 2, peers);
    if (!end.equals("server")) {
      cluster.use(Map.of(0, 0, 1, 20));
    }
    if (!end.equals("fetcher")) {
      cluster.nodes.get(0).cap(1, 20);
    }
    long start = cluster.clock.nowNanos();

    fetchFromAll(cluster, 90_000_000 / peers / blockBytes, blockBytes);

    double micros = (double) (cluster.clock.nowNanos() - start) / 1e3;
    assertThat(8.0 * cluster.load(1).fetchedBytes / micros).isBetween(18.0, 22.0);
    assertThat(8.0 * cluster.load(0).fetchedBytes / micros).isGreaterThan(95.0);
    assertThat(cluster.load(1).failovers).isZero();
  }

  @ParameterizedTest
  @CsvSource({"fetcher", "server"})
  void aTinyCapOnTheOnlyRailIsNoFault(String end) {
    SimCluster cluster = cluster(new Random(1), 1, 1);
    if (end.equals("server")) {
      cluster.nodes.get(0).cap(0, 1);
    } else {
      cluster.use(Map.of(0, 1));
    }

    assertThat(cluster.secondsToFetch(List.of(inMemory(0, 5_000_000)))).isBetween(36.0, 44.0);

    assertThat(cluster.load(0).failovers).isZero();
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("simulation.seeds", 30));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noChangeAtEitherEndLosesABlockOrBlamesARail(int seed) {
    Random random = new Random(seed);
    int peers = 1 + random.nextInt(8);
    SimCluster cluster = cluster(random, 3, peers);
    cluster.nodes.forEach(node -> node.use(List.of(0, 1, 2)));
    // Any two of three rails have one in common with any other two.
    for (int change = 0; change < 20; change++) {
      List<Integer> kept = new ArrayList<>(List.of(0, 1, 2));
      kept.remove(Integer.valueOf(random.nextInt(4)));
      Map<Integer, Integer> rates = new HashMap<>();
      kept.forEach(rail -> rates.put(rail, random.nextInt(3) * 30));
      SimCluster.Node node = cluster.nodes.get(random.nextInt(peers));
      cluster.clock.after(
          random.nextInt(400) * MILLIS,
          random.nextBoolean() ? () -> cluster.use(rates) : () -> node.use(kept));
    }

    fetchFromAll(cluster, 4, 2_000_000 / peers);

    assertThat(cluster.loads().values()).allMatch(load -> load.failovers == 0);
    cluster.assertNothingLeaks();
  }

  /** Visits the peers in turn, and like a reduce task keeps only so much in flight. */
  private static void fetchFromAll(SimCluster cluster, int blocks, int blockBytes) {
    Results results = new Results();
    List<String> all = new ArrayList<>();
    for (int i = 0; i < blocks; i++) {
      for (SimCluster.Node node : cluster.nodes) {
        cluster.clock.runUntil(
            () -> (long) (all.size() - results.pending()) * blockBytes < IN_FLIGHT_BYTES,
            SimCluster.PEER_TIMEOUT);
        String id = inMemory(all.size(), blockBytes);
        all.add(id);
        cluster.fetcher.newSession().fetch(node.address, List.of(id), results);
      }
    }
    assertThat(
            cluster.clock.runUntil(() -> results.pending() == all.size(), SimCluster.PEER_TIMEOUT))
        .isTrue();
    results.expectAll(all);
  }

  private SimCluster cluster(Random random, int rails, int peers) {
    return new SimCluster(
        random,
        Map.of(),
        Collections.nCopies(rails, new Cable(100, 100, 100)),
        peers,
        256 << 20,
        folder);
  }
}
