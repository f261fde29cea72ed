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
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whole engines under random rails, tasks, faults and throws: each block is reported exactly once
 * and by its deadline, its bytes are right, and nothing leaks. {@code -Dsimulation.seeds=N} runs
 * more seeds, from {@code -Dsimulation.first}.
 */
class FaultSimulationTest {
  private static final long BUSY_NANOS = 4 * SECONDS;

  /** The least time for which a fetch waits for a path that is merely silent. */
  private static final long PATIENCE_NANOS = 4 * SECONDS;

  private static final long TIMEOUT_NANOS = SimCluster.PEER_TIMEOUT.toNanos();

  /** A tick of the watchdog, and a little. */
  private static final long SLACK_NANOS = 101 * MILLIS;

  private record Task(List<String> ids, Results results, boolean cancelled) {}

  /** A time in which a rail, or with {@code node} a whole peer, may not have worked. */
  private record Outage(int rail, SimEngine node, long toNanos) {}

  private final List<Outage> outages = new ArrayList<>();
  private final List<String> unjustified = new ArrayList<>();
  private final Set<SimEngine> frozen = new HashSet<>();
  private SimNetwork network;
  private SimEngine fetcher;
  private List<SimEngine> nodes;
  private boolean fallback;
  private int callsUntilThrow;
  private long lastThrowNanos;
  private long lastSpillNanos;

  @TempDir Path folder;
  @TempDir Path served;

  @Test
  void everyBlockIsReportedOnceByItsDeadlineAndNothingLeaks() {
    SoftAssertions seeds = new SoftAssertions();
    long first = Long.getLong("simulation.first", 0);
    for (long seed :
        LongStream.range(first, first + Long.getLong("simulation.seeds", 150)).toArray()) {
      seeds.assertThatCode(() -> simulate(seed)).as("seed %d", seed).doesNotThrowAnyException();
    }
    seeds.assertAll();
  }

  private void simulate(long seed) {
    outages.clear();
    unjustified.clear();
    frozen.clear();
    callsUntilThrow = 0;
    lastThrowNanos = -TIMEOUT_NANOS;
    lastSpillNanos = 0;
    Random random = new Random(seed * 0x9e3779b97f4a7c15L);
    boolean checksum = random.nextBoolean();
    layOut(random, checksum);

    List<Task> tasks = new ArrayList<>();
    for (int i = random.nextInt(10); i >= 0; i--) {
      tasks.add(scheduleTask(random));
    }
    for (int i = random.nextInt(12); i > 0; i--) {
      network.clock.after(random.nextLong(BUSY_NANOS), () -> strike(random, checksum));
    }
    network.run(2 * BUSY_NANOS);
    List<Task> kept = tasks.stream().filter(task -> !task.cancelled).toList();
    boolean ended =
        network.clock.runUntil(
            () -> kept.stream().allMatch(task -> task.results.pending() >= task.ids.size()),
            SimCluster.PEER_TIMEOUT.multipliedBy(2));
    callsUntilThrow = 0;

    assertThat(ended).as("every fetch ends").isTrue();
    assertThat(unjustified).as("late reports, and failures while a rail worked").isEmpty();
    kept.forEach(task -> task.results.take(task.ids));
    tasks.stream().filter(Task::cancelled).forEach(task -> task.results.drain());
    network.run(frozen.isEmpty() ? 0 : 2 * TIMEOUT_NANOS);
    network.assertNothingLeaks();
    assertThat(tasks).as("late deliveries").allMatch(task -> task.results.pending() == 0);
    assertThat(folder).isEmptyDirectory();
    network.blocks.deleteFiles();
  }

  private void layOut(Random random, boolean checksum) {
    fallback = random.nextInt(4) == 0;
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "scheduler", pick(random, "adaptive", "adaptive", "weighted"),
                "checksum", String.valueOf(checksum),
                "fallback", String.valueOf(fallback),
                "sliceSize", pick(random, "8k", "100k", "2m"),
                "eagerLimit", pick(random, "0", "64k", "1m"),
                "maxConnections", pick(random, "8", "1024"),
                "tcp.links", pick(random, "1", "2"),
                // Small, so that replies go without memory too.
                "maxMemory", "2m"));
    network = new SimNetwork(random, random.doubles(1 + random.nextInt(4), 5, 65).toArray());
    for (int i = 0; i < network.wires.size(); i++) {
      settings.put("rail.eth" + i + ".bandwidth", pick(random, "100", "1000"));
      settings.put("rail.eth" + i + ".exclusivity", pick(random, "100", "100", "50"));
    }
    fetcher = network.addHost();
    nodes = Stream.generate(network::addHost).limit(1 + random.nextInt(5)).toList();
    network.engines.forEach(each -> each.settings.putAll(settings));
    fetcher.settings.put("maxMemory", pick(random, "1m", "64m"));
    network.engines.forEach(each -> each.start(folder));
    fetcher.mishap = this::throwIfDue;
  }

  private void throwIfDue() {
    if (callsUntilThrow > 0 && --callsUntilThrow == 0) {
      lastThrowNanos = network.clock.nowNanos();
      // It costs the peer its connections.
      IntStream.range(0, network.wires.size())
          .forEach(rail -> outages.add(new Outage(rail, null, lastThrowNanos)));
      throw new OutOfMemoryError("injected");
    }
  }

  private Task scheduleTask(Random random) {
    int largest = pick(random, 1_000, 100_000, 2_000_000);
    List<String> ids =
        IntStream.rangeClosed(0, random.nextInt(largest == 1_000 ? 600 : 5))
            .mapToObj(i -> block(i, random.nextInt(8) == 0 ? 0 : random.nextInt(largest)))
            .toList();
    Task task = new Task(ids, new Results(), random.nextInt(5) == 0);
    FetchSession session = fetcher.engine.newSession();
    SimEngine node = nodes.get(random.nextInt(nodes.size()));
    long start = random.nextLong(BUSY_NANOS);
    FetchListener judged = judging(node, start, task.results);
    Destination destination =
        random.nextInt(4) > 0
            ? Destination.PAGES
            : pick(random, Destination.DISK, Destination.HEAP);
    network.clock.after(
        start, () -> session.fetch(node.engine.advertisement(), ids, destination, judged));
    if (task.cancelled) {
      network.clock.after(start + random.nextLong(500 * MILLIS), session::close);
    }
    return task;
  }

  /** Most large blocks, and some of the many small ones, lie in files. */
  private String block(int number, int length) {
    try {
      return length % (number < 6 ? 4 : 40) < 3
          ? network.blocks.inFile(served, number, length)
          : TestBlocks.inMemory(number, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** It throws now and then too, once it has taken note. */
  private FetchListener judging(SimEngine node, long startNanos, Results results) {
    return new FetchListener() {
      @Override
      public void onBlock(String blockId, BlockData data) {
        results.onBlock(blockId, data);
        throwIfDue();
      }

      @Override
      public void onFailure(List<String> blockIds, FetchException cause) {
        long now = network.clock.nowNanos();
        long deadline =
            Math.max(startNanos, Math.max(node.lastSentNanos, lastSpillNanos))
                + TIMEOUT_NANOS
                + SLACK_NANOS;
        if (now > deadline || !isJustified(node, cause, now)) {
          unjustified.add(now / MILLIS + " ms: " + cause.getMessage());
        }
        results.onFailure(blockIds, cause);
        throwIfDue();
      }

      @Override
      public void lookUpAgain(Consumer<Advertisement> found) {
        throwIfDue();
        found.accept(node.engine.advertisement());
      }
    };
  }

  /**
   * Every fault but a freeze passes, so only a fetch with somewhere else to go may give up, and
   * only if faults have just hit every rail. A throw ends its peer's fetches there and then.
   */
  private boolean isJustified(SimEngine node, FetchException cause, long nowNanos) {
    if (!cause.isPeerUnreached()) {
      return nowNanos == lastThrowNanos && cause.getMessage().contains("injected");
    }
    return frozen.contains(node)
        || (fallback
            && IntStream.range(0, network.wires.size())
                .allMatch(
                    rail ->
                        wasOut(rail, node, nowNanos)
                            || nowNanos
                                < network.wires.get(rail).lastCorruptNanos + PATIENCE_NANOS));
  }

  /**
   * A path that has failed is probed within the patience, so it may be out for that much longer.
   */
  private boolean wasOut(int rail, SimEngine node, long nowNanos) {
    return outages.stream()
        .filter(outage -> outage.node == null ? outage.rail == rail : outage.node.equals(node))
        .anyMatch(outage -> nowNanos < outage.toNanos + PATIENCE_NANOS);
  }

  private void strike(Random random, boolean checksum) {
    int rail = random.nextInt(network.wires.size());
    Wire wire = network.wires.get(rail);
    SimEngine node = nodes.get(random.nextInt(nodes.size()));
    long nanos = random.nextLong(pick(random, SECONDS, 15 * SECONDS));
    int kind = random.nextInt(12);
    long now = network.clock.nowNanos();
    if (kind == 0 || kind == 1) {
      outages.add(new Outage(rail, null, now + (kind == 1 ? 0 : nanos)));
    } else if (kind == 2) {
      outages.add(new Outage(rail, node, now + nanos));
    }
    switch (kind) {
      case 0 -> network.cut(rail, nanos);
      case 1 -> wire.reset();
      case 2 -> node.process.pause(nanos);
      case 3 -> fetcher.process.pause(nanos);
      case 4 -> wire.duplicates += 5;
      case 5 -> wire.flips += checksum ? 1 : 0;
      case 6 -> slowDisks(node, nanos);
      case 7, 8 -> callsUntilThrow = 1 + random.nextInt(pick(random, 3, 30));
      case 9 -> {
        if (random.nextInt(3) == 0) {
          freeze(node);
        }
      }
      case 10 -> {
        // Unable to ask for routes, the fetcher holds back all rails but the job's own.
        IntStream.range(1, network.wires.size())
            .forEach(other -> outages.add(new Outage(other, null, now + nanos)));
        fetcher.host.lacksDescriptors = true;
        network.clock.after(nanos, () -> fetcher.host.lacksDescriptors = false);
      }
      default -> {
        double before = wire.mbps;
        wire.mbps = Math.max(0.2, before / 50);
        network.clock.after(nanos, () -> wire.mbps = Math.max(wire.mbps, before));
      }
    }
  }

  private void slowDisks(SimEngine node, long nanos) {
    for (SimEngine slowed : List.of(node, fetcher)) {
      slowed.diskNanos += 700 * MILLIS;
      network.clock.after(nanos, () -> slowed.diskNanos -= 700 * MILLIS);
    }
    lastSpillNanos = Math.max(lastSpillNanos, network.clock.nowNanos() + nanos + fetcher.diskNanos);
  }

  /** For longer than any deadline. The fetcher's host keeps changing meanwhile. */
  private void freeze(SimEngine node) {
    frozen.add(node);
    node.process.pause(2 * TIMEOUT_NANOS);
    for (long at = 7 * SECONDS; at < TIMEOUT_NANOS; at += 21 * SECONDS) {
      network.clock.after(at, () -> fetcher.host.plug("spare", fetcher.host.addressOn(9)));
      network.clock.after(at + 7 * SECONDS, () -> fetcher.host.nics.remove("spare"));
    }
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
