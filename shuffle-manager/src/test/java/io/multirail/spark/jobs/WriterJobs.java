package io.multirail.spark.jobs;

import io.multirail.spark.jobs.MapTrial.Event;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.zip.Adler32;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.network.shuffle.checksum.ShuffleChecksumHelper;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** Jobs whose results must be the same whichever writer ran. */
final class WriterJobs {
  private static final int MIB = 1 << 20;
  private static final int[] PARTITIONS = {1, 2, 7, 200, 201, 2000};

  private WriterJobs() {}

  static Object shapes(JavaSparkContext spark) throws IOException {
    List<MapTrial> trials = new ArrayList<>();
    for (int seed = 0; seed < 2 * PARTITIONS.length; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      trials.add(
          new MapTrial(
              seed,
              seed % 2 == 0,
              PARTITIONS[seed / 2 % PARTITIONS.length],
              seed == 3 ? 0 : 1 << random.nextInt(10, 22),
              8 << random.nextInt(12),
              Event.NONE));
    }
    trials.add(new MapTrial(1, true, 100_000, 4 * MIB, 32, Event.NONE));
    trials.add(new MapTrial(2, true, 5, 48 * MIB, 100_000, Event.NONE));
    return run(spark, trials);
  }

  static Object underPressure(JavaSparkContext spark) throws IOException {
    return run(
        spark,
        List.of(
            new MapTrial(1, true, 200, 12 * MIB, 200, Event.MEMORY_WANTED),
            new MapTrial(2, false, 3, 12 * MIB, 100_000, Event.MEMORY_WANTED_BY_ANOTHER_THREAD),
            new MapTrial(3, true, 2000, 32 * MIB, 500, Event.MEMORY_TAKEN)));
  }

  static Object retried(JavaSparkContext spark) throws IOException {
    return run(
        spark,
        List.of(
            new MapTrial(1, true, 20, 12 * MIB, 2000, Event.THROWS_ONCE),
            new MapTrial(2, false, 300, 12 * MIB, 2000, Event.KILLED_ONCE)));
  }

  /** The kernel refuses to let a file grow: first the map's own, and then a spill. */
  static Object fullDisk(JavaSparkContext spark) throws IOException, InterruptedException {
    List<Long> executors =
        spark
            .parallelize(List.of(0, 1), 2)
            .map(
                any -> {
                  Thread.sleep(500);
                  return ProcessHandle.current().pid();
                })
            .collect();
    List<Object> outcomes = new ArrayList<>();
    limitFiles(executors, Integer.toString(MIB));
    try {
      for (Event event : List.of(Event.NONE, Event.MEMORY_WANTED)) {
        MapTrial trial = new MapTrial(1, true, 300, 12 * MIB, 2000, event);
        try {
          outcomes.add(trial.read(trial.shuffle(spark)));
        } catch (Exception e) {
          // Scala throws SparkException undeclared.
          outcomes.add(e.getMessage().contains("File too large") ? "refused" : e);
        }
      }
    } finally {
      limitFiles(executors, "unlimited");
    }
    return outcomes;
  }

  /** What adaptive execution and the scheduler learn of a SQL shuffle. */
  static Object rowStatistics() throws ReflectiveOperationException {
    SparkSession sql = SparkSession.builder().getOrCreate().newSession();
    sql.conf().set("spark.sql.adaptive.enabled", "false");
    sql.conf().set("spark.sql.shuffle.orderIndependentChecksum.enabled", "true");
    Dataset<Row> rows =
        sql.sql(
            "SELECT /*+ REPARTITION(3, id) */ id, repeat('x', int(id % 50)) FROM range(0, 20000, 1, 2)");
    List<Object> facts = new ArrayList<>(List.of(rows.collectAsList().size()));
    ShuffleExchangeExec exchange = (ShuffleExchangeExec) rows.queryExecution().executedPlan();
    facts.add(exchange.longMetric("dataSize").value());
    facts.add(exchange.longMetric("shuffleRecordsWritten").value());
    if (MethodUtils.getAccessibleMethod(MapStatus.class, "checksumValue") != null) {
      MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
      for (MapStatus map :
          tracker.shuffleStatuses().apply(exchange.shuffleDependency().shuffleId()).mapStatuses()) {
        facts.add(MapStatus.class.getMethod("checksumValue").invoke(map));
      }
    }
    return facts;
  }

  static Object temporaryFiles() {
    return files("temp_.*|shuffle_.*\\.(data|index)\\..*");
  }

  /** Spark forgets a shuffle that nothing refers to any more. */
  static Object filesAfterCleaning() {
    ManagementFactory.getMemoryMXBean().gc();
    return files("shuffle_0_.*");
  }

  private static Object run(JavaSparkContext spark, List<MapTrial> trials) throws IOException {
    // Its keys keep Spark from removing the files that are yet to be looked at.
    Map<Object, String> results = new LinkedHashMap<>();
    for (MapTrial trial : trials) {
      JavaPairRDD<Integer, Object> shuffled = trial.shuffle(spark);
      results.put(shuffled, trial.seed() + "=" + trial.read(shuffled));
      int id = spark.sc().newShuffleId() - 1;
      List<Path> outputs = files("shuffle_" + id + "_\\d+_0\\.data");
      // Spark's own writers make no data file for an empty map.
      if (trial.bytes() > 0 && outputs.size() != MapTrial.MAPS) {
        throw new IllegalStateException(trial + " left " + outputs);
      }
      for (Path data : outputs) {
        diagnose(data);
      }
    }
    return List.copyOf(results.values());
  }

  private static void diagnose(Path data) throws IOException {
    String stem = data.getFileName().toString().replace(".data", "");
    LongBuffer index =
        ByteBuffer.wrap(Files.readAllBytes(files(stem + "\\.index").get(0))).asLongBuffer();
    Path checksums = files(stem + "\\.checksum\\.ADLER32").get(0);
    byte[] bytes = Files.readAllBytes(data);
    for (int partition = 0; partition < index.limit() - 1; partition += 1 + index.limit() / 50) {
      ByteBuffer block =
          ByteBuffer.wrap(bytes)
              .position((int) index.get(partition))
              .limit((int) index.get(partition + 1));
      Adler32 byReader = new Adler32();
      byReader.update(block.slice());
      Object verdict =
          ShuffleChecksumHelper.diagnoseCorruption(
              "ADLER32",
              checksums.toFile(),
              partition,
              new NioManagedBuffer(block.slice()),
              byReader.getValue());
      if (!verdict.toString().equals("CHECKSUM_VERIFY_PASS")) {
        throw new IllegalStateException(data + ", " + partition + ": " + verdict);
      }
    }
  }

  private static void limitFiles(List<Long> pids, String bytes)
      throws IOException, InterruptedException {
    for (long pid : pids) {
      if (new ProcessBuilder("prlimit", "--pid", "" + pid, "--fsize=" + bytes + ":")
              .start()
              .waitFor()
          != 0) {
        throw new IOException("Cannot limit executor " + pid);
      }
    }
  }

  /** With java.io, which does not mind files that vanish meanwhile. */
  private static List<Path> files(String pattern) {
    List<Path> found = new ArrayList<>();
    Deque<File> rest = new ArrayDeque<>(List.of(new File(System.getenv("SPARK_LOCAL_DIRS"))));
    while (!rest.isEmpty()) {
      File next = rest.pop();
      rest.addAll(List.of(Objects.requireNonNullElse(next.listFiles(), new File[0])));
      if (next.getName().matches(pattern)) {
        found.add(next.toPath());
      }
    }
    return found;
  }
}
