package io.multirail.lab.guest;

import io.multirail.lab.Command;
import io.multirail.lab.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A TeraSort on two executors that may neither fall back nor lose a task. */
final class SmallSort {
  static final Duration LIMIT = Duration.ofMinutes(8);

  /** Half of what is sorted crosses the rails. */
  static final long REMOTE_BYTES = 6 << 20;

  private SmallSort() {}

  /**
   * @param home becomes its SPARK_HOME, and so keeps the executors' logs
   * @param settings further ones, without {@code spark.}
   */
  static Command command(Path spark, Path home, Path data, String jvmOption, List<String> settings)
      throws IOException {
    return submit(spark, home, jvmOption, settings)
        .args("--class", "io.multirail.benchmarks.TeraSuite", Project.benchmarksJar())
        .args(((2 * REMOTE_BYTES) >> 20) + "m", data, 4);
  }

  /** The same application, still without a class and a jar. */
  static Command submit(Path spark, Path home, String jvmOption, List<String> settings)
      throws IOException {
    Files.createDirectories(home);
    for (String part : List.of("bin", "conf", "jars", "RELEASE")) {
      Files.createSymbolicLink(home.resolve(part), spark.resolve(part));
    }
    String options =
        String.join(" ", Guest.JVM_OPTIONS)
            + " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote "
            + jvmOption;
    Command submit =
        Command.of(home.resolve("bin/spark-submit"), "--master", "local-cluster[2,1,1024]")
            .args("--driver-class-path", Project.sparkJar(), "--driver-java-options", options)
            .env("SPARK_LOCAL_IP", "127.0.0.1");
    List<String> common =
        List.of(
            "shuffle.manager=io.multirail.spark.MultirailShuffleManager",
            "shuffle.multirail.fallback=false",
            "shuffle.readHostLocalDisk=false",
            "shuffle.reduceLocality.enabled=false",
            "executor.extraClassPath=" + Project.sparkJar(),
            "executor.extraJavaOptions=" + options,
            "task.maxFailures=1",
            "stage.maxConsecutiveAttempts=1",
            "cores.max=2",
            "scheduler.minRegisteredResourcesRatio=1",
            "scheduler.maxRegisteredResourcesWaitingTime=" + LIMIT.toSeconds() + "s",
            "ui.enabled=false");
    for (List<String> some : List.of(common, settings)) {
      some.forEach(setting -> submit.args("--conf", "spark." + setting));
    }
    return submit;
  }
}
