package io.multirail.spark.jobs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Shuffles to which something happens. */
final class Mishaps {
  private Mishaps() {}

  /** Spoils a map output on disk, and has another executor read it. */
  static Object corruptMapOutput(JavaSparkContext spark) throws IOException {
    List<Path> earlier = mapOutputs();
    JavaPairRDD<Integer, String> shuffled = fromOneMapper(spark);
    String mapper = shuffled.first()._2();
    for (Path file : mapOutputs()) {
      if (!earlier.contains(file)) {
        Files.write(file, new byte[(int) Files.size(file)]);
      }
    }
    shuffled.foreachPartition(
        records -> {
          if (!SparkEnv.get().executorId().equals(mapper)) {
            records.forEachRemaining(record -> {});
          }
        });
    return shuffled.count();
  }

  /** Reads a map output after it has migrated to an executor that ran no map task. */
  static Object decommissionMapper(JavaSparkContext spark) throws InterruptedException {
    JavaPairRDD<Integer, String> shuffled = fromOneMapper(spark);
    // Read to the end, or Spark would leave this fetch out of its count of remote bytes.
    String mapper = shuffled.values().collect().get(0);
    UploadJobs.retire(spark, mapper);
    return shuffled.values().filter(mapper::equals).count();
  }

  /** Reads a map output whose executor is frozen. Returns when and why the job failed. */
  static Object freezeMapper(JavaSparkContext spark) throws IOException, InterruptedException {
    JavaPairRDD<Integer, Long> shuffled =
        Workloads.randomRecords(spark, 1, 1000, 1)
            .mapValues(value -> ProcessHandle.current().pid())
            .partitionBy(new HashPartitioner(2));
    long mapper = shuffled.values().collect().get(0);
    signal("STOP", mapper);
    long startNanos = System.nanoTime();
    try {
      return shuffled.count() + " records";
    } catch (Exception e) { // Scala throws SparkException undeclared.
      return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos) + " s: " + e;
    } finally {
      signal("CONT", mapper);
    }
  }

  /** Tasks that end with their fetches under way. */
  static Object abandonFetches(JavaSparkContext spark) {
    return Workloads.randomRecords(spark, 8, 64, 64 << 10)
        .partitionBy(new HashPartitioner(4))
        .mapPartitions(records -> List.of(records.next()._1()).iterator())
        .count();
  }

  /** 1,000 records, whose values name the executor that wrote them. */
  private static JavaPairRDD<Integer, String> fromOneMapper(JavaSparkContext spark) {
    return Workloads.randomRecords(spark, 1, 1000, 1)
        .mapValues(value -> SparkEnv.get().executorId())
        .partitionBy(new HashPartitioner(2));
  }

  private static void signal(String name, long pid) throws IOException, InterruptedException {
    if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start().waitFor() != 0) {
      throw new IOException("Cannot send " + name + " to executor " + pid);
    }
  }

  private static List<Path> mapOutputs() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(System.getenv("SPARK_LOCAL_DIRS")))) {
      return files.filter(file -> file.toString().endsWith(".data")).toList();
    }
  }
}
