package io.multirail.hadoop;

import static java.util.stream.Collectors.toList;

import io.multirail.engine.Engine;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleSchedulerImpl;
import org.apache.hadoop.util.Time;

/** Brings one host's map outputs over the rails into Hadoop's merge. For one thread. */
final class RailCopy<K, V> {
  private static final long MEMORY_POLL_MILLIS = 10;

  private final Reduction<K, V> reduction;
  private final Engine engine;
  private final NodeServices services;
  private final RailCounters counters;
  private final long windowBytes;
  private final int number;
  private final int reduce;

  /** {@code number} tells this thread's temporary files from those of others. */
  RailCopy(
      Reduction<K, V> reduction,
      Engine engine,
      NodeServices services,
      RailCounters counters,
      long windowBytes,
      int number) {
    this.reduction = reduction;
    this.engine = engine;
    this.services = services;
    this.counters = counters;
    this.windowBytes = windowBytes;
    this.number = number;
    reduce = reduction.id.getTaskID().getId();
  }

  /**
   * Takes each map out of {@code remaining} once the merge has its output.
   *
   * @throws RailFailure if any remains; other exceptions are faults of this node
   */
  void copy(MapHost host, Advertisement service, Set<TaskAttemptID> remaining)
      throws IOException, InterruptedException {
    List<String> maps = remaining.stream().map(TaskAttemptID::toString).collect(toList());
    try (HostOutputs outputs =
        new HostOutputs(engine, services, service, maps, reduce, windowBytes)) {
      for (Map.Entry<String, Lengths> output : outputs.found().entrySet()) {
        TaskAttemptID map = TaskAttemptID.forName(output.getKey());
        merge(host, map, output.getValue(), outputs);
        remaining.remove(map);
      }
      Optional<RailFailure> last =
          outputs.missing().values().stream().reduce((earlier, later) -> later);
      if (last.isPresent()) {
        throw last.get();
      }
    }
  }

  private void merge(MapHost host, TaskAttemptID map, Lengths lengths, HostOutputs bytes)
      throws IOException, InterruptedException {
    int padding = CryptoUtils.cryptoPadding(reduction.conf);
    long stored = lengths.storedBytes - padding;
    long decompressed = lengths.decompressedBytes - padding;
    MapOutput<K, V> output = reserve(map, decompressed);
    long startMillis = Time.monotonicNow();
    try {
      InputStream plain = CryptoUtils.wrapIfNecessary(reduction.conf, bytes, lengths.storedBytes);
      output.shuffle(host, plain, stored, decompressed, reduction.metrics, reduction.reporter);
    } catch (IOException | RuntimeException | InternalError e) { // Native codecs throw the last.
      output.abort();
      throw bytes.blame(map.toString(), e);
    }
    ShuffleSchedulerImpl<K, V> scheduler = reduction.scheduler;
    synchronized (scheduler) { // It counts under this lock, and only the first output of a map.
      counters.attributeToRails(
          () ->
              scheduler.copySucceeded(map, host, stored, startMillis, Time.monotonicNow(), output));
    }
    reduction.metrics.successFetch();
  }

  /**
   * Waiting here cannot deadlock: this thread holds none of the merge's memory, and those that do
   * get their bytes whatever is held ahead of this one, since the engine never waits for memory.
   */
  private MapOutput<K, V> reserve(TaskAttemptID map, long bytes)
      throws IOException, InterruptedException {
    MapOutput<K, V> output;
    while ((output = reduction.merger.reserve(map, bytes, number)) == null) {
      // No merge may be running yet, and nothing signals that another thread has started one.
      Thread.sleep(MEMORY_POLL_MILLIS);
      reduction.merger.waitForResource();
    }
    return output;
  }
}
