package io.multirail.spark.jobs;

import io.multirail.spark.MultirailShuffleManager;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.RailTotals;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.apache.spark.Success$;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** What one check moved: by Spark's own task metrics, and by the plugin's totals. */
final class Meter extends SparkListener {
  private final JavaSparkContext spark;
  private final Map<String, Long> counts = new ConcurrentHashMap<>();
  private final List<String> failures = new CopyOnWriteArrayList<>();
  private Map<String, Long> totalsBefore = Map.of();

  Meter(JavaSparkContext spark) {
    this.spark = spark;
    spark.sc().addSparkListener(this);
  }

  void reset() {
    counts.clear();
    failures.clear();
    totalsBefore = pluginTotals();
  }

  void addTo(Map<String, Object> facts) throws TimeoutException {
    pluginTotals().forEach((key, n) -> facts.put(key, n - totalsBefore.getOrDefault(key, 0L)));
    spark.sc().listenerBus().waitUntilEmpty();
    facts.putAll(counts);
    facts.put("failures", String.join(" ", failures));
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    count(task.taskType(), 1);
    if (!task.reason().equals(Success$.MODULE$)) {
      failures.addAll(task.reason().toString().lines().limit(3).toList());
    }
    if (task.taskMetrics() != null) {
      ShuffleReadMetrics read = task.taskMetrics().shuffleReadMetrics();
      count("remoteBytes", read.remoteBytesRead());
      count("remoteBytesToDisk", read.remoteBytesReadToDisk());
      count("localBytes", read.localBytesRead());
      count("mergedBytes", read.localMergedBytesRead() + read.remoteMergedBytesRead());
      count("blocks", read.totalBlocksFetched());
      count("records", read.recordsRead());
      if (task.reason().equals(Success$.MODULE$)) {
        count("recordsWritten", task.taskMetrics().shuffleWriteMetrics().recordsWritten());
        count("bytesWritten", task.taskMetrics().shuffleWriteMetrics().bytesWritten());
        count("writeTime", task.taskMetrics().shuffleWriteMetrics().writeTime());
        count("peakMemory", task.taskMetrics().peakExecutionMemory());
        count("spilledBytes", task.taskMetrics().diskBytesSpilled());
        count("mapsThatSpilled", Long.signum(task.taskMetrics().diskBytesSpilled()));
      }
    }
  }

  private void count(String key, long amount) {
    counts.merge(key, amount, Long::sum);
  }

  private Map<String, Long> pluginTotals() {
    Map<String, Long> bytes = new TreeMap<>();
    if (spark.getConf().contains("spark.shuffle.multirail.include")) {
      RailTotals totals = MultirailShuffleManager.totals();
      totals.rails().forEach(rail -> bytes.put(rail.name, rail.fetchedBytes));
      bytes.put("railBytes", totals.fetchedBytes());
      for (BlockKind kind : BlockKind.values()) {
        bytes.put(kind.name(), totals.fetchedBytes(kind));
        bytes.put("stock" + kind.name(), totals.stockBytes(kind));
      }
      bytes.put("fallbackBytes", totals.fallbackBytes());
    }
    return bytes;
  }
}
