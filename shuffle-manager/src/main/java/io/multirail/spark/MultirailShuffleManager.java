package io.multirail.spark;

import io.multirail.spark.install.Installation;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.report.WriterChoice;
import io.multirail.spark.write.FileFormat;
import io.multirail.spark.write.LeanWriter;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.jspecify.annotations.Nullable;

/**
 * The value of {@code spark.shuffle.manager}: Spark's sort shuffle, with a lean writer, and with
 * its remote fetches striped over the rails. It extends Spark's manager since Spark SQL copies
 * every row for any other.
 */
public final class MultirailShuffleManager extends SortShuffleManager {
  private final Installation installation;
  private final IndexShuffleBlockResolver resolver;

  /** Read by the first map, so that a bad setting fails what it fails in stock Spark. */
  private volatile @Nullable FileFormat format;

  /** Spark calls this before the rest of its environment exists. */
  @SuppressWarnings("ReferenceEquality")
  public MultirailShuffleManager(SparkConf conf, boolean isDriver) {
    super(conf);
    installation = new Installation(conf, isDriver, env -> env.shuffleManager() == this);
    resolver = installation.resolverOver(super.shuffleBlockResolver());
  }

  /**
   * What the rails of the running application have carried. Call it on the driver. Fetched bytes
   * are exact whenever no task that fetches is running, and otherwise a few seconds old.
   */
  public static RailTotals totals() {
    return Installation.totals();
  }

  @Override
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int startMapIndex,
      int endMapIndex,
      int startPartition,
      int endPartition,
      TaskContext context,
      ShuffleReadMetricsReporter metrics) {
    installation.prepareTask();
    ShuffleDependency<?, ?, ?> shuffle = ((BaseShuffleHandle<?, ?, ?>) handle).dependency();
    return installation.reader(
        shuffle,
        context,
        metrics,
        () ->
            super.getReader(
                handle,
                startMapIndex,
                endMapIndex,
                startPartition,
                endPartition,
                context,
                metrics));
  }

  @Override
  @SuppressWarnings("unchecked") // Spark's manager makes no other handle.
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long mapId, TaskContext context, ShuffleWriteMetricsReporter metrics) {
    BaseShuffleHandle<K, V, ?> shuffle = (BaseShuffleHandle<K, V, ?>) handle;
    WriterChoice choice = installation.chooseWriter(shuffle.dependency());
    if (!choice.isLean()) {
      return super.getWriter(handle, mapId, context, metrics);
    }
    // Spark removes and migrates only the maps that it gave a writer. This kind holds nothing.
    super.getWriter(
        new BaseShuffleHandle<>(handle.shuffleId(), shuffle.dependency()), mapId, context, metrics);
    return new LeanWriter<>(shuffle, choice, mapId, context, metrics, resolver, format());
  }

  @Override
  public IndexShuffleBlockResolver shuffleBlockResolver() {
    return resolver;
  }

  @Override
  public void stop() {
    try {
      installation.stop();
    } finally {
      super.stop();
    }
  }

  private FileFormat format() {
    FileFormat known = format;
    if (known == null) {
      known = new FileFormat(SparkEnv.get().conf());
      format = known;
    }
    return known;
  }
}
