package io.multirail.lab.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.LongRun;
import io.multirail.lab.Running;
import io.multirail.lab.TestJobs;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.InLab;
import io.multirail.lab.node.Cli;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/**
 * {@code multirail advise} on logs that stock Spark has written, whole and as sites damage them.
 */
@LongRun
class AdviseIT extends InLab {
  private static final Duration LIMIT = Duration.ofMinutes(5);

  private SparkCluster cluster;

  @Test
  void damageMovesTheEstimateByUnderATenthOrIsTold() throws IOException {
    startCluster(2);
    List<String> events = Files.readAllLines(logOfReads(Map.of()));
    JsonObject whole = only(write("whole/app", events));
    assertThat(saved(whole)).isGreaterThan(3);

    for (int lost = 0; lost < events.size(); lost++) {
      List<String> rest = new ArrayList<>(events);
      rest.remove(lost);
      write("lost/" + lost, rest);
    }
    assertThat(advise(lab().directory().resolve("lost")))
        .hasSize(events.size())
        .allSatisfy(
            advice -> {
              if (advice.get("damage").getAsString().isEmpty()) {
                assertThat(saved(advice))
                    .as("%s", advice.get("log"))
                    .isCloseTo(saved(whole), withinPercentage(10));
              }
              assertThat(saved(advice)).as("never inflated").isLessThan(1.1 * saved(whole));
            });

    // As Databricks rolls a log, here in the middle of a stage.
    int cut = events.size() - 10;
    Path rolled = write("rolled/eventlog", events.subList(cut, events.size())).getParent();
    try (OutputStream out =
        new GZIPOutputStream(
            Files.newOutputStream(rolled.resolve("eventlog-2026-01-05--10-00.gz")))) {
      out.write((String.join("\n", events.subList(0, cut)) + "\n").getBytes(UTF_8));
    }
    assertThat(saved(only(rolled))).isEqualTo(saved(whole));

    Path zeros = write("zeros/app", events.subList(0, cut));
    try (RandomAccessFile file = new RandomAccessFile(zeros.toFile(), "rw")) {
      file.setLength(200 << 20);
    }
    assertThat(only(zeros).get("damage").getAsString()).isNotEmpty();
  }

  @Test
  void oneHostIsPromisedNothing() throws IOException {
    startCluster(1);
    JsonObject advice =
        only(
            logOfReads(
                Map.of(
                    "spark.executor.cores",
                    "1",
                    "spark.blockManager.port",
                    "0",
                    "spark.shuffle.readHostLocalDisk",
                    "false")));

    assertThat(saved(advice)).isZero();
    assertThat(advice.get("conditions").toString()).contains("all tasks ran on one host");
  }

  @Test
  void deepPlansAndStreamsAreReadAndACompactedLogIsTold() throws IOException {
    startCluster(2);
    Path logs = Files.createDirectory(lab().directory().resolve("events"));
    Map<String, String> conf = logging(logs);
    conf.put("spark.eventLog.rolling.maxFileSize", "2m");
    conf.put("spark.eventLog.compress", "false");
    conf.put("spark.locality.wait", "0");
    assertThat(
            cluster
                .submit(conf)
                .args(
                    "--class",
                    "io.multirail.spark.logged.LoggedJob",
                    TestJobs.pack(lab(), "io/multirail/spark/logged"),
                    lab().directory().resolve("stream"))
                .output(LIMIT))
        .contains("Joined rows: 1000");

    JsonObject whole = only(logs);
    assertThat(whole.get("damage").getAsString()).isEmpty();
    assertThat(whole.get("finished").getAsBoolean()).isTrue();
    assertThat(whole.get("stages").toString()).contains("clicks", "LoggedJob");

    String options =
        " -Dspark.history.fs.logDirectory="
            + logs
            + " -Dspark.eventLog.compress=false"
            + " -Dspark.history.fs.eventLog.rolling.maxFilesToRetain=1 -Dspark.history.fs.eventLog.rolling.compaction.score.threshold=0";
    try (Running history =
        cluster
            .onHost(cluster.fabric().master(), "spark-class")
            .args("org.apache.spark.deploy.history.HistoryServer")
            .env("JAVA_TOOL_OPTIONS", SparkCluster.LIGHT_JVM + options)
            .start()) {
      Await.until(
          "Spark has compacted it",
          LIMIT,
          () ->
              !Command.of("find", logs, "-name", "events_*.compact").output(LIMIT).isEmpty()
                  || !history.handle().isAlive());
    }
    assertThat(only(logs).get("damage").getAsString()).contains("Spark has compacted it");
  }

  private void startCluster(int workers) {
    Fabric fabric = Fabric.ofRails(lab(), workers, 1);
    fabric.shape(List.of(100));
    cluster = new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, Map.of());
  }

  private Path logOfReads(Map<String, String> more) throws IOException {
    Path logs = Files.createDirectory(lab().directory().resolve("events"));
    Map<String, String> conf = logging(logs);
    conf.put("spark.eventLog.rolling.enabled", "false");
    conf.put("spark.eventLog.compress", "false");
    conf.putAll(more);
    try (Application application = new Application(cluster, "stock", conf)) {
      Shuffle shuffle = Shuffle.ofLargeBlocks(128 * MIB, cluster.slots());
      application.write(shuffle);
      for (int read = 0; read < 3; read++) {
        application.read(shuffle, shuffle.waves());
      }
    }
    try (Stream<Path> files = Files.list(logs)) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("app-"))
          .findAny()
          .orElseThrow();
    }
  }

  private static Map<String, String> logging(Path logs) {
    return new TreeMap<>(
        Map.of(
            "spark.eventLog.enabled",
            "true",
            "spark.eventLog.dir",
            logs.toString(),
            "spark.executor.extraJavaOptions",
            SparkCluster.LIGHT_JVM));
  }

  private Path write(String name, List<String> events) throws IOException {
    Path file = lab().directory().resolve(name);
    Files.createDirectories(file.getParent());
    return Files.write(file, events);
  }

  private List<JsonObject> advise(Path path) {
    return Cli.run(cluster.fabric().master(), "advise", "--top", 1000, path)
        .getAsJsonArray("applications")
        .asList()
        .stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }

  private JsonObject only(Path path) {
    List<JsonObject> all = advise(path);
    assertThat(all).hasSize(1);
    return all.get(0);
  }

  private static double saved(JsonObject advice) {
    return advice.get("secondsSavedOnFourWires").getAsDouble();
  }
}
