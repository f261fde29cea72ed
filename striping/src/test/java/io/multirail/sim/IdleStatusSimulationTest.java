package io.multirail.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a fetcher knows of its rails while it has nothing to fetch, in simulated time. */
class IdleStatusSimulationTest {
  private static final long MINUTE = 60 * SimClock.SECONDS;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 40})
  void aCutAndItsMendingShowAfterHoursWithoutAFetch(int peers) {
    SimCluster cluster = idleAfterAFetch(peers);
    cluster.clock.run(Duration.ofHours(2));
    assertThat(cluster.load(1).inTrouble).isFalse();

    cluster.cut(1, 30 * MINUTE);
    cluster.clock.run(Duration.ofSeconds(30));
    assertThat(cluster.load(1).workingPaths).isZero();
    cluster.clock.run(Duration.ofMinutes(29));
    assertThat(cluster.load(1).inTrouble).isTrue();
    assertThat(cluster.load(0).inTrouble).isFalse();

    cluster.clock.run(Duration.ofMinutes(2));
    assertThat(cluster.load(1).workingPaths).isPositive();
    assertThat(cluster.load(1).inTrouble).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 40})
  void aCheckHangsUpOnceItsPathsHaveAnswered(int peers) {
    SimCluster cluster = idleAfterAFetch(peers);
    cluster.clock.run(Duration.ofMinutes(2));

    for (int i = 0; i < 30; i++) {
      int dials = cluster.dials;
      assertThat(cluster.clock.runUntil(() -> cluster.dials > dials, Duration.ofSeconds(11)))
          .isTrue();
      cluster.clock.run(Duration.ofSeconds(1));
      assertThat(cluster.fetcher.connectionCount()).isZero();
    }
  }

  @Test
  void aPeerThatLeavesWithItsHostIsBlamedOnNoRailAndIsForgotten() {
    SimCluster cluster = idleAfterAFetch(1);

    cluster.cut(0, 600 * MINUTE);
    cluster.cut(1, 600 * MINUTE);

    for (int i = 0; i < 100; i++) {
      cluster.clock.run(Duration.ofSeconds(7));
      assertThat(List.of(cluster.load(0), cluster.load(1)))
          .allMatch(load -> !load.inTrouble && load.failovers == 0);
    }
    int dials = cluster.dials;
    cluster.clock.run(Duration.ofMinutes(10));
    assertThat(cluster.dials).isEqualTo(dials);
  }

  @Test
  void aRailsMeasuredSpeedIsItsWiresWhateverItStates() {
    SimCluster cluster = idleAfterAFetch(1);

    cluster.clock.run(Duration.ofMinutes(1));

    assertThat(cluster.load(0).measuredMbps).isBetween(18.0, 21.0);
    assertThat(cluster.load(1).measuredMbps).isBetween(4.5, 5.5);
  }

  private SimCluster idleAfterAFetch(int peers) {
    SimCluster cluster =
        new SimCluster(
            new Random(1),
            Map.of(),
            List.of(SimCluster.Cable.of(20), SimCluster.Cable.of(5)),
            peers,
            64 << 20,
            folder);
    List<String> ids = List.of(TestBlocks.inMemory(0, 10_000_000 / peers));
    for (SimCluster.Node node : cluster.nodes) {
      Results results = new Results();
      cluster.fetcher.newSession().fetch(node.address, ids, results);
      assertThat(cluster.clock.runUntil(() -> results.pending() == 1, SimCluster.PEER_TIMEOUT))
          .isTrue();
      results.expectAll(ids);
    }
    cluster.process.every(10 * SimClock.SECONDS, cluster.fetcher::checkSomePeers);
    return cluster;
  }
}
