package io.multirail.sim;

import static io.multirail.contract.TestBlocks.inMemory;
import static io.multirail.sim.SimClock.MILLIS;
import static io.multirail.sim.SimClock.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.multirail.contract.Results;
import io.multirail.rail.RailState;
import io.multirail.sim.SimCluster.Cable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the scheduler and the watchdog decide, in simulated seconds. */
class SchedulingSimulationTest {
  /** 400 Mbit. */
  private static final List<String> BLOCK = List.of(inMemory(0, 50_000_000));

  @TempDir Path folder;

  @Test
  void weightedHoldsTheSharesToTheStatedBandwidths() {
    SimCluster cluster =
        cluster(
            Map.of("scheduler", "weighted"), new Cable(400, 1000, 100), new Cable(100, 1000, 100));

    cluster.secondsToFetch(BLOCK);

    assertThat(cluster.load(0).fetchedBytes / 50e6).isCloseTo(0.8, within(0.01));
  }

  @Test
  void adaptiveFindsTheRealRatesBehindEqualStatedOnes() {
    assertThat(cluster(Cable.of(400), Cable.of(100)).secondsToFetch(BLOCK)).isLessThan(0.8 * 1.02);
    assertThat(cluster(Cable.of(400), Cable.of(40)).secondsToFetch(BLOCK))
        .isLessThan(400.0 / 440 * 1.02);
  }

  @Test
  void aSlowRailDoesNotHoldTheTailOfASmallBlock() {
    SimCluster cluster = cluster(Cable.of(400), Cable.of(4));
    cluster.secondsToFetch(BLOCK);

    assertThat(cluster.secondsToFetch(List.of(inMemory(1, 500_000)))).isLessThan(0.0105);
  }

  @Test
  void aRailThatRecoversIsUsedAgain() {
    SimCluster cluster = cluster(Cable.of(100), Cable.of(1));
    cluster.secondsToFetch(BLOCK);
    cluster.wires.get(1).mbps = 100;

    assertThat(cluster.secondsToFetch(BLOCK)).isLessThan(2.2);
  }

  @Test
  void aRailThatSlowsToATrickleLosesItsSlices() {
    SimCluster cluster = cluster(Cable.of(200), Cable.of(200));
    cluster.clock.after(500 * MILLIS, () -> cluster.wires.get(0).mbps = 2);

    // Its slices in flight would take 12 s, and the one that has begun 3 s.
    assertThat(cluster.secondsToFetch(BLOCK)).isLessThan(2);
    assertThat(cluster.load(0).failovers).isZero();
  }

  @Test
  void theOnlyRailKeepsItsSlicesHoweverSlowItGets() {
    SimCluster cluster = cluster(Cable.of(200));
    cluster.clock.after(1_900 * MILLIS, () -> cluster.wires.get(0).mbps = 2);

    assertThat(cluster.secondsToFetch(BLOCK)).isLessThan(1.9 + 10 * 1.05);
  }

  @Test
  void equalTasksFinishOneAfterTheOther() {
    SimCluster cluster = cluster(Cable.of(400));
    Results first = new Results();
    cluster.fetcher.newSession().fetch(cluster.nodes.get(0).address, BLOCK, first);
    cluster.fetcher.newSession().fetch(cluster.nodes.get(0).address, BLOCK, new Results());

    cluster.clock.run(Duration.ofMillis(1_050));

    assertThat(first.pending()).isOne();
  }

  @Test
  void aCutCostsLittleAndTheMendedRailReturns() {
    SimCluster cluster = cluster(Cable.of(100), Cable.of(100));
    cluster.clock.after(500 * MILLIS, () -> cluster.cut(0, 100 * SECONDS));

    assertThat(cluster.secondsToFetch(BLOCK)).isLessThan(0.5 + 3 + 0.1);
    assertThat(cluster.load(0).reason).asString().containsAnyOf("silent", "no answer");
    long before = cluster.load(0).fetchedBytes;
    while (cluster.clock.nowNanos() < 110 * SECONDS) {
      cluster.secondsToFetch(List.of(inMemory(1, 500_000)));
      cluster.clock.run(Duration.ofMillis(500));
    }
    assertThat(cluster.load(0).fetchedBytes).isGreaterThan(before);
    assertThat(cluster.load(0).failovers).isEqualTo(1);
  }

  /** An RDMA card stops resending, and ends the connection, just before the stall timeout. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLostConnectionIsJudgedThoughItsWorkWasDoneElsewhere(boolean staysCut) {
    SimCluster cluster = cluster(Cable.of(100), Cable.of(100));
    cluster.secondsToFetch(BLOCK);
    cluster.cut(0, staysCut ? 100 * SECONDS : 950 * MILLIS);
    cluster.clock.after(940 * MILLIS, cluster.wires.get(0)::reset);

    assertThat(cluster.secondsToFetch(List.of(inMemory(1, 2_000_000)))).isLessThan(0.94);
    cluster.clock.run(Duration.ofSeconds(3));

    assertThat(cluster.load(0).failovers).isEqualTo(staysCut ? 1 : 0);
    assertThat(cluster.load(1).failovers).isZero();
  }

  @Test
  void theStandbyCarriesOnlyOnceTheTopTierIsCut() {
    SimCluster cluster = cluster(new Cable(400, 400, 1024), new Cable(400, 400, 100));
    cluster.secondsToFetch(BLOCK);
    assertThat(cluster.load(1).fetchedBytes).isZero();
    cluster.clock.after(500 * MILLIS, () -> cluster.cut(0, 100 * SECONDS));

    assertThat(cluster.secondsToFetch(BLOCK)).isLessThan(1 + 1.3);
    assertThat(cluster.load(1).fetchedBytes).isGreaterThan(20_000_000);
  }

  @Test
  void aStandbyThatIsSlowToAnswerIsNotBlamed() {
    SimCluster cluster = cluster(new Cable(400, 400, 1024), new Cable(400, 400, 100));
    cluster.cut(1, 6 * SECONDS);
    var probe = cluster.fetcher.probe(cluster.nodes.get(0).address);

    cluster.clock.run(Duration.ofSeconds(5));
    assertThat(cluster.load(1).inTrouble).isFalse();
    cluster.clock.run(Duration.ofSeconds(2));

    assertThat(probe.getNow(List.of()))
        .extracting(each -> each.state)
        .containsExactly(RailState.USED, RailState.STANDBY);
  }

  @Test
  void aPeerThatWasSlowToGreetGetsMorePatienceForAWhile() {
    SimCluster cluster = cluster(Cable.of(100), Cable.of(100));
    cluster.nodes.get(0).process.pause(2 * SECONDS);
    cluster.clock.after(2_500 * MILLIS, () -> cluster.cut(0, 3 * SECONDS));
    cluster.secondsToFetch(BLOCK);
    cluster.clock.run(Duration.ofSeconds(30));
    assertThat(cluster.load(0).failovers).isZero();

    cluster.clock.after(500 * MILLIS, () -> cluster.cut(0, 3 * SECONDS));
    cluster.secondsToFetch(BLOCK);

    assertThat(cluster.load(0).failovers).isOne();
  }

  @Test
  void pausesAndASlowDiskCondemnNoRail() {
    SimCluster cluster = cluster(Cable.of(100), Cable.of(100));
    SimCluster.Node node = cluster.nodes.get(0);
    cluster.clock.after(300 * MILLIS, () -> node.process.pause(10 * SECONDS));
    cluster.clock.after(10_600 * MILLIS, () -> cluster.process.pause(10 * SECONDS));
    cluster.clock.after(21 * SECONDS, () -> node.diskNanos = 5 * SECONDS);
    cluster.clock.after(30 * SECONDS, () -> node.diskNanos = 0);

    assertThat(cluster.secondsToFetch(BLOCK)).isGreaterThan(30);
    assertThat(cluster.load(0).failovers + cluster.load(1).failovers).isZero();
  }

  @Test
  void withAllRailsDeadOrTheDiskHungTheFetchFailsAfterThePeerTimeout() {
    for (boolean diskHangs : new boolean[] {false, true}) {
      SimCluster cluster = cluster(Cable.of(100), Cable.of(100));
      Results results = new Results();
      cluster.fetcher.newSession().fetch(cluster.nodes.get(0).address, BLOCK, results);
      cluster.clock.run(Duration.ofMillis(500));
      cluster.wires.forEach(wire -> wire.cuts = diskHangs ? 0 : 1);
      cluster.nodes.get(0).diskNanos = 1_000 * SECONDS;

      cluster.clock.run(SimCluster.PEER_TIMEOUT.minusSeconds(1));
      assertThat(results.pending()).isZero();
      cluster.clock.run(Duration.ofSeconds(2));

      assertThat(results.pending()).isOne();
      assertThat(results.expectFailure(BLOCK.get(0)).isPeerUnreached()).isTrue();
      assertThat(cluster.load(0).failovers).isEqualTo(diskHangs ? 0 : 1);
    }
  }

  @Test
  void anUnreachablePeerDelaysOnlyTheFirstFetchThatCanFallBack() {
    SimCluster cluster = cluster(Map.of(), Cable.of(100), Cable.of(100));
    cluster.wires.forEach(wire -> wire.cuts = 1);
    Results results = new Results();

    for (Duration wait : List.of(Duration.ofMillis(4_200), Duration.ZERO, Duration.ZERO)) {
      cluster.fetcher.newSession().fetch(cluster.nodes.get(0).address, BLOCK, results);
      cluster.clock.run(wait);
      assertThat(results.pending()).isOne();
      assertThat(results.expectFailure(BLOCK.get(0))).hasMessageContaining("eth0 to eth0");
      cluster.clock.run(Duration.ofSeconds(5));
    }
  }

  @Test
  void aPeerThatGoesSilentIsLeftToTheFallbackAfterAnEighthOfThePeerTimeout() {
    SimCluster cluster = cluster(Map.of(), Cable.of(100), Cable.of(100));
    Results results = new Results();
    cluster.fetcher.newSession().fetch(cluster.nodes.get(0).address, BLOCK, results);
    cluster.clock.run(Duration.ofMillis(500));
    cluster.nodes.get(0).process.pause(100 * SECONDS);
    cluster.clock.run(SimCluster.PEER_TIMEOUT.dividedBy(8).minusSeconds(1));
    assertThat(results.pending()).isZero();
    cluster.clock.run(Duration.ofSeconds(2));
    assertThat(results.pending()).isOne();
    assertThat(results.expectFailure(BLOCK.get(0))).hasMessageContaining("silent on every path");
    assertThat(cluster.load(0).failovers + cluster.load(1).failovers).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 200, 700, 3_000})
  void aSlowDiskShrinksNoSliceAndIsAskedNothingTwice(int millis) {
    SimCluster cluster = cluster(Collections.nCopies(4, Cable.of(10_000)).toArray(Cable[]::new));
    cluster.secondsToFetch(BLOCK);
    SimCluster.Node node = cluster.nodes.get(0);
    node.diskNanos = millis * MILLIS;
    for (int round = 0; round < 5; round++) {
      long tasksBefore = node.diskTasks;
      assertThat(cluster.secondsToFetch(List.of(inMemory(1, 16 << 20))))
          .as("an open, and the slices all at once")
          .isLessThan(2 * millis / 1e3 + 0.05);
      assertThat(node.diskTasks - tasksBefore).isLessThanOrEqualTo(1 + 16);
    }
    assertThat(node.servedBytes.sum()).isEqualTo(50_000_000 + 5 * (16 << 20));
  }

  @Test
  void waitingForADiskIsCountedApartFromWaitingForTheWire() {
    SimCluster cluster = cluster(Cable.of(100));
    double onWire = cluster.secondsToFetch(BLOCK);
    assertThat(cluster.load(0).wireWaitMillis / 1e3).isBetween(0.95 * onWire, onWire);
    assertThat(cluster.load(0).diskWaitMillis).isLessThan(10);

    cluster.nodes.get(0).diskNanos = 300 * MILLIS;
    double onDisk = cluster.secondsToFetch(List.of(inMemory(1, 100_000)));

    assertThat(cluster.load(0).diskWaitMillis / 1e3).isBetween(0.95 * onDisk, onDisk + 0.01);
    assertThat(cluster.load(0).wireWaitMillis / 1e3).isLessThan(onWire + 0.03);
  }

  @Test
  void theReplyToAnOverdueRequestCountsIfItComesFirst() {
    SimCluster cluster = cluster(Cable.of(100), Cable.of(100));
    SimCluster.Node node = cluster.nodes.get(0);
    cluster.secondsToFetch(BLOCK);
    // The slices on the cut rail are asked for again, and by then the disk has stalled.
    cluster.clock.after(10 * MILLIS, () -> cluster.cut(0, 650 * MILLIS));
    cluster.clock.after(300 * MILLIS, () -> node.diskNanos = 60 * SECONDS);
    assertThat(cluster.secondsToFetch(List.of(inMemory(1, 1_000_000)))).isLessThan(1);
    cluster.clock.run(Duration.ofSeconds(61));
    assertThat(node.diskTasksDelayed).as("repeated requests").isPositive();
    cluster.assertNothingLeaks();
  }

  @Test
  void aHugeBlockDoesNotStarveAnotherTask() {
    SimCluster cluster = cluster(Cable.of(400));
    cluster.fetcher.newSession().fetch(cluster.nodes.get(0).address, BLOCK, new Results());
    cluster.clock.run(Duration.ofMillis(100));

    assertThat(cluster.secondsToFetch(List.of(inMemory(1, 1_000_000)))).isLessThan(0.45);
  }

  private SimCluster cluster(Cable... cables) {
    return cluster(Map.of("fallback", "false"), cables);
  }

  private SimCluster cluster(Map<String, String> settings, Cable... cables) {
    return new SimCluster(new Random(1), settings, List.of(cables), 1, 256 << 20, folder);
  }
}
