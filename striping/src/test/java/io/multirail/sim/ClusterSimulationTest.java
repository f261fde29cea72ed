package io.multirail.sim;

import static io.multirail.sim.SimClock.MILLIS;
import static io.multirail.sim.SimClock.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.sim.SimCluster.Cable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Many peers, fast cards and the host's limits, in simulated time. */
class ClusterSimulationTest {
  private static final Cable FAST = new Cable(400_000, 400_000, 100);
  private static final Map<String, String> NO_FALLBACK = Map.of("fallback", "false");

  @TempDir Path folder;

  @Test
  void twoThousandSlowPeersKeepFourFastRailsFull() {
    SimCluster cluster = cluster(NO_FALLBACK, Collections.nCopies(4, FAST), 2_000);
    for (SimCluster.Node node : cluster.nodes) {
      node.diskNanos = MILLIS;
      node.diskJitterNanos = 19 * MILLIS;
    }
    // The latency alone keeps 2 GiB in flight, which takes the tasks of a host with 64 cores.
    ReduceTasks tasks = new ReduceTasks(cluster, 64);
    cluster.clock.run(Duration.ofMillis(60));
    int dialsOnceWarm = cluster.dials;

    List<Double> loads = tasks.loadsOver(Duration.ofMillis(100));

    System.out.println("The rails' loads: " + loads);
    assertThat(loads).allMatch(load -> load >= 0.95);
    assertThat(cluster.dials).isEqualTo(dialsOnceWarm);
    assertThat(tasks.failures).isEmpty();
    assertThat(cluster.landings.spilledBytes()).isZero();
  }

  @Test
  void onePeerThatTakes20MillisecondsFillsAFastRail() {
    SimCluster cluster = cluster(NO_FALLBACK, List.of(FAST), 1);
    cluster.nodes.get(0).diskNanos = 20 * MILLIS;
    Wire wire = cluster.wires.get(0);
    wire.movesNoPayload = true;
    List<String> ids =
        IntStream.range(0, 250).mapToObj(i -> TestBlocks.inMemory(i, 16 << 20)).toList();
    FetchSession session = cluster.fetcher.newSession();
    for (int i = 0; i < 8; i++) {
      session.fetch(cluster.nodes.get(0).address, ids, new Discarding());
    }
    cluster.clock.run(Duration.ofMillis(400));
    wire.carriedBytes = 0;

    cluster.clock.run(Duration.ofMillis(100));

    assertThat(wire.carriedBytes * 8 / 0.1 / 400e9).isGreaterThan(0.9);
  }

  @Test
  void peersLeaveARailThatIsSlowerThanItStates() {
    SimCluster cluster = cluster(NO_FALLBACK, List.of(Cable.of(4_000), Cable.of(1_000)), 200);
    ReduceTasks tasks = new ReduceTasks(cluster, 2);
    cluster.clock.run(Duration.ofSeconds(5));

    assertThat(tasks.loadsOver(Duration.ofSeconds(1))).allMatch(load -> load >= 0.95);
    assertThat(tasks.failures).isEmpty();
  }

  @Test
  void aCutMovesItsPeersAndTheMendedRailFillsAgain() {
    SimCluster cluster = cluster(NO_FALLBACK, Collections.nCopies(3, Cable.of(1_000)), 300);
    ReduceTasks tasks = new ReduceTasks(cluster, 2);
    cluster.clock.run(Duration.ofSeconds(3));
    cluster.cut(0, 8 * SECONDS);
    cluster.clock.run(Duration.ofSeconds(4));
    assertThat(tasks.loadsOver(Duration.ofSeconds(2)).subList(1, 3)).allMatch(load -> load >= 0.95);

    cluster.clock.run(Duration.ofSeconds(9));
    assertThat(tasks.loadsOver(Duration.ofSeconds(2))).allMatch(load -> load >= 0.95);
    assertThat(cluster.load(1).failovers + cluster.load(2).failovers).isZero();
    assertThat(tasks.failures).isEmpty();
  }

  @Test
  void spareConnectionsMakeWayAndNeverDisplaceAPeersOnlyOne() {
    SimCluster cluster =
        cluster(Map.of("maxConnections", "40"), Collections.nCopies(4, Cable.of(10_000)), 30);
    fetchFromEach(cluster, 5 << 20);
    int dialsOnceWarm = cluster.dials;

    fetchFromEach(cluster, 5 << 20);

    assertThat(cluster.dials).isEqualTo(dialsOnceWarm);
    assertThat(cluster.fetcher.connectionCount()).isBetween(31, 40);
  }

  @Test
  void aHostThatRunsOutOfDescriptorsSlowsDownAndBlamesNoRail() {
    SimCluster cluster = cluster(Map.of(), Collections.nCopies(2, Cable.of(10_000)), 100);
    cluster.hostLimit = 20;
    String id = TestBlocks.inMemory(0, 300_000);
    Results results = new Results();
    cluster.nodes.forEach(
        node -> cluster.fetcher.newSession().fetch(node.address, List.of(id), results));

    cluster.clock.run(Duration.ofSeconds(10));

    assertThat(results.pending()).isEqualTo(100);
    results.expectAll(Collections.nCopies(100, id));
    assertThat(cluster.loads().values()).allMatch(load -> !load.inTrouble);
    cluster.assertNothingLeaks();
  }

  @Test
  void aPeerWhoseDiskStallsHoldsUpNoOtherSpillAndIsAskedForLittle() {
    SimCluster cluster = cluster(NO_FALLBACK, List.of(Cable.of(10_000)), 2);
    SimCluster.Node stalling = cluster.nodes.get(0);
    fetchFromEach(cluster, 40 << 20);
    List<String> ids = List.of(TestBlocks.inMemory(0, 60 << 20));
    Results slow = new Results();
    Results quick = new Results();
    cluster.fetcher.newSession().fetch(stalling.address, ids, Destination.DISK, slow);
    cluster.clock.run(Duration.ofMillis(1));
    stalling.diskNanos = 5 * SECONDS;
    cluster.clock.run(Duration.ofMillis(100));
    long servedBefore = stalling.servedBytes.sum();

    cluster.fetcher.newSession().fetch(cluster.nodes.get(1).address, ids, Destination.DISK, quick);
    cluster.clock.run(Duration.ofSeconds(1));
    assertThat(quick.pending()).isOne();

    cluster.spillNanos = 20 * SECONDS;
    stalling.diskNanos = 10_000;
    cluster.clock.run(Duration.ofSeconds(10));
    assertThat(stalling.servedBytes.sum() - servedBefore).isLessThanOrEqualTo(18 << 20);

    cluster.spillNanos = 10_000;
    cluster.clock.run(Duration.ofSeconds(30));
    assertThat(slow.pending()).isOne();
    slow.expectAll(ids);
    quick.expectAll(ids);
    cluster.assertNothingLeaks();
  }

  private static void fetchFromEach(SimCluster cluster, int bytes) {
    List<String> ids = List.of(TestBlocks.inMemory(0, bytes));
    for (SimCluster.Node node : cluster.nodes) {
      Results results = new Results();
      cluster.fetcher.newSession().fetch(node.address, ids, results);
      assertThat(cluster.clock.runUntil(() -> results.pending() == 1, Duration.ofSeconds(1)))
          .isTrue();
      results.expectAll(ids);
    }
  }

  private SimCluster cluster(Map<String, String> settings, List<Cable> cables, int peers) {
    return new SimCluster(new Random(1), settings, cables, peers, 64L << 30, folder);
  }

  private static final class Discarding implements FetchListener {
    @Override
    public void onBlock(String blockId, BlockData data) {
      data.close();
    }

    @Override
    public void onFailure(List<String> blockIds, FetchException cause) {}
  }
}
