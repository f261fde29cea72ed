package io.multirail.spark.service.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.spark.MultirailShuffleManager;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.RailTotals;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.shuffle.sort.SortShuffleManager;

/**
 * The application of the lab's shuffle-service tests. It takes each step that its standard input
 * names, answers with what the step moved, and exits at a wrong result.
 */
public final class ServiceJob extends SparkListener {
  private final Map<String, Long> counts = new ConcurrentHashMap<>();
  private final Set<String> liveWriters = ConcurrentHashMap.newKeySet();

  private ServiceJob() {}

  /** The argument is a directory that all executors can write to. */
  public static void main(String[] args) throws Exception {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("ServiceJob"))) {
      ServiceJob job = new ServiceJob();
      spark.sc().addSparkListener(job);
      RandomShuffle shuffle = new RandomShuffle(spark, args[0]);
      BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String step = in.readLine(); step != null; step = in.readLine()) {
        Map<String, Long> before = job.totals();
        switch (step) {
          case "write" -> shuffle.write();
          case "awaitRelease" -> job.awaitRelease();
          case "read" -> shuffle.read();
          case "readEverywhere" -> shuffle.readEverywhere();
          case "cache" -> shuffle.cacheOnDisk();
          case "readCache" -> shuffle.readCache();
          case "readInBatches" -> shuffle.readInBatches();
          default -> throw new IllegalArgumentException("Unknown step " + step);
        }
        spark.sc().listenerBus().waitUntilEmpty();
        StringBuilder answer = new StringBuilder("MOVED");
        job.totals()
            .forEach(
                (key, n) -> answer.append(" " + key + "=" + (n - before.getOrDefault(key, 0L))));
        System.out.println(answer);
      }
    }
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    boolean isMap = task.taskType().equals("ShuffleMapTask");
    if (isMap) {
      liveWriters.add(task.taskInfo().executorId());
    }
    count("mapTasks", isMap ? 1 : 0);
    count("failedTasks", task.taskInfo().successful() ? 0 : 1);
    if (task.taskMetrics() != null) {
      ShuffleReadMetrics read = task.taskMetrics().shuffleReadMetrics();
      count("remoteBytes", read.remoteBytesRead());
      count("remoteBytesToDisk", read.remoteBytesReadToDisk());
      count("remoteMergedBytes", read.remoteMergedBytesRead());
      count("mergedFallbacks", read.mergedFetchFallbackCount());
      count("blocks", read.totalBlocksFetched());
    }
  }

  @Override
  public synchronized void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
    liveWriters.remove(removed.executorId());
    notifyAll();
  }

  private synchronized void awaitRelease() throws InterruptedException {
    while (!liveWriters.isEmpty()) {
      wait();
    }
  }

  private void count(String key, long amount) {
    counts.merge(key, amount, Long::sum);
  }

  private Map<String, Long> totals() {
    Map<String, Long> all = new TreeMap<>(counts);
    if (SparkEnv.get().shuffleManager().getClass() == SortShuffleManager.class) {
      return all;
    }
    RailTotals plugin = MultirailShuffleManager.totals();
    plugin.rails().forEach(rail -> all.put(rail.name, rail.fetchedBytes));
    all.put("railBytes", plugin.fetchedBytes(BlockKind.SHUFFLE));
    all.put("mergedRailBytes", plugin.fetchedBytes(BlockKind.MERGED));
    all.put("cachedRailBytes", plugin.fetchedBytes(BlockKind.CACHED));
    all.put("pushedBytes", plugin.stockBytes(BlockKind.PUSHED));
    all.put("fallbackBytes", plugin.fallbackBytes());
    return all;
  }
}
