package io.multirail.lab.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Command;
import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Set-ups in which the plugin cannot work, and what the driver's log says of each. */
@LongRun
class DriverWarningsIT extends InLab {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  @Test
  void aFirewallDropsAllOfThePortRange() throws IOException {
    Fabric fabric = Fabric.withManagement(lab(), 2, 2);
    for (Host worker : fabric.workers()) {
      worker.configure("nft add table inet wall");
      worker.configure("nft add chain inet wall in { type filter hook input priority 0 ; }");
      worker.configure("nft add rule inet wall in tcp dport 7400-7403 drop");
    }

    List<String> warnings =
        warningsOfARead(fabric, Map.of(), Map.of("spark.shuffle.multirail.portRange", "7400-7403"));

    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("TCP port 7400", "open those TCP ports");
    assertThat(Files.readAllLines(executorLog()))
        .filteredOn(line -> line.contains(" WARN "))
        .anyMatch(line -> line.contains("TCP port 7400"))
        .noneMatch(line -> line.contains("set include="));
  }

  @Test
  void theShuffleServiceIsSparksOwn() {
    List<String> warnings =
        warningsOfARead(
            Fabric.withManagement(lab(), 2, 2),
            Map.of(
                "spark.shuffle.service.enabled",
                "true",
                "spark.shuffle.service.db.enabled",
                "false"),
            Map.of());

    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("is not a MultirailShuffleService", "replace Spark's shuffle service");
  }

  @Test
  void twoExecutorsOfAHostShareOnePort() {
    Map<String, String> conf =
        Map.of(
            "spark.shuffle.multirail.portRange",
            "7400-7400",
            "spark.executor.cores",
            "1",
            "spark.port.maxRetries",
            "4");

    assertThat(warningsOfARead(Fabric.withManagement(lab(), 2, 2), Map.of(), conf))
        .singleElement()
        .asString()
        .contains("portRange 7400", "the range is used up");
  }

  @Test
  void spark3sExecutorsGetTheJarTooLate() {
    SparkCluster cluster =
        new SparkCluster(
            Fabric.withManagement(lab(), 2, 1),
            "3.5.10",
            Map.of("spark.deploy.maxExecutorRetries", "-1"));
    Map<String, String> conf = SparkCluster.pluginConf(Map.of());
    conf.put("spark.jars", conf.remove("spark.executor.extraClassPath"));
    Command submit =
        cluster
            .submit(conf)
            .args(
                "--class", "io.multirail.benchmarks.read.ShuffleConsole", Project.benchmarksJar());

    try (Running driver = submit.start()) {
      assertThat(driver.awaitLine(line -> line.contains("WARN MultirailShuffleManager"), PATIENCE))
          .contains("jar is missing", "spark.executor.extraClassPath");
    }
  }

  private List<String> warningsOfARead(
      Fabric fabric, Map<String, String> site, Map<String, String> more) {
    SparkCluster cluster = new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, site);
    Map<String, String> conf = SparkCluster.pluginConf(Map.of("exclude", Fabric.MANAGEMENT));
    conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    conf.putAll(more);
    try (Application application = new Application(cluster, "warnings", conf)) {
      Shuffle shuffle = Shuffle.ofLargeBlocks(16 * MIB, cluster.slots());
      application.write(shuffle);
      application.read(shuffle, shuffle.waves());
      assertThat(application.failedTasks()).isZero();
      return application
          .log()
          .lines()
          .filter(line -> line.contains("WARN MultirailShuffleManager"))
          .toList();
    }
  }

  private Path executorLog() throws IOException {
    try (Stream<Path> files = Files.walk(lab().directory().resolve("worker1"))) {
      return files.filter(file -> file.endsWith("stderr")).findAny().orElseThrow();
    }
  }
}
