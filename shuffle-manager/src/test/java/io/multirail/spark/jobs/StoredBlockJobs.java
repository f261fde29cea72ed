package io.multirail.spark.jobs;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.spark.Partition;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import scala.reflect.ClassTag$;

/** Jobs on two executors that each move one array. They return whether it arrived as it was. */
final class StoredBlockJobs {
  private static final int BYTES = 9 << 20;
  private static final int RECORD_BYTES = 64 << 10;
  private static final int LARGE_RECORDS = (96 << 20) / RECORD_BYTES;
  private static final int READERS = 6;

  private StoredBlockJobs() {}

  /** Both executors read a block that one of them has cached. */
  static Object cached(JavaSparkContext spark, StorageLevel level) {
    JavaRDD<byte[]> cached = spark.parallelize(List.of(0), 1).map(any -> array()).persist(level);
    cached.count();
    RDD<byte[]> blocks = cached.rdd();
    Partition only = blocks.partitions()[0];
    return bothExecutors(spark)
        .map(any -> isRight(blocks.iterator(only, TaskContext.get()).next()))
        .reduce(Boolean::logicalAnd);
  }

  /**
   * Six threads of one executor read a block of 96 MiB that the other has cached. Returns the most
   * that the holder's live heap grew meanwhile, in MiB.
   */
  static Object heapAddedByReaders(JavaSparkContext spark) {
    JavaRDD<byte[]> cached = largeCache(spark);
    RDDBlockId id = new RDDBlockId(cached.id(), 0);
    String done = System.getenv("SPARK_LOCAL_DIRS") + "/read-" + id;
    long added =
        bothExecutors(spark)
            .map(
                any -> {
                  BlockManager blocks = SparkEnv.get().blockManager();
                  if (blocks.getStatus(id).isDefined()) {
                    return heapGrowthUntil(Path.of(done));
                  }
                  awaitFile(Path.of(done + ".measuring"));
                  ExecutorService readers = Executors.newFixedThreadPool(READERS);
                  try {
                    for (Future<Long> sum :
                        readers.invokeAll(
                            Collections.<Callable<Long>>nCopies(
                                READERS, () -> checkedRead(blocks, id)))) {
                      sum.get();
                    }
                  } finally {
                    readers.shutdown();
                    Files.createFile(Path.of(done));
                  }
                  return 0L;
                })
            .reduce(Math::max);
    cached.unpersist(true);
    return added >> 20;
  }

  /**
   * One executor fetches such a block to disk. Returns the MiB that it wrote to files meanwhile.
   */
  static Object bytesWrittenToFetch(JavaSparkContext spark) {
    JavaRDD<byte[]> cached = largeCache(spark);
    RDDBlockId id = new RDDBlockId(cached.id(), 0);
    long written =
        bothExecutors(spark)
            .map(
                any -> {
                  BlockManager blocks = SparkEnv.get().blockManager();
                  if (blocks.getStatus(id).isDefined()) {
                    return 0L;
                  }
                  long before = writtenBytes();
                  checkedRead(blocks, id);
                  return writtenBytes() - before;
                })
            .reduce(Math::max);
    cached.unpersist(true);
    return written >> 20;
  }

  private static JavaRDD<byte[]> largeCache(JavaSparkContext spark) {
    JavaRDD<byte[]> cached =
        spark
            .parallelize(List.of(0), 1)
            .flatMap(
                any ->
                    IntStream.range(0, LARGE_RECORDS).mapToObj(StoredBlockJobs::record).iterator())
            .persist(StorageLevel.MEMORY_ONLY_SER());
    cached.count();
    return cached;
  }

  private static long checkedRead(BlockManager blocks, RDDBlockId id) {
    scala.collection.Iterator<Object> records =
        blocks.getRemoteValues(id, ClassTag$.MODULE$.AnyRef()).get().data();
    for (int i = 0; i < LARGE_RECORDS; i++) {
      if (!Arrays.equals((byte[]) records.next(), record(i))) {
        throw new IllegalStateException("Record " + i + " is wrong");
      }
    }
    return LARGE_RECORDS;
  }

  private static byte[] record(int number) {
    byte[] record = new byte[RECORD_BYTES];
    new SplittableRandom(number).nextBytes(record);
    return record;
  }

  private static long heapGrowthUntil(Path done) throws IOException, InterruptedException {
    long before = liveHeapBytes();
    Files.createFile(Path.of(done + ".measuring"));
    long most = before;
    while (!Files.exists(done)) {
      most = Math.max(most, liveHeapBytes());
      Thread.sleep(200);
    }
    return most - before;
  }

  private static void awaitFile(Path file) throws InterruptedException {
    while (!Files.exists(file)) {
      Thread.sleep(10);
    }
  }

  private static long liveHeapBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  /** All that the process has passed to write calls. Its requests are a few KiB of that. */
  private static long writtenBytes() throws IOException {
    return Long.parseLong(
        Files.readAllLines(Path.of("/proc/self/io")).get(1).replace("wchar: ", ""));
  }

  static Object broadcast(JavaSparkContext spark) {
    Broadcast<byte[]> array = spark.broadcast(array());
    return bothExecutors(spark).map(any -> isRight(array.value())).reduce(Boolean::logicalAnd);
  }

  static Object taskResult(JavaSparkContext spark) {
    return isRight(spark.parallelize(List.of(0), 1).map(any -> array()).collect().get(0));
  }

  /** Each has one slot, and Spark offers the two tasks to both at once. */
  private static JavaRDD<Integer> bothExecutors(JavaSparkContext spark) {
    return spark.parallelize(List.of(0, 1), 2);
  }

  private static byte[] array() {
    byte[] array = new byte[BYTES];
    new SplittableRandom(0).nextBytes(array);
    return array;
  }

  private static boolean isRight(byte[] array) {
    return Arrays.equals(array, array());
  }
}
