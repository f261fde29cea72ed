package io.multirail.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.sim.SimCluster.Cable;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One fetcher against 1,000 peers with 4 rails each. */
class ScaleSimulationTest {
  private static final int PEERS = 1_000;
  private static final int MAX_CONNECTIONS = 1_024;
  private static final long MAX_MEMORY = 32 << 20;

  @TempDir Path folder;
  private int peakConnections;

  @Test
  void itStaysWithinItsLimitsAndTenTimesTheDataTakesNoMoreMemory() {
    SimCluster cluster = cluster();
    fetchFromAll(cluster, 140_000);
    long directAfterOne = cluster.pages.directBytes();
    long heapAfterOne = liveHeapBytes();

    for (int round = 0; round < 10; round++) {
      fetchFromAll(cluster, 140_000);
    }

    assertThat(cluster.pages.directBytes())
        .isEqualTo(directAfterOne)
        .isLessThanOrEqualTo(MAX_MEMORY);
    assertThat(liveHeapBytes()).isLessThan(heapAfterOne + (4 << 20));
    assertThat(peakConnections).isBetween(PEERS, MAX_CONNECTIONS);
    for (int rail = 0; rail < 4; rail++) {
      assertThat(cluster.load(rail).fetchedBytes).isGreaterThan(11L * PEERS * 140_000 / 8);
      assertThat(cluster.load(rail).failovers).isZero();
    }
    cluster.assertNothingLeaks();
  }

  @Test
  void smallFetchesNeedOneConnectionPerKnownPeer() {
    SimCluster cluster = cluster();
    fetchFromAll(cluster, 1_000);
    cluster.clock.run(Duration.ofSeconds(61));
    assertThat(cluster.fetcher.connectionCount()).isZero();

    fetchFromAll(cluster, 1_000);

    assertThat(cluster.fetcher.connectionCount()).isEqualTo(PEERS);
  }

  private SimCluster cluster() {
    List<Cable> cables = Collections.nCopies(4, Cable.of(10_000));
    return new SimCluster(new Random(1), Map.of(), cables, PEERS, MAX_MEMORY, folder);
  }

  /** Asks every peer at once, and holds all blocks until the last has come. */
  private void fetchFromAll(SimCluster cluster, int bytes) {
    Results results = new Results();
    String id = TestBlocks.inMemory(0, bytes);
    var task = cluster.fetcher.newSession();
    cluster.nodes.forEach(node -> task.fetch(node.address, List.of(id), results));
    boolean ended =
        cluster.clock.runUntil(
            () -> {
              peakConnections = Math.max(peakConnections, cluster.fetcher.connectionCount());
              return results.pending() == PEERS;
            },
            SimCluster.PEER_TIMEOUT);
    assertThat(ended).isTrue();
    assertThat(cluster.pages.reservedBytes()).isLessThanOrEqualTo(MAX_MEMORY);
    results.expectAll(Collections.nCopies(PEERS, id));
  }

  private static long liveHeapBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
