package io.multirail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.SnappyOutputStream;

class AdviseTest {
  /** With a task on a second host, so that the others' blocks cross a wire. */
  private static final String START =
      """
      {"Event":"SparkListenerApplicationStart","App Name":"sort\\u001b","App ID":"%s","Timestamp":1000}
      {"Event":"SparkListenerTaskEnd","Stage ID":-1,"Task Info":{"Host":"other"}}
      """;

  private static final String END =
      "{\"Event\":\"SparkListenerApplicationEnd\",\"Timestamp\":101000}\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", ".zstd", ".lz4", ".snappy", ".zstd.inprogress"})
  void readsEachCodec(String suffix) throws IOException {
    Path log = write("app" + suffix, START.formatted("app") + stage(1, 100) + END);

    assertThat(saved(Run.of("advise %s --json", log))).containsExactly("app 100.0 50.0 75.0");
  }

  @Test
  void ranksAFolderOfSingleAndRollingLogsAndSkipsOtherFiles() throws IOException {
    write("idle", START.formatted("idle") + stage(1, 0) + END);
    write("eventlog_v2_big/appstatus_big", "");
    write("eventlog_v2_big/events_1_big.zstd", START.formatted("replaced") + stage(7, 100));
    write("eventlog_v2_big/events_2_big.zstd.compact", START.formatted("big"));
    write("eventlog_v2_big/events_10_big.zstd", END);
    write("eventlog_v2_big/events_9_big.zstd", stage(1, 100));
    write("notes.txt", "hello");
    write(".idle.crc", "x");

    assertThat(saved(Run.of("advise %s --json", folder)))
        .containsExactly("big 100.0 50.0 75.0", "idle 100.0 0.0 0.0");
    assertThat(Run.of("advise %s", folder).out())
        .contains("notes.txt: it is not a Spark event log", "1 of 2 applications", "sort?")
        .doesNotContain("crc");
  }

  @Test
  void saysWhenThereIsNothingToGain() throws IOException {
    assertThat(Run.of("advise %s", write("cpu", START.formatted("a") + stage(1, 3) + END)).out())
        .contains("would gain nothing");
    // 100 MB in 100 s cannot have waited for a wire of 10 Gbit/s.
    assertThat(
            Run.of(
                    "advise %s --wire-mbps 10000",
                    write("disk", START.formatted("a") + stage(1, 100) + END))
                .out())
        .contains("would gain nothing");
  }

  @Test
  void stagesSideBySideSaveTheirTimeOnce() throws IOException {
    List<String> one = stage(1, 100).lines().toList();
    String log =
        START.formatted("a")
            + one.get(0)
            + "\n"
            + stage(2, 100)
            + one.get(1)
            + "\n"
            + one.get(2)
            + "\n"
            + END;

    assertThat(saved(Run.of("advise %s --json", write("both", log))))
        .containsExactly("a 100.0 50.0 75.0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".zstd", ".lz4", ".snappy"})
  void aLogCutAnywhereGivesWhatItHasOrAClearMessage(String suffix) throws IOException {
    String stages = IntStream.range(0, 1000).mapToObj(id -> stage(id, id % 100)).collect(joining());
    byte[] whole = Files.readAllBytes(write("whole" + suffix, START.formatted("a") + stages + END));

    for (int length = 0; length < whole.length - 40; length += 1 + length / 2) {
      Run run =
          Run.of(
              "advise %s",
              Files.write(folder.resolve("cut" + suffix), Arrays.copyOf(whole, length)));

      assertThat(run.exitCode() == 0 ? run.out() : run.err())
          .as("%d bytes", length)
          .containsAnyOf(", unfinished", "cannot be read: it ");
      assertThat(run.exitCode()).isIn(0, 2);
    }
  }

  @Test
  void aPlanLargerThanTheHeapIsPassedOver() throws Exception {
    Path log = folder.resolve("huge.zstd");
    try (OutputStream out = new ZstdOutputStream(Files.newOutputStream(log))) {
      out.write(
          (START.formatted("a") + "{\"Event\":\"SQLExecutionStart\",\"physicalPlanDescription\":\"")
              .getBytes(UTF_8));
      byte[] megabyte = "x".repeat(1 << 20).getBytes(UTF_8);
      for (int i = 0; i < 100; i++) {
        out.write(megabyte);
      }
      out.write("\"}\n".getBytes(UTF_8));
      for (int id = 0; id < 100_000; id++) {
        out.write(stage(id, 50).getBytes(UTF_8));
      }
    }
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process small =
        new ProcessBuilder(
                java,
                "-Xmx24m",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "advise",
                log.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(small.getInputStream().readAllBytes(), UTF_8))
        .contains("1 of 1 applications");
  }

  @Test
  void whatIsNoLogGetsItsCause() throws IOException {
    assertThat(Run.of("advise %s", write("a.json", "{\"a\":1}")).err())
        .contains("not a Spark event log");
    assertThat(Run.of("advise %s", Files.writeString(folder.resolve("a.zstd"), "plain text")).err())
        .contains("no Spark event log");
    assertThat(Run.of("advise %s", write("a.lzf", "")).err()).contains("lzf is not supported");
    assertThat(Run.of("advise hdfs://nn/logs").err()).contains("copy it here");
    assertThat(Run.of("advise %s", folder.resolve("absent")).err()).contains("no such file");
  }

  private static List<String> saved(Run run) {
    return run.rows(
        "applications", "id", "seconds", "secondsSavedOnTwoWires", "secondsSavedOnFourWires");
  }

  /** One task of 100 s. */
  private static String stage(int id, int waitSeconds) {
    String info =
        "\"Stage Info\":{\"Stage ID\":"
            + id
            + ",\"Stage Attempt ID\":0,\"Stage Name\":\"n\",\"RDD Info\":[]}}\n";
    return "{\"Event\":\"SparkListenerStageSubmitted\","
        + info
        + "{\"Event\":\"SparkListenerTaskEnd\",\"Stage ID\":"
        + id
        + ",\"Stage Attempt ID\":0,"
        + "\"Task Info\":{\"Launch Time\":1000,\"Finish Time\":101000,\"Host\":\"h\"},"
        + "\"Task Metrics\":{\"Shuffle Read Metrics\":{\"Fetch Wait Time\":"
        + waitSeconds * 1000
        + ",\"Remote Bytes Read\":100000000}}}\n"
        + "{\"Event\":\"SparkListenerStageCompleted\","
        + info;
  }

  private Path write(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    OutputStream raw = Files.newOutputStream(file);
    try (OutputStream out =
        name.contains(".zstd")
            ? new ZstdOutputStream(raw)
            : name.contains(".lz4")
                ? new LZ4BlockOutputStream(raw)
                : name.contains(".snappy") ? new SnappyOutputStream(raw) : raw) {
      out.write(text.getBytes(UTF_8));
    }
    return file;
  }
}
