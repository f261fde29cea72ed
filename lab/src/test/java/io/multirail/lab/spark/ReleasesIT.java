package io.multirail.lab.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.gson.JsonParser;
import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.Prerequisites;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The deployed jar on each Spark release, in one application per release and entry point. It comes
 * by {@code --jars}, except as Spark 3.5's manager. Spark 3.5 uses Kryo, and Spark 4 Java's
 * serializer.
 */
@ParameterizedClass(name = "Spark {0}, {1}")
@MethodSource("applications")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class ReleasesIT {
  private static final int AFTER_THE_REST = Order.DEFAULT + 1;

  private static Application spark;
  private static Path directory;

  @Parameter(0)
  String release;

  @Parameter(1)
  EntryPoint entry;

  /** Other tests cover the two pairs that CI leaves out here. */
  static Stream<Arguments> applications() {
    if (System.getProperty("spark.releases") == null) {
      return Stream.of(
          arguments(Submission.OLDEST, EntryPoint.PLUGIN),
          arguments(Submission.NEWEST, EntryPoint.MANAGER));
    }
    return releases().stream()
        .flatMap(release -> Stream.of(EntryPoint.values()).map(entry -> arguments(release, entry)));
  }

  static List<String> releases() {
    String inCi = String.join(",", Submission.OLDEST, Submission.NEWEST);
    return List.of(System.getProperty("spark.releases", inCi).split(",", -1));
  }

  @BeforeParameterizedClassInvocation
  static void start(String release, EntryPoint entry) throws IOException {
    String serializer = release.startsWith("3.") ? "KryoSerializer" : "JavaSerializer";
    Submission submission =
        Submission.onRails(release, entry)
            .set("spark.shuffle.multirail.driverRails", true)
            .set("spark.serializer", "org.apache.spark.serializer." + serializer)
            .set("spark.network.maxRemoteBlockSizeFetchToMem", "7m")
            .set("spark.ui.enabled", true)
            .set("spark.ui.port", 0)
            .set(
                "spark.metrics.conf.driver.sink.prometheusServlet.class",
                "org.apache.spark.metrics.sink.PrometheusServlet")
            .set("spark.metrics.conf.driver.sink.prometheusServlet.path", "/metrics/prometheus");
    directory = submission.directory();
    submission
        .set("spark.extraListeners", "io.multirail.spark.jobs.SlowListener")
        .set("spark.eventLog.enabled", true)
        .set("spark.eventLog.compress", false)
        .set("spark.eventLog.rolling.enabled", false)
        .set("spark.eventLog.dir", Files.createDirectory(directory.resolve("events")));
    spark = submission.start();
  }

  @AfterParameterizedClassInvocation(injectArguments = false)
  static void stop() throws IOException {
    spark.close();
  }

  @Test
  void rddShuffles() throws IOException {
    spark.run("rdd").equalsStock(release).cameByRail();
  }

  @Test
  void largeBlocksAreStripedAndFetchedToDisk() throws IOException {
    Facts large = spark.run("large").equalsStock(release).wasStriped();
    assertThat(large.count("remoteBytesToDisk")).isEqualTo(large.count("remoteBytes"));
  }

  @Test
  void sqlShuffles() throws IOException {
    Facts sql = spark.run("sql").equalsStock(release).cameByRail();
    assertThat(sql.count("remoteBytesToDisk")).isZero();
  }

  @Test
  void adaptiveExecutionFetchesInBatches() throws IOException {
    Facts batched = spark.run("batched").equalsStock(release).cameByRail();
    Facts unbatched = spark.run("unbatched").equalsStock(release).cameByRail();
    assertThat(batched.count("blocks")).isLessThan(unbatched.count("blocks") / 10);
  }

  @Test
  void skewedJoin() throws IOException {
    spark.run("skew").equalsStock(release).cameByRail();
  }

  @Test
  void cachedBlocksBroadcastsAndTaskResultsTakeTheRails() {
    spark.run("cached").movedByRail("CACHED", 1);
    spark.run("broadcast").movedByRail("BROADCAST", 2);
    spark.run("taskResult").movedByRail("TASK_RESULT", 1);
  }

  @Test
  void replicasTakeTheRails() {
    assertThat(spark.run("replicas").uploadedByRail("REPLICA", 3).result()).isEqualTo("[2, 2, 2]");
  }

  @Test
  void sparkStillDiagnosesCorruption() {
    Facts corrupt = spark.run("corrupt");
    assertThat(corrupt.result()).isEqualTo("1000");
    assertThat(corrupt.text("failures")).contains("is corrupted due to DISK_ISSUE");
    assertThat(corrupt.count("railBytes")).isPositive();
    assertThat(corrupt.count("fallbackBytes")).isZero();
  }

  @Test
  @Order(AFTER_THE_REST)
  void tasksThatEndEarlyLeaveNothingBehind() {
    assertThat(spark.run("cancel").result()).isEqualTo("4");
    Pattern held =
        Pattern.compile("usage\\.(memoryBytes|spillFiles|unfinishedBatches|leases)=[1-9]");
    assertThat(spark.run("executorMetrics").result()).contains("usage.memoryBytes=");
    Await.until(
        "the executors hold no blocks",
        Duration.ofSeconds(30),
        () -> !held.matcher(spark.run("executorMetrics").result()).find());
  }

  @Test
  @Order(AFTER_THE_REST)
  void theRelocatedEpollLibraryIsLoaded() {
    assertThat(spark.run("nativeLibraries").result())
        .contains("libio_multirail_shaded_netty_transport_native_epoll");
  }

  @Test
  @Order(AFTER_THE_REST)
  void metricsReachSparksSinks() throws IOException {
    assertThat(spark.run("executorMetrics").result())
        .containsPattern("rail.127_0_0_3.servedBytes=[1-9]");
    assertThat(read("/metrics/prometheus/"))
        .containsPattern("multirail_rail_127_0_0_2_fetchedBytes_Value\\S* [1-9]")
        .containsPattern("multirail_rail_127_0_0_3_used_Value\\S* 3\n")
        .containsPattern("multirail_blocks_cached_fetchedBytes_Value\\S* [1-9]")
        .containsPattern("multirail_fallbackBytes_Value\\S* 0\n");
  }

  @Test
  @Order(AFTER_THE_REST)
  void theTabShowsTheRails() {
    assertThat(Browser.open(ui() + "/rails/", directory.resolve("rails-tab.png")))
        .contains("href=\"/rails/\"", "Executors (3)", "id=\"throughput\"")
        .contains("<td>127.0.0.2</td><td>tcp</td><td>3 used</td>")
        .contains("<td>Cached blocks</td><td>9.0 MiB</td><td>0")
        .contains("<td>Copies of cached blocks</td><td>27.")
        .contains("Throughput of 127.0.0.3", " s for peers' disks, ")
        .contains(
            entry == EntryPoint.MANAGER
                ? "<td>Lean writer: SQL's rows</td>"
                : "manager's own writer runs");
  }

  @Test
  @Order(AFTER_THE_REST + 1)
  void theTabKeepsMarkupAsTextAndAThousandExecutorsSmall() throws IOException {
    spark.run("fleet").result();
    String markup = "&lt;img src=x id=injected&gt;\"&amp;";
    String page = Browser.open(ui() + "/rails/?find=failed", directory.resolve("fleet.png"));
    assertThat(page).contains("Executors (1000)", "Page 1 of 40").hasSizeLessThan(250_000);
    assertThat(page).doesNotContain("id=\"injected\"");
    for (String field : List.of("host", "problem", "rail", "reason", "example")) {
      assertThat(page).contains(field + markup);
    }
    assertThat(
            JsonParser.parseString(read("/rails/json"))
                .getAsJsonObject()
                .getAsJsonArray("executors"))
        .hasSize(1003);
    Prerequisites.requirePrograms("promtool");
    Path series = Files.writeString(directory.resolve("series"), read("/rails/prometheus"));
    Command.of("sh", "-c", "promtool check metrics <\"$0\"", series).output(Duration.ofMinutes(1));
    assertThat(series)
        .content()
        .containsPattern(
            "multirail_block_bytes_total\\{kind=\"replica\",way=\"rails\",app=\"app-[-\\d]+\"} [1-9]")
        .contains(
            "multirail_rail_used{executor=\"0\",host=\"127.0.0.1\",rail=\"127.0.0.2\",kind=\"tcp\",app=");
  }

  @Test
  @Order(AFTER_THE_REST + 2)
  void theTabPagesAndSortsAsItsReaderExpects() {
    String lastPage =
        Browser.open(
            ui() + "/rails/?find=failed&sort=Host&page=40", directory.resolve("by-host.png"));
    String byRail =
        Browser.open(
            ui() + "/rails/?find=1rail%3Cimg+src%3Dx+id%3Dinjected%3E%22%26&sort=Fetched&desc=true",
            directory.resolve("by-rail.png"));

    assertThat(lastPage)
        .contains("Page 40 of 40", "Previous", "These are the latest 100")
        .doesNotContain(">Next<");
    assertThat(firstExecutorOn(lastPage)).as("on the 976th host").isEqualTo("1024");
    assertThat(firstExecutorOn(byRail))
        .as("by the rail that is shown, and not by all")
        .isEqualTo("1999");
  }

  private static String firstExecutorOn(String page) {
    return page.replaceFirst("(?s).*id=\"executors\".*?<td>(\\d+)</td>.*", "$1");
  }

  @Test
  @Order(AFTER_THE_REST + 3)
  void theLogNamesTheTransferAndEndsWithASummary() throws IOException {
    String log = spark.finish().checked();
    assertThat(spark.transferLines())
        .singleElement()
        .asString()
        .contains("Multirail, not authenticated, not encrypted");
    assertThat(log).containsPattern("Rail 127.0.0.2 \\(tcp\\) carried [1-9]\\d+ bytes");
    try (Stream<Path> logs = Files.list(directory.resolve("events"))) {
      List<String> events =
          Files.readAllLines(
              logs.filter(file -> !file.toString().endsWith(".crc")).findAny().orElseThrow());
      long ended =
          JsonParser.parseString(
                  events.stream()
                      .filter(line -> line.contains("SparkListenerApplicationEnd"))
                      .findAny()
                      .orElseThrow())
              .getAsJsonObject()
              .get("Timestamp")
              .getAsLong();
      assertThat(events)
          .filteredOn(line -> line.contains("\"summary\":"))
          .last()
          .matches(
              line ->
                  JsonParser.parseString(line)
                          .getAsJsonObject()
                          .getAsJsonObject("summary")
                          .get("asOfMillis")
                          .getAsLong()
                      >= ended);
    }
  }

  private static String read(String path) throws IOException {
    try (InputStream page = URI.create(ui() + path).toURL().openStream()) {
      return new String(page.readAllBytes(), UTF_8);
    }
  }

  private static String ui() {
    return spark.run("ui").result();
  }
}
