package io.multirail.lab.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.multirail.lab.Await;
import io.multirail.lab.LongRun;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.node.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A Spark cluster on its way from the latest release to this code. */
@LongRun
class UpgradeIT extends InLab {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final LastRelease release = LastRelease.require();
  private Fabric fabric;
  private SparkCluster cluster;

  @BeforeEach
  void startTheCluster() {
    Prerequisites.requirePrograms("curl");
    fabric = Fabric.withManagement(lab(), 2, 2);
    fabric.shape(List.of(100, 100));
    lab().save("spark-defaults.conf", "spark.shuffle.multirail.include rail0,rail1\n");
    cluster = new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, Map.of());
  }

  @Test
  void eachServesTheOthersJobAndTheReleasesNamesAndEventLogCarryOver() throws IOException {
    Path events = Files.createDirectory(lab().directory().resolve("events"));

    Set<String> released = namesAfterAJob(release.sparkJar(), Project.sparkJar(), events);
    Set<String> current = namesAfterAJob(Project.sparkJar(), release.sparkJar(), lab().scratch());

    assertThat(current).containsAll(released).contains("multirail_rail_used", "/incidents/cause");
    Map<String, String> then = Json.values(history(release.sparkJar(), events));
    then.keySet().removeIf(path -> path.endsWith("/nowMbps"));
    assertThat(then)
        .containsKeys(
            "/incidents/0/cause",
            "/stages/0/bytesByRail/rail0",
            "/executors/1/rails/1/fetchedBytes");
    assertThat(Json.values(history(Project.sparkJar(), events))).containsAllEntriesOf(then);
    assertThat(Json.values(Cli.run(fabric.master(), "advise", events)))
        .containsEntry("/applications/0/damage", "\"\"")
        .containsKey("/applications/0/incidents/0/cause");
  }

  @Test
  void executorsOfAnotherReleaseThanTheDriversGetOneWarningAndSparksOwnTransfer() {
    for (List<Path> jars :
        List.of(
            List.of(Project.sparkJar(), release.sparkJar()),
            List.of(release.sparkJar(), Project.sparkJar()))) {
      try (Application application =
          new Application(
              cluster, "mixed-" + jars.get(0).getFileName(), conf(jars.get(0), jars.get(1)))) {
        Traffic rails = Traffic.sentBy(fabric.railNics());
        Shuffle shuffle = Shuffle.ofLargeBlocks(16 * MIB, cluster.slots());
        application.write(shuffle);
        application.read(shuffle, shuffle.waves());

        assertThat(application.failedTasks()).isZero();
        assertThat(application.stockTransferBytes()).isGreaterThan(7 * MIB);
        assertThat(rails.bytes()).isLessThan(MIB);
        if (jars.get(0).equals(Project.sparkJar())) {
          assertThat(application.log().lines())
              .filteredOn(line -> line.contains("WARN MultirailShuffleManager"))
              .singleElement()
              .asString()
              .contains("same Multirail jar");
        }
      }
    }
  }

  /** Returns the names of its metrics and the members of its JSON. A cable is cut under it. */
  private Set<String> namesAfterAJob(Path jobsJar, Path servicesJar, Path events) {
    List<Running> services =
        fabric.workers().stream().map(host -> cluster.startService(host, servicesJar)).toList();
    services.forEach(
        service -> service.awaitLine(line -> line.contains("Starting shuffle service"), PATIENCE));
    Map<String, String> conf = conf(jobsJar, jobsJar);
    conf.putAll(
        Map.of(
            "spark.shuffle.multirail.fallback",
            "false",
            "spark.shuffle.service.enabled",
            "true",
            "spark.ui.enabled",
            "true",
            "spark.eventLog.enabled",
            "true",
            "spark.eventLog.dir",
            events.toString(),
            "spark.metrics.conf.driver.sink.prometheusServlet.class",
            "org.apache.spark.metrics.sink.PrometheusServlet",
            "spark.metrics.conf.driver.sink.prometheusServlet.path",
            "/metrics/prometheus"));
    Nic faulty = fabric.workers().get(0).nic("rail1");
    try (Application application = new Application(cluster, "job-" + jobsJar.getFileName(), conf)) {
      Shuffle shuffle = Shuffle.ofLargeBlocks(64 * MIB, cluster.slots());
      application.write(shuffle);
      Traffic sent = Traffic.sentBy(fabric.railNics());
      application.read(shuffle, shuffle.waves());
      assertThat(fabric.railNames()).allMatch(rail -> sent.bytes(rail) > 8 * MIB);
      faulty.cut();
      application.read(shuffle, shuffle.waves());
      Await.until(
          "the cut is reported", PATIENCE, () -> get("4040/rails/json").contains("\"cause\""));
      assertThat(application.failedTasks()).isZero();

      Set<String> names =
          new TreeSet<>(Json.members(JsonParser.parseString(get("4040/rails/json"))));
      // Spark names a timer after each listener's class, which is io_multirail_... there.
      Pattern.compile("(?<!io_)multirail_\\w+|\\w+(?==\")")
          .matcher(get("4040/rails/prometheus") + get("4040/metrics/prometheus/"))
          .results()
          .forEach(name -> names.add(name.group()));
      return names;
    } finally {
      faulty.mend();
      services.forEach(Running::close);
    }
  }

  private JsonElement history(Path jar, Path events) {
    try (Running server =
        cluster
            .onHost(fabric.master(), "spark-class")
            .args("org.apache.spark.deploy.history.HistoryServer")
            .env("SPARK_DIST_CLASSPATH", jar)
            .env(
                "JAVA_TOOL_OPTIONS",
                SparkCluster.LIGHT_JVM + " -Dspark.history.fs.logDirectory=" + events)
            .start()) {
      server.awaitLine(line -> line.contains("Finished parsing"), PATIENCE);
      String id =
          JsonParser.parseString(get("18080/api/v1/applications"))
              .getAsJsonArray()
              .get(0)
              .getAsJsonObject()
              .get("id")
              .getAsString();
      get("18080/history/" + id + "/rails/");
      return JsonParser.parseString(get("18080/history/" + id + "/rails/json"));
    }
  }

  private static Map<String, String> conf(Path driversJar, Path executorsJar) {
    Map<String, String> conf = SparkCluster.pluginConf(Map.of());
    conf.put("spark.driver.extraClassPath", driversJar.toString());
    conf.put("spark.executor.extraClassPath", executorsJar.toString());
    conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    return conf;
  }

  private String get(String portAndPath) {
    return fabric
        .master()
        .curl(
            "--retry", 20, "--retry-all-errors", "--retry-delay", 1, "http://master:" + portAndPath)
        .output(PATIENCE);
  }
}
