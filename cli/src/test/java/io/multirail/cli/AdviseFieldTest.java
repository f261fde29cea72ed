package io.multirail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logs and folders as sites have them. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AdviseFieldTest {
  @TempDir Path folder;

  @Test
  void aPlanOfAnyDepthIsPassedOver() throws IOException {
    MadeUpLog log = new MadeUpLog();
    log.events.add(
        "{\"Event\":\"SQLExecutionStart\",\"sparkPlanInfo\":"
            + "{\"children\":[".repeat(5000)
            + "]}".repeat(5000)
            + "}");

    JsonObject advice = adviceOn(log.stage(100, 1).end());

    assertThat(advice.get("damage").getAsString()).isEmpty();
    assertThat(saved(advice)).isCloseTo(75, within(0.01));
  }

  @Test
  void anyLostEventMovesTheEstimateByUnderATenthOrIsTold() throws IOException {
    for (int seed = 0; seed < 5; seed++) {
      Random random = new Random(seed);
      MadeUpLog log = new MadeUpLog();
      for (int stage = 0; stage < 4; stage++) {
        log.stage(1 + random.nextInt(20), random.nextDouble()).pause(random.nextInt(1200));
      }
      List<String> whole = log.end();
      double saved = saved(adviceOn(whole));
      for (int lost = 0; lost < whole.size(); lost++) {
        List<String> events = new ArrayList<>(whole);
        boolean task = events.remove(lost).contains("TaskEnd");

        JsonObject advice = adviceOn(events);

        assertThat(saved(advice))
            .as("seed %d, event %d", seed, lost)
            .isCloseTo(saved, withinPercentage(10));
        assertThat(advice.get("damage").getAsString().contains("dropped")).isEqualTo(task);
      }
    }
  }

  @Test
  void aTaskThatRunsAllAlongDoesNotStretchTheWaits() throws IOException {
    MadeUpLog log = new MadeUpLog().stage(30, 1).pause(3570);
    log.add(
        "TaskEnd",
        Map.of(
            "Stage ID",
            9,
            "Task Info",
            Map.of("Host", "host0", "Launch Time", 1000, "Finish Time", 3_601_000)));

    assertThat(saved(adviceOn(log.end()))).isBetween(15.0, 30.0);
  }

  @Test
  void aServerThatIdlesForWeeksIsJudgedByItsWork() throws IOException {
    Path log = write("server", new MadeUpLog().pause(1e6).stage(100, 1).pause(1e6).end());

    assertThat(Run.of("advise %s", log).out())
        .startsWith("1 of 1 applications would gain")
        .contains("25.0 (-75%)", "idle for 2000000.0 s");
  }

  @Test
  void aCompactedLogAndALostFileAreTold() throws IOException {
    List<String> events = new MadeUpLog().stage(10, 0).end();
    write("eventlog_v2_a/events_4_a.compact", events);
    write("eventlog_v2_b/events_1_b", events.subList(0, 2));
    write("eventlog_v2_b/events_3_b", events.subList(2, events.size()));

    assertThat(Run.of("advise %s", folder).out())
        .contains(
            "Logs that are incomplete: 2", "Spark has compacted it", "it lacks 1 of its files");
  }

  @Test
  void aFirstFileThatCannotBeReadCostsOnlyItself() throws IOException {
    write("eventlog_v2_a/events_1_a.compact", List.of("in a codec that its name does not tell"));
    write("eventlog_v2_a/events_2_a", new MadeUpLog().stage(100, 1).end());

    assertThat(Run.of("advise %s", folder).out())
        .startsWith("1 of 1 applications")
        .contains("events_1_a.compact is cut short or damaged");
  }

  @Test
  void aDatabricksFolderIsOneApplication() throws IOException {
    List<String> events = new MadeUpLog().stage(100, 1).end();
    Path logs =
        write("cluster/eventlog/123/eventlog", events.subList(8, events.size())).getParent();
    for (int part = 0; part < 2; part++) {
      try (OutputStream out =
          new GZIPOutputStream(
              Files.newOutputStream(logs.resolve("eventlog-2026-01-05--1" + part + "-00.gz")))) {
        out.write(String.join("\n", events.subList(4 * part, 4 * part + 4)).getBytes(UTF_8));
      }
    }

    assertThat(
            Run.of("advise %s --json", folder).rows("applications", "id", "remoteBytes", "damage"))
        .containsExactly("app 800000000 ");
  }

  @ParameterizedTest
  @CsvSource({
    "1, spark.master=yarn, 0, all tasks ran on one host",
    "2, spark.shuffle.manager=org.apache.spark.shuffle.celeborn.SparkShuffleManager, 0, moves the blocks itself",
    "2, spark.shuffle.service.enabled=TRUE, 75, until that is replaced",
    "8, spark.master=k8s://https://api, 75, which pods shared"
  })
  void nothingIsPromisedThatThePluginCannotKeep(
      int hosts, String setting, double saved, String cause) throws IOException {
    MadeUpLog log = new MadeUpLog(setting);
    log.hosts = hosts;
    Path file = write("app", log.stage(100, 1).end());

    assertThat(saved(first(Run.of("advise %s --wire-mbps 32 --json", file))))
        .isCloseTo(saved, within(0.01));
    assertThat(Run.of("advise %s --wire-mbps 32", file).out()).contains(cause);
  }

  @Test
  void itTellsWhatElseWouldSaveAndWhereItCannotTell() throws IOException {
    MadeUpLog log = new MadeUpLog().stage(2, 0.5, Map.of("spark.sql.execution.id", "0"));
    log.add("ExecutorRemoved", Map.of("Removed Reason", "Executor decommission: spot"));
    Path file = write("app", log.end());

    assertThat(Run.of("advise %s", file).out())
        .contains(
            "from the lean writer",
            "roughly 0.3 s",
            "cannot tell waits for disks",
            "after 1 executors retired");
    assertThat(Run.of("advise %s --wire-mbps 16000", file).out())
        .contains("at most the 0.8 s of waiting");
  }

  @Test
  void junkAndPipesCostOnlyThemselves() throws Exception {
    List<String> events = new MadeUpLog().stage(100, 1).end();
    write("sound", events);
    try (RandomAccessFile zeros =
        new RandomAccessFile(
            write("zeros", List.of(events.get(1), "{\"Event\":\"Spark")).toFile(), "rw")) {
      zeros.setLength(zeros.length() - 1);
      zeros.setLength(200 << 20);
    }
    Files.write(
        folder.resolve("junk.snappy"),
        new byte[] {-1, -1, -1, -1, 7, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
    assertThat(new ProcessBuilder("mkfifo", folder.resolve("pipe").toString()).start().waitFor())
        .isZero();
    Files.createSymbolicLink(folder.resolve("circle"), folder);

    Process small =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "advise",
                folder.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(small.getInputStream().readAllBytes(), UTF_8))
        .startsWith("1 of 2 applications")
        .contains(
            "zeros is cut short",
            "junk.snappy: it is",
            "pipe: it is a pipe",
            "circle: it is a folder");
  }

  @Test
  void severalPathsSubfoldersAttemptsAndDescriptions() throws IOException {
    List<Path> logs = new ArrayList<>();
    for (int attempt = 1; attempt <= 2; attempt++) {
      List<String> events =
          new MadeUpLog()
              .stage(100, 1, Map.of("spark.job.description", "\nclicks\nbatch = 7"))
              .end();
      events.set(1, events.get(1).replace("}", ",\"App Attempt ID\":\"" + attempt + "\"}"));
      logs.add(write("team/day" + attempt + "/app", events));
    }

    assertThat(Run.of("advise %s %s", folder, logs.get(0)).out())
        .startsWith("2 of 2 applications")
        .contains("app/1", "app/2", "clicks batch = 7")
        .doesNotContain("py4j");
  }

  private JsonObject adviceOn(List<String> events) throws IOException {
    return first(Run.of("advise %s --json", write("app", events)));
  }

  private static JsonObject first(Run run) {
    return run.json().getAsJsonArray("applications").get(0).getAsJsonObject();
  }

  private static double saved(JsonObject advice) {
    return advice.get("secondsSavedOnFourWires").getAsDouble();
  }

  private Path write(String name, List<String> events) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.write(folder.resolve(name), events);
  }
}
