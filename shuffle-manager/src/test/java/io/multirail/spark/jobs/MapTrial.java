package io.multirail.spark.jobs;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** A seeded shuffle from two maps, and what befalls them while they write. */
record MapTrial(
    int seed, boolean ofRows, int partitions, int bytes, int meanRecordBytes, Event event)
    implements Serializable {
  /** It comes after three quarters of a map's records. */
  enum Event {
    NONE,
    MEMORY_WANTED,
    MEMORY_WANTED_BY_ANOTHER_THREAD,
    MEMORY_TAKEN,
    THROWS_ONCE,
    KILLED_ONCE
  }

  static final int MAPS = 2;

  JavaPairRDD<Integer, Object> shuffle(JavaSparkContext spark) {
    JavaPairRDD<Integer, Object> records =
        spark.parallelize(List.of(0, 1), MAPS).flatMapToPair(this::recordsOf);
    Serializer serializer =
        ofRows ? new UnsafeRowSerializer(1, null) : new KryoSerializer(spark.getConf());
    ClassTag<Integer> keys = ClassTag$.MODULE$.apply(Integer.class);
    ClassTag<Object> values = ClassTag$.MODULE$.Object();
    return JavaPairRDD.fromRDD(
        new ShuffledRDD<Integer, Object, Object>(
                records.rdd(), new HashPartitioner(partitions), keys, values, values)
            .setSerializer(serializer),
        keys,
        values);
  }

  /** A few partitions' counts and hashes. Within a map's records the order counts too. */
  String read(JavaPairRDD<Integer, Object> shuffled) {
    int[] some =
        IntStream.of(0, 1, partitions / 2, partitions - 1)
            .filter(each -> each < partitions)
            .distinct()
            .toArray();
    return Arrays.toString(
        shuffled.values().mapPartitions(MapTrial::digest).collectPartitions(some));
  }

  private static Iterator<String> digest(Iterator<Object> values) {
    long count = 0;
    long[] byMap = new long[MAPS];
    for (; values.hasNext(); count++) {
      Object value = values.next();
      byte[] content = value instanceof UnsafeRow row ? row.getBytes() : (byte[]) value;
      byMap[content[0]] = 31 * byMap[content[0]] + Arrays.hashCode(content);
    }
    return List.of(count + ":" + Arrays.hashCode(byMap)).iterator();
  }

  /** A third go to partition 0, none to partition 1, and one in a thousand is huge. */
  private Iterator<Tuple2<Integer, Object>> recordsOf(int map) {
    SplittableRandom random = new SplittableRandom(2L * seed + map);
    int count = bytes / meanRecordBytes;
    return IntStream.range(0, count)
        .mapToObj(
            index -> {
              if (index == count * 3 / 4) {
                befall();
              }
              int size =
                  random.nextInt(1000) == 0
                      ? random.nextInt(100_000)
                      : random.nextInt(2 * meanRecordBytes);
              byte[] content = new byte[16 + size / 8 * 8];
              if (random.nextInt(8) > 0) {
                random.nextBytes(content);
              }
              content[0] = (byte) map;
              UnsafeRow row = new UnsafeRow(1);
              row.pointTo(content, content.length);
              int partition = random.nextInt(3) == 0 ? 0 : random.nextInt(partitions);
              return new Tuple2<Integer, Object>(
                  partition == 1 ? 0 : partition, ofRows ? row : content);
            })
        .iterator();
  }

  private void befall() {
    TaskContext task = TaskContext.get();
    if (event == Event.NONE) {
      return;
    }
    MemoryConsumer hog =
        new MemoryConsumer(task.taskMemoryManager(), 1 << 20, MemoryMode.ON_HEAP) {
          @Override
          public long spill(long bytes, MemoryConsumer asker) {
            return 0;
          }
        };
    Runnable takeAll = () -> hog.acquireMemory(1L << 40);
    if (event == Event.MEMORY_WANTED_BY_ANOTHER_THREAD) {
      CompletableFuture.runAsync(takeAll).join();
    } else {
      takeAll.run();
    }
    // Spark's own writers fail without any memory.
    if (event == Event.MEMORY_TAKEN
        && !SparkEnv.get().conf().contains("spark.shuffle.multirail.writer")) {
      task.addTaskCompletionListener(
          (TaskCompletionListener) ended -> hog.freeMemory(hog.getUsed()));
    } else {
      hog.freeMemory(hog.getUsed());
    }
    if (task.attemptNumber() == 0 && event == Event.THROWS_ONCE) {
      throw new IllegalStateException("a planned failure");
    }
    if (task.attemptNumber() == 0 && event == Event.KILLED_ONCE) {
      task.markInterrupted("a planned kill");
      task.killTaskIfInterrupted();
    }
  }
}
