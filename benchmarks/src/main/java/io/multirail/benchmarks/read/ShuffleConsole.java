package io.multirail.benchmarks.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.benchmarks.TeraGen;
import io.multirail.benchmarks.TeraSort;
import io.multirail.benchmarks.TeraValidate;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Tuple2;

/**
 * A long-lived application that runs one job per line of input, so that the network can be changed
 * between reads while the JIT stays warm. It answers each line with {@code done NANOSECONDS VALUE},
 * and exits at the first failed job or wrong result. The words of a line are parted by tabs:
 *
 * <pre>
 * write NAME MAPS REDUCERS RECORDS_PER_BLOCK RECORD_BYTES MARKER
 * writeon HOST NAME ...            the same, with all maps on that host and no reducer
 * read NAME REDUCER...             the value is the bytes fetched from other executors
 * teragen BYTES FOLDER PARTITIONS
 * terasort INPUT OUTPUT PARTITIONS
 * teravalidate INPUT OUTPUT
 * tpchtables SCALE FOLDER
 * tpchopen FOLDER QUERIES_JAR
 * tpch QUERY                       the value is a hash of the answer
 * plan REGEX                       the value is its matches in the last query's plan
 * set KEY VALUE                    changes a setting for the queries
 * tiny QUERIES
 * cache BYTES STORAGE_LEVEL
 * readcache                        the value is the records that had to be computed again
 * startreadcache                   answers at once
 * dropcache                        the value is that of the started read
 * broadcast BYTES
 * release                          gives up every executor
 * failures                         the value is the number of failed tasks so far
 * maptasks                         the same for map tasks that have ended
 * newcomers COUNT                  answers once that many more executors have come
 * gauge SOURCE.NAME                the value is the sum of a gauge over the executors
 * </pre>
 */
public final class ShuffleConsole {
  private final JavaSparkContext spark;
  private final JavaRDD<Integer> slots;
  private final Map<String, CheckedShuffle> shuffles = new HashMap<>();
  private final AtomicInteger failedTasks = new AtomicInteger();
  private final AtomicInteger mapTasks = new AtomicInteger();
  private final Semaphore newcomers = new Semaphore(0);
  private @Nullable Tpch tpch;
  private CheckedStore.@Nullable Cache cache;

  private ShuffleConsole(JavaSparkContext spark) throws TimeoutException {
    this.spark = spark;
    spark.sc().listenerBus().waitUntilEmpty();
    spark
        .sc()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onTaskEnd(SparkListenerTaskEnd end) {
                if (!end.taskInfo().successful()) {
                  failedTasks.incrementAndGet();
                } else if (end.taskType().equals("ShuffleMapTask")) {
                  mapTasks.incrementAndGet();
                }
              }

              @Override
              public void onExecutorAdded(SparkListenerExecutorAdded added) {
                newcomers.release();
              }
            });
    int count = spark.defaultParallelism();
    slots = spark.parallelize(new ArrayList<>(Collections.nCopies(count, 0)), count).cache();
    slots.count();
  }

  public static void main(String[] args) throws IOException, TimeoutException {
    SparkConf conf =
        new SparkConf()
            .setAppName("ShuffleConsole")
            .setIfMissing("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
            .set(
                "spark.metrics.conf.executor.sink.jmx.class",
                "org.apache.spark.metrics.sink.JmxSink")
            // All executors first, and map tasks only where their slot is.
            .set("spark.scheduler.minRegisteredResourcesRatio", "1")
            .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "10min")
            .set("spark.locality.wait", "1h")
            .set("spark.shuffle.reduceLocality.enabled", "false");
    try (JavaSparkContext spark = new JavaSparkContext(conf);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      ShuffleConsole console = new ShuffleConsole(spark);
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        long startNanos = System.nanoTime();
        long value = console.run(line.split("\t", -1));
        System.out.println("done " + (System.nanoTime() - startNanos) + " " + value);
      }
    }
  }

  private long run(String[] words) throws IOException, TimeoutException {
    switch (words[0]) {
      case "write":
        return write(words, slots, null);
      case "writeon":
        return write(
            Arrays.copyOfRange(words, 1, words.length),
            slotsOn(words[1], true),
            slotsOn(words[1], false));
      case "read":
        return Objects.requireNonNull(shuffles.get(words[1]), "No shuffle of that name was written")
            .read(Arrays.stream(words).skip(2).mapToInt(Integer::parseInt).toArray());
      case "teragen":
        TeraGen.run(spark, Long.parseLong(words[1]), words[2], Integer.parseInt(words[3]));
        return 0;
      case "terasort":
        TeraSort.run(spark, words[1], words[2], Integer.parseInt(words[3]));
        return 0;
      case "teravalidate":
        TeraValidate.run(spark, words[1], words[2]);
        return 0;
      case "tpchtables":
        TpchTables.write(spark, Double.parseDouble(words[1]), words[2]);
        return 0;
      case "tpchopen":
        tpch = new Tpch(words[1], words[2]);
        return 0;
      case "tpch":
        return openTables().answer(Integer.parseInt(words[1]));
      case "plan":
        return openTables().countInPlan(words[1]);
      case "set":
        openTables().set(words[1], words[2]);
        return 0;
      case "tiny":
        TinyQueries.run(Integer.parseInt(words[1]));
        return 0;
      case "cache":
        cache =
            new CheckedStore(spark, slots)
                .cache(Long.parseLong(words[1]), StorageLevel.fromString(words[2]));
        return 0;
      case "readcache":
        return filledCache().readRemotely();
      case "startreadcache":
        filledCache().startReading();
        return 0;
      case "dropcache":
        return filledCache().drop();
      case "broadcast":
        new CheckedStore(spark, slots).broadcast(Long.parseLong(words[1]));
        return 0;
      case "release":
        return slots.map(slot -> SparkEnv.get().executorId()).collect().stream()
            .distinct()
            .filter(spark.sc()::killExecutor)
            .count();
      case "failures":
        spark.sc().listenerBus().waitUntilEmpty();
        return failedTasks.get();
      case "maptasks":
        spark.sc().listenerBus().waitUntilEmpty();
        return mapTasks.get();
      case "newcomers":
        newcomers.acquireUninterruptibly(Integer.parseInt(words[1]));
        return 0;
      case "gauge":
        return sumOfGauge(words[1]);
      default:
        throw new IllegalArgumentException("Unknown command: " + words[0]);
    }
  }

  private long write(String[] words, JavaRDD<Integer> writers, @Nullable JavaRDD<Integer> readers) {
    CheckedShuffle.Shape shape =
        new CheckedShuffle.Shape(
            Integer.parseInt(words[2]),
            Integer.parseInt(words[3]),
            Integer.parseInt(words[4]),
            Integer.parseInt(words[5]),
            words[6]);
    CheckedShuffle shuffle = new CheckedShuffle(spark, writers, readers, shape);
    shuffles.put(words[1], shuffle);
    return shuffle.read(0);
  }

  /** The slots of that host, or all others. */
  private JavaRDD<Integer> slotsOn(String host, boolean own) {
    List<String> hosts =
        new ArrayList<>(
            slots.map(slot -> SparkEnv.get().blockManager().blockManagerId().host()).collect());
    return PartitionPruningRDD.create(
            slots.rdd(),
            (Function1<Object, Object> & Serializable)
                index -> hosts.get((Integer) index).equals(host) == own)
        .toJavaRDD();
  }

  private CheckedStore.Cache filledCache() {
    return Objects.requireNonNull(cache, "Nothing is cached");
  }

  private Tpch openTables() {
    return Objects.requireNonNull(tpch, "No tables are open");
  }

  private long sumOfGauge(String name) {
    Map<String, Long> byExecutor =
        slots
            .mapToPair(slot -> new Tuple2<>(SparkEnv.get().executorId(), gauge(name)))
            .collectAsMap();
    return byExecutor.values().stream().mapToLong(Long::longValue).sum();
  }

  private static long gauge(String name) throws JMException {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    ObjectName bean =
        beans.queryNames(new ObjectName("metrics:name=*." + name + ",*"), null).stream()
            .findAny()
            .orElseThrow(() -> new JMException("This executor has no gauge " + name));
    return (Long) beans.getAttribute(bean, "Value");
  }
}
