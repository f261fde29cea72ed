package io.multirail.sim;

import static io.multirail.sim.SimClock.MILLIS;
import static io.multirail.sim.SimClock.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.fetch.FetchException;
import io.multirail.fetch.FetchListener;
import io.multirail.fetch.FetchSession;
import io.multirail.memory.BlockData;
import io.multirail.sim.SimCluster.Cable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random rails, tasks and faults: every byte arrives exactly once, every fetch ends, nothing leaks.
 * {@code -Dsimulation.seeds=N} runs more seeds, from {@code -Dsimulation.first}.
 */
class FaultSimulationTest {
  private static final long BUSY_NANOS = 4 * SECONDS;

  /** The least time for which a fetch waits for a path that is merely silent. */
  private static final long PATIENCE_NANOS = 4 * SECONDS;

  private record Task(List<String> ids, Results results, boolean cancelled) {}

  /** A time in which a rail, or with {@code node} a whole peer, may not have worked. */
  private record Outage(int rail, SimCluster.Node node, long toNanos) {}

  private final List<Outage> outages = new ArrayList<>();
  private final List<String> unjustified = new ArrayList<>();

  @TempDir Path folder;
  @TempDir Path served;

  @Test
  void everyByteArrivesOnceAndNothingLeaks() {
    SoftAssertions seeds = new SoftAssertions();
    long first = Long.getLong("simulation.first", 0);
    for (long seed :
        LongStream.range(first, first + Long.getLong("simulation.seeds", 150)).toArray()) {
      seeds.assertThatCode(() -> simulate(seed)).as("seed %d", seed).doesNotThrowAnyException();
    }
    seeds.assertAll();
  }

  /** An error, and then two more on its probes; an error, and then a long pause of our own. */
  @ParameterizedTest
  @ValueSource(longs = {3455, 3760})
  void aFewErrorsOnTheOnlyRailFailNoFetch(long seed) {
    simulate(seed);
  }

  private void simulate(long seed) {
    outages.clear();
    unjustified.clear();
    Random random = new Random(seed * 0x9e3779b97f4a7c15L);
    boolean checksum = random.nextBoolean();
    boolean fallback = random.nextInt(4) == 0;
    Map<String, String> settings =
        Map.of(
            "scheduler", pick(random, "adaptive", "adaptive", "weighted"),
            "checksum", String.valueOf(checksum),
            "fallback", String.valueOf(fallback),
            "sliceSize", pick(random, "8k", "100k", "2m"),
            "eagerLimit", pick(random, "0", "64k", "1m"),
            "maxConnections", pick(random, "8", "1024"));
    List<Cable> cables =
        IntStream.rangeClosed(0, random.nextInt(4))
            .mapToObj(
                i ->
                    new Cable(
                        pick(random, 100, 1_000),
                        5 + random.nextInt(60),
                        pick(random, 100, 100, 50)))
            .toList();
    SimCluster cluster =
        new SimCluster(
            random,
            settings,
            cables,
            1 + random.nextInt(5),
            pick(random, 1 << 20, 64 << 20),
            folder);
    List<Task> tasks = new ArrayList<>();
    for (int i = random.nextInt(10); i >= 0; i--) {
      tasks.add(scheduleTask(cluster, random));
    }
    for (int i = random.nextInt(12); i > 0; i--) {
      cluster.clock.after(random.nextLong(BUSY_NANOS), () -> strike(cluster, random, checksum));
    }

    cluster.clock.run(Duration.ofNanos(2 * BUSY_NANOS));
    List<Task> kept = tasks.stream().filter(task -> !task.cancelled).toList();
    boolean ended =
        cluster.clock.runUntil(
            () -> kept.stream().allMatch(task -> task.results.pending() >= task.ids.size()),
            SimCluster.PEER_TIMEOUT);

    assertThat(ended).as("every fetch ends").isTrue();
    assertThat(unjustified).as("failures while a rail worked").isEmpty();
    for (Task task : kept) {
      // Every fault passes, so only a fetch with somewhere else to go may give up.
      assertThat(
              task.results.take(task.ids).values().stream().map(Throwable::getMessage).distinct())
          .matches(failures -> fallback || failures.isEmpty());
    }
    tasks.stream().filter(Task::cancelled).forEach(task -> task.results.drain());
    cluster.assertNothingLeaks();
    assertThat(tasks).as("late deliveries").allMatch(task -> task.results.pending() == 0);
    assertThat(folder).isEmptyDirectory();
    cluster.blocks.deleteFiles();
  }

  private Task scheduleTask(SimCluster cluster, Random random) {
    int largest = pick(random, 1_000, 100_000, 2_000_000);
    List<String> ids =
        IntStream.rangeClosed(0, random.nextInt(largest == 1_000 ? 600 : 5))
            .mapToObj(i -> block(cluster, i, random.nextInt(8) == 0 ? 0 : random.nextInt(largest)))
            .toList();
    Task task = new Task(ids, new Results(), random.nextInt(5) == 0);
    FetchSession session = cluster.fetcher.newSession();
    SimCluster.Node node = cluster.nodes.get(random.nextInt(cluster.nodes.size()));
    FetchListener judged = judging(cluster, node, task.results);
    long start = random.nextLong(BUSY_NANOS);
    if (random.nextInt(8) == 0) {
      cluster.clock.after(start, () -> session.fetchToDisk(node.address, ids, judged));
    } else {
      cluster.clock.after(start, () -> session.fetch(node.address, ids, judged));
    }
    if (task.cancelled) {
      cluster.clock.after(start + random.nextLong(500 * MILLIS), session::close);
    }
    return task;
  }

  /** Most large blocks, and some of the many small ones, lie in files. */
  private String block(SimCluster cluster, int number, int length) {
    try {
      return length % (number < 6 ? 4 : 40) < 3
          ? cluster.blocks.inFile(served, number, length)
          : TestBlocks.inMemory(number, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A fetch may fall back only for want of a rail, and only if faults have just hit every one. */
  private FetchListener judging(SimCluster cluster, SimCluster.Node node, Results results) {
    return new FetchListener() {
      @Override
      public void onBlock(String blockId, BlockData data) {
        results.onBlock(blockId, data);
      }

      @Override
      public void onFailure(List<String> blockIds, FetchException cause) {
        long now = cluster.clock.nowNanos();
        boolean allHit =
            IntStream.range(0, cluster.wires.size())
                .allMatch(
                    rail ->
                        wasOut(rail, node, now)
                            || now < cluster.wires.get(rail).lastCorruptNanos + PATIENCE_NANOS);
        if (!allHit || cause.reason() != FetchException.Reason.NO_RAIL) {
          unjustified.add(now / MILLIS + " ms: " + cause.getMessage());
        }
        results.onFailure(blockIds, cause);
      }
    };
  }

  /**
   * A path that has failed is probed within the patience, so it may be out for that much longer.
   */
  private boolean wasOut(int rail, SimCluster.Node node, long nowNanos) {
    return outages.stream()
        .filter(outage -> outage.node == null ? outage.rail == rail : outage.node.equals(node))
        .anyMatch(outage -> nowNanos < outage.toNanos + PATIENCE_NANOS);
  }

  private void strike(SimCluster cluster, Random random, boolean checksum) {
    int rail = random.nextInt(cluster.wires.size());
    Wire wire = cluster.wires.get(rail);
    SimCluster.Node node = cluster.nodes.get(random.nextInt(cluster.nodes.size()));
    long nanos = random.nextLong(pick(random, SECONDS, 15 * SECONDS));
    int kind = random.nextInt(8);
    long now = cluster.clock.nowNanos();
    if (kind == 0 || kind == 1) {
      outages.add(new Outage(rail, null, now + (kind == 1 ? 0 : nanos)));
    } else if (kind == 2) {
      outages.add(new Outage(rail, node, now + nanos));
    }
    switch (kind) {
      case 0 -> cluster.cut(rail, nanos);
      case 1 -> wire.reset();
      case 2 -> node.process.pause(nanos);
      case 3 -> cluster.process.pause(nanos);
      case 4 -> wire.duplicates += 5;
      case 5 -> wire.flips += checksum ? 1 : 0;
      case 6 -> {
        node.diskNanos += 700 * MILLIS;
        cluster.spillNanos += 700 * MILLIS;
        cluster.clock.after(nanos, () -> node.diskNanos -= 700 * MILLIS);
        cluster.clock.after(nanos, () -> cluster.spillNanos -= 700 * MILLIS);
      }
      default -> {
        double before = wire.mbps;
        wire.mbps = Math.max(0.2, before / 50);
        cluster.clock.after(nanos, () -> wire.mbps = Math.max(wire.mbps, before));
      }
    }
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
