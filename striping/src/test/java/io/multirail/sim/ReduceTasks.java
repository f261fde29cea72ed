package io.multirail.sim;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.contract.TestBlocks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Tasks that fetch a little from every peer in random order, each with at most 48 MiB asked for, as
 * Spark's do: blocks of 8 to 100 KiB, in batches of 50 KiB to 1 MiB. They never end.
 */
final class ReduceTasks {
  private static final long MAX_IN_FLIGHT_BYTES = 48 << 20;

  private final SimCluster cluster;
  private final Random random = new Random(1);
  private final List<String> ids;
  final List<FetchException> failures = new ArrayList<>();

  ReduceTasks(SimCluster cluster, int count) {
    this.cluster = cluster;
    ids =
        random
            .ints(1_000, 8 << 10, 100 << 10)
            .mapToObj(bytes -> TestBlocks.inMemory(0, bytes))
            .toList();
    cluster.wires.forEach(wire -> wire.movesNoPayload = true);
    for (int i = 0; i < count; i++) {
      new Task().fill();
    }
  }

  /** The part of each wire's speed that is used in that time. */
  List<Double> loadsOver(Duration time) {
    cluster.wires.forEach(wire -> wire.carriedBytes = 0);
    cluster.clock.run(time);
    return cluster.wires.stream()
        .map(wire -> wire.carriedBytes * 8_000.0 / wire.mbps / time.toNanos())
        .toList();
  }

  private final class Task implements FetchListener {
    private final FetchSession session = cluster.fetcher.newSession();
    private final List<SimCluster.Node> unvisited = new ArrayList<>();
    private long inFlightBytes;

    @Override
    public void onBlock(String blockId, BlockData data) {
      inFlightBytes -= data.length();
      data.close();
      fill();
    }

    @Override
    public void onFailure(List<String> blockIds, FetchException cause) {
      failures.add(cause);
    }

    void fill() {
      while (inFlightBytes + (1 << 20) <= MAX_IN_FLIGHT_BYTES) {
        if (unvisited.isEmpty()) {
          unvisited.addAll(cluster.nodes);
          Collections.shuffle(unvisited, random);
        }
        List<String> batch = new ArrayList<>();
        long full = inFlightBytes + random.nextInt(50 << 10, 924 << 10);
        while (inFlightBytes < full) {
          batch.add(ids.get(random.nextInt(ids.size())));
          inFlightBytes += TestBlocks.lengthOf(batch.get(batch.size() - 1));
        }
        session.fetch(unvisited.remove(unvisited.size() - 1).address, batch, this);
      }
    }
  }
}
