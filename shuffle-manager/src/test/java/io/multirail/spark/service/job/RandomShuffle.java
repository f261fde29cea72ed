package io.multirail.spark.service.job;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleManager;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import scala.Product2;
import scala.Tuple2;
import scala.reflect.ClassTag$;

/** 64 MiB of random records in 4 by 8 blocks. Two executors take part in each step. */
final class RandomShuffle {
  private static final int MAPS = 4;
  private static final int REDUCERS = 8;
  private static final int BATCH_READERS = 4;
  private static final int RECORDS_PER_MAP = 256;
  private static final int RECORD_BYTES = 64 << 10;

  private final JavaSparkContext spark;
  private final String directory;
  private final JavaPairRDD<Integer, byte[]> shuffled;
  private final long expectedSum;
  private JavaPairRDD<Integer, byte[]> cached;
  private int meetings;

  RandomShuffle(JavaSparkContext spark, String directory) {
    this.spark = spark;
    this.directory = directory;
    shuffled =
        tasks(MAPS)
            .flatMapToPair(RandomShuffle::recordsOf)
            .partitionBy(new HashPartitioner(REDUCERS));
    expectedSum = IntStream.range(0, MAPS).mapToLong(map -> sum(recordsOf(map))).sum();
  }

  void write() {
    shuffled.map(record -> 0).collectPartitions(new int[] {0});
  }

  void read() {
    String meeting = nextMeeting();
    check(
        shuffled.mapPartitions(
            records -> {
              meetAnotherExecutor(meeting);
              return List.of(sum(records)).iterator();
            }));
  }

  void cacheOnDisk() {
    cached = tasks(MAPS).flatMapToPair(RandomShuffle::recordsOf).persist(StorageLevel.DISK_ONLY());
    cached.count();
  }

  /** Each of two executors reads all the cached blocks, and may compute none. */
  void readCache() {
    int id = cached.id();
    List<Long> sums =
        tasks(2)
            .map(
                reader -> {
                  long sum = 0;
                  for (int map = 0; map < MAPS; map++) {
                    scala.collection.Iterator<Object> records =
                        SparkEnv.get()
                            .blockManager()
                            .get(new RDDBlockId(id, map), ClassTag$.MODULE$.apply(Tuple2.class))
                            .get()
                            .data();
                    while (records.hasNext()) {
                      Tuple2<?, ?> record = (Tuple2<?, ?>) records.next();
                      sum += checksum(new Tuple2<>((Integer) record._1(), (byte[]) record._2()));
                    }
                  }
                  return sum;
                })
            .collect();
    sums.forEach(sum -> check(spark.parallelize(List.of(sum), 1)));
  }

  /**
   * Each task reads all partitions, since Spark sends a reducer to the host that merged its own.
   */
  void readEverywhere() throws ReflectiveOperationException {
    ShuffleHandle handle = shuffleHandle();
    tasks(MAPS)
        .map(
            task ->
                IntStream.range(0, BATCH_READERS)
                    .mapToLong(reader -> sumOfRange(handle, reader))
                    .sum())
        .collect()
        .forEach(sum -> check(spark.parallelize(List.of(sum), 1)));
  }

  /** As Spark SQL reads coalesced partitions. */
  void readInBatches() throws ReflectiveOperationException {
    String property = SortShuffleManager.FETCH_SHUFFLE_BLOCKS_IN_BATCH_ENABLED_KEY();
    spark.setLocalProperty(property, "true");
    ShuffleHandle handle = shuffleHandle();
    check(tasks(BATCH_READERS).map(reader -> sumOfRange(handle, reader)));
    spark.setLocalProperty(property, null);
  }

  /** By reflection, as the type of the list differs between Scala versions. */
  private ShuffleHandle shuffleHandle() throws ReflectiveOperationException {
    scala.collection.Iterable<?> dependencies =
        (scala.collection.Iterable<?>) RDD.class.getMethod("dependencies").invoke(shuffled.rdd());
    return ((ShuffleDependency<?, ?, ?>) dependencies.iterator().next()).shuffleHandle();
  }

  private static long sumOfRange(ShuffleHandle handle, int reader) {
    ShuffleManager manager = SparkEnv.get().shuffleManager();
    TaskContext task = TaskContext.get();
    int width = REDUCERS / BATCH_READERS;
    scala.collection.Iterator<Product2<Integer, byte[]>> records =
        manager
            .<Integer, byte[]>getReader(
                handle,
                0,
                Integer.MAX_VALUE,
                reader * width,
                (reader + 1) * width,
                task,
                task.taskMetrics().createTempShuffleReadMetrics())
            .read();
    long sum = 0;
    while (records.hasNext()) {
      sum += checksum(records.next());
    }
    return sum;
  }

  private void check(JavaRDD<Long> sums) {
    long sum = sums.reduce(Long::sum);
    if (sum != expectedSum) {
      throw new IllegalStateException("Wrong result: " + sum + " in place of " + expectedSum);
    }
  }

  private JavaRDD<Integer> tasks(int count) {
    String meeting = nextMeeting();
    return spark
        .parallelize(IntStream.range(0, count).boxed().toList(), count)
        .map(
            number -> {
              meetAnotherExecutor(meeting);
              return number;
            });
  }

  private String nextMeeting() {
    return directory + "/meeting-" + spark.sc().applicationId() + "-" + ++meetings;
  }

  /** Or the executor that starts first would do all the work, and nothing would be remote. */
  private static void meetAnotherExecutor(String meeting) throws IOException, InterruptedException {
    Files.createDirectories(Path.of(meeting, SparkEnv.get().executorId()));
    while (new File(meeting).list().length < 2) {
      Thread.sleep(20);
    }
  }

  private static Iterator<Tuple2<Integer, byte[]>> recordsOf(int map) {
    SplittableRandom random = new SplittableRandom(map);
    return IntStream.range(0, RECORDS_PER_MAP)
        .mapToObj(
            key -> {
              byte[] value = new byte[RECORD_BYTES];
              random.nextBytes(value);
              return new Tuple2<>(key, value);
            })
        .iterator();
  }

  private static long sum(Iterator<Tuple2<Integer, byte[]>> records) {
    long sum = 0;
    while (records.hasNext()) {
      sum += checksum(records.next());
    }
    return sum;
  }

  private static long checksum(Product2<Integer, byte[]> record) {
    CRC32C crc = new CRC32C();
    crc.update(record._1());
    crc.update(record._2());
    return crc.getValue();
  }
}
