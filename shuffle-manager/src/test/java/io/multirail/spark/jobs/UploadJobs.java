package io.multirail.spark.jobs;

import io.multirail.spark.MultirailShuffleManager;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.RailTotals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.ExecutorDecommissionInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import scala.Option;
import scala.Tuple2;

/** Jobs whose blocks Spark copies or moves. Each record names the executor that made it. */
final class UploadJobs {
  private static final int RECORDS = 144;
  private static final int RECORD_BYTES = 64 << 10;
  private static final long BYTES = (long) RECORDS * RECORD_BYTES;

  private UploadJobs() {}

  /** For each level, how many executors hold a right copy of one block. */
  static Object replicas(JavaSparkContext spark) throws InterruptedException {
    List<StorageLevel> levels =
        new ArrayList<>(
            List.of(
                StorageLevel.MEMORY_ONLY_2(),
                StorageLevel.MEMORY_ONLY_SER_2(),
                StorageLevel.DISK_ONLY_2()));
    if (spark.getConf().contains("spark.memory.offHeap.size")) {
      levels.add(StorageLevel.apply(false, true, true, false, 2));
    }
    long before = counted(BlockKind.REPLICA);
    List<Long> holders = new ArrayList<>();
    for (StorageLevel level : levels) {
      JavaPairRDD<String, byte[]> cached = records(spark).persist(level);
      cached.count();
      RDDBlockId id = new RDDBlockId(cached.id(), 0);
      holders.add(
          spark
              .parallelize(List.of(0, 1), 2)
              .map(any -> holdsRightCopy(id) ? SparkEnv.get().executorId() : "")
              .collect()
              .stream()
              .filter(holder -> !holder.isEmpty())
              .distinct()
              .count());
      cached.unpersist(true);
    }
    awaitCount(BlockKind.REPLICA, before + levels.size() * BYTES);
    return holders;
  }

  /** Whether a shuffle and its cached input are those of their executor, after that has retired. */
  static Object handOver(JavaSparkContext spark) throws InterruptedException {
    JavaPairRDD<String, byte[]> cached = records(spark).persist(StorageLevel.MEMORY_AND_DISK());
    JavaPairRDD<String, byte[]> shuffled = cached.partitionBy(new HashPartitioner(2));
    String maker = shuffled.keys().collect().get(0);
    long replicas = counted(BlockKind.REPLICA);
    retire(spark, maker);
    awaitCount(BlockKind.MIGRATED, BYTES);
    awaitCount(BlockKind.REPLICA, replicas + BYTES);
    return Stream.of(cached, shuffled)
        .allMatch(
            records ->
                records.keys().collect().stream().allMatch(maker::equals)
                    && areRight(records.values().collect()));
  }

  static void retire(JavaSparkContext spark, String executorId) throws InterruptedException {
    CountDownLatch gone = new CountDownLatch(1);
    spark
        .sc()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
                gone.countDown();
              }
            });
    ((CoarseGrainedSchedulerBackend) spark.sc().schedulerBackend())
        .decommissionExecutor(
            executorId, new ExecutorDecommissionInfo("a test", Option.empty()), true, false);
    gone.await();
  }

  private static JavaPairRDD<String, byte[]> records(JavaSparkContext spark) {
    return spark
        .parallelize(List.of(0), 1)
        .flatMapToPair(
            any ->
                IntStream.range(0, RECORDS)
                    .mapToObj(number -> new Tuple2<>(SparkEnv.get().executorId(), record(number)))
                    .iterator());
  }

  private static boolean holdsRightCopy(RDDBlockId id) {
    scala.collection.Iterator<Object> records =
        SparkEnv.get().blockManager().getLocalValues(id).get().data();
    List<byte[]> values = new ArrayList<>();
    while (records.hasNext()) {
      values.add((byte[]) ((Tuple2<?, ?>) records.next())._2());
    }
    return areRight(values);
  }

  private static boolean areRight(List<byte[]> values) {
    return values.size() == RECORDS
        && IntStream.range(0, RECORDS)
            .allMatch(number -> Arrays.equals(values.get(number), record(number)));
  }

  private static byte[] record(int number) {
    byte[] record = new byte[RECORD_BYTES];
    new SplittableRandom(number).nextBytes(record);
    return record;
  }

  /** A receiver counts an upload in its next report. */
  private static void awaitCount(BlockKind kind, long bytes) throws InterruptedException {
    while (counted(kind) < bytes) {
      Thread.sleep(50);
    }
  }

  private static long counted(BlockKind kind) {
    RailTotals totals = MultirailShuffleManager.totals();
    return totals.fetchedBytes(kind) + totals.stockBytes(kind);
  }
}
