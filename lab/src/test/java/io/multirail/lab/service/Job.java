package io.multirail.lab.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Command;
import io.multirail.lab.Running;
import io.multirail.lab.TestJobs;
import io.multirail.lab.net.Lab;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A running {@code ServiceJob}, which checks its own results. It ends with the lab. */
final class Job {
  static final Duration LIMIT = Duration.ofMinutes(2);

  /** Quick to release executors and to ask for new ones. Any fallback fails the fetch. */
  static final Map<String, String> CONF =
      Map.of(
          "spark.dynamicAllocation.executorIdleTimeout", "2s",
          "spark.dynamicAllocation.schedulerBacklogTimeout", "1s",
          "spark.dynamicAllocation.maxExecutors", "2",
          "spark.executor.cores", "2",
          "spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
          "spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
          "spark.locality.wait", "0",
          "spark.shuffle.multirail.fallback", "false");

  /** What one step moved, by Spark's task metrics and by the plugin's totals. */
  record Moved(Map<String, Long> counts) {
    long get(String key) {
      assertThat(counts).containsKey(key);
      return counts.get(key);
    }

    Moved withNothingRepeated() {
      assertThat(counts).containsEntry("mapTasks", 0L).containsEntry("failedTasks", 0L);
      return this;
    }

    Moved stripedOver(List<String> rails) {
      for (String rail : rails) {
        assertThat(get(rail)).as("%s in %s", rail, counts).isGreaterThan(get("remoteBytes") / 10);
      }
      assertThat(get("railBytes")).as("%s", counts).isGreaterThanOrEqualTo(get("remoteBytes"));
      assertThat(get("remoteBytes")).isGreaterThan(16 << 20);
      assertThat(get("fallbackBytes")).isZero();
      return this;
    }
  }

  private final Running driver;

  /**
   * @param submit {@code spark-submit} with its options
   */
  Job(Lab lab, Command submit) {
    Path jar = TestJobs.pack(lab, "io/multirail/spark/service/job");
    driver =
        submit
            .args("--class", "io.multirail.spark.service.job.ServiceJob", jar, lab.directory())
            .start();
    lab.onClose(
        () -> {
          lab.save("driver-" + System.nanoTime() + ".log", driver.output());
          driver.close();
        });
  }

  Moved run(String step) {
    start(step);
    return await();
  }

  void start(String step) {
    driver.send(step);
  }

  Moved await() {
    String answer = driver.awaitLine(line -> line.startsWith("MOVED "), LIMIT);
    Map<String, Long> counts = new TreeMap<>();
    for (String count : answer.substring("MOVED ".length()).split(" ", -1)) {
      String[] parts = count.split("=", -1);
      counts.put(parts[0], Long.parseLong(parts[1]));
    }
    return new Moved(counts);
  }

  void finish() {
    driver.closeInput();
    driver.await(LIMIT).checked();
  }
}
