package io.multirail.spark.fetch;


import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.BlockStoreShuffleReader;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.sort.SortShuffleManager$;

/**
 * Builds Spark's own shuffle reader.
 *
 * @deprecated every reader fetches over the rails of its process, so ask the shuffle manager
 */
@Deprecated
public final class RailReaders {
  private RailReaders() {}

  public static <K, C> ShuffleReader<K, C> create(
      RailFetcher fetcher,
      BaseShuffleHandle<K, ?, C> shuffle,
      int startMapIndex,
      int endMapIndex,
      int startPartition,
      int endPartition,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    SparkEnv env = SparkEnv.get();
    return new BlockStoreShuffleReader<>(
        shuffle,
        env.mapOutputTracker()
            .getMapSizesByExecutorId(
                shuffle.shuffleId(), startMapIndex, endMapIndex, startPartition, endPartition),
        task,
        metrics,
        env.serializerManager(),
        env.blockManager(),
        env.mapOutputTracker(),
        SortShuffleManager$.MODULE$.canUseBatchFetch(startPartition, endPartition, task));
  }
}
