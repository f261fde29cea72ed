package io.multirail.rdma;

import io.multirail.rdma.pool.PinLimit;
import io.multirail.rdma.stream.Stream;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.OutOfPinnedMemoryException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A port's data threads, which start as connections come. Only the rail's thread calls it. */
final class DataLoops implements AutoCloseable {
  /** Keeps a completion queue within what every card offers. */
  private static final int MAX_CONNECTIONS_EACH = 1024;

  private static final int COMPLETION_BYTES = 64;

  private final RailLoop rail;
  private final Device device;
  private final Consumer<Throwable> onFailure;
  private final int connectionsEach;
  private final int entries;

  /** Cards round a queue up to a power of two. */
  private final long bytesEach;

  /** Each with the number of connections that hold buffers on it. */
  private final Map<DataLoop, Integer> loops = new LinkedHashMap<>();

  DataLoops(RailLoop rail, Device device, int connectionBytes, Consumer<Throwable> onFailure) {
    this.rail = rail;
    this.device = device;
    this.onFailure = onFailure;
    connectionsEach =
        (int) Math.min(MAX_CONNECTIONS_EACH, rail.budget.maxConnections(connectionBytes));
    // Every work request holds a buffer or a claim, so the queue cannot overflow.
    entries = connectionsEach * Stream.OWN_WORK + 2 * rail.budget.maxBuffers();
    bytesEach = 2L * Integer.highestOneBit(entries) * COMPLETION_BYTES;
  }

  /** One with room for another connection. */
  DataLoop leastBusy() throws IOException {
    var least = loops.entrySet().stream().min(Map.Entry.comparingByValue());
    if (least.isEmpty()) {
      return open();
    }
    boolean fits = (loops.size() + 1) * bytesEach <= rail.budget.queuesBytesOfRail();
    if (least.get().getValue() >= connectionsEach) {
      if (!fits) {
        throw rail.budget.exhausted();
      }
      return open();
    }
    int wanted =
        rail.tuning.threadsFor(rail.rail, rail.budget, Runtime.getRuntime().availableProcessors());
    try {
      return least.get().getValue() > 0
              && loops.size() < wanted
              && (fits || rail.tuning.statesThreads())
          ? open()
          : least.get().getKey();
    } catch (IOException e) {
      return least.get().getKey();
    }
  }

  void count(DataLoop loop, int change) {
    loops.merge(loop, change, Integer::sum);
  }

  int connections() {
    return loops.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** Once no connection is left. */
  @Override
  public void close() {
    loops.keySet().forEach(DataLoop::close);
    rail.budget.countQueue(-loops.size() * bytesEach);
  }

  private DataLoop open() throws IOException {
    Device queue;
    try {
      queue = device.openQueue(entries, loops.size());
    } catch (OutOfPinnedMemoryException e) {
      throw PinLimit.refusedByKernel(e);
    }
    rail.budget.countQueue(bytesEach);
    DataLoop loop =
        new DataLoop(
            "multirail-rdma-" + rail.rail.name + "-" + (loops.size() + 1),
            queue,
            rail.helpers,
            onFailure);
    loops.put(loop, 0);
    return loop;
  }
}
