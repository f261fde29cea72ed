package io.multirail.lab.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.multirail.lab.Await;
import io.multirail.lab.Command;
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
import io.multirail.lab.spark.Browser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * One application's day as its operator sees it: in alerts, the tab, the log and the history
 * server.
 */
class OperationsIT extends InLab {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final String UI = "http://master:4040";
  private static final List<Integer> MBPS = List.of(40, 20);

  private Fabric fabric;
  private SparkCluster cluster;
  private Application application;
  private Prometheus prometheus;
  private Shuffle shuffle;
  private Path events;
  private int historyServers;

  @Test
  void onSpark4() throws IOException {
    run(SparkCluster.DEFAULT_VERSION, false);
  }

  @LongRun
  @Test
  void onSpark3() throws IOException {
    run("3.5.10", true);
  }

  private void run(String version, boolean alsoWithoutTheJar) throws IOException {
    Prerequisites.requirePrograms("prometheus", "curl");
    fabric = Fabric.withManagement(lab(), 2, 2);
    fabric.shape(MBPS);
    events = Files.createDirectory(lab().directory().resolve("events"));
    lab().save("spark-defaults.conf", "spark.shuffle.multirail.include rail0,rail1\n");
    cluster = new SparkCluster(fabric, version, Map.of());
    List<Running> services = fabric.workers().stream().map(cluster::startService).toList();
    prometheus = new Prometheus(fabric.master(), "master:4040");
    services.forEach(OperationsIT::awaitStart);
    String log;
    try (Application started = new Application(cluster, "operations", conf())) {
      application = started;
      shuffle = Shuffle.ofLargeBlocks(192 * MIB, cluster.slots());
      application.write(shuffle);
      theChartMatchesTheKernelsCounters();
      aCutFiresTheAlertAndMendingClearsItWhileIdle();
      for (String query : Prometheus.dashboardQueries()) {
        assertThat(prometheus.query(query)).as(query).isNotEmpty();
      }
      benchMeasuresTheServices();
      maintenanceFiresNothing(services.get(0));
      log = application.log();
    }
    assertThat(log)
        .contains(
            "runs Multirail Shuffle 0.",
            "has lost rail rail1",
            "No executor reports rail rail1",
            "Write spark.shuffle.multirail.exclude");
    theHistoryServerShowsTheIncident();
    adviseTellsWhatEachRailDid();
    if (alsoWithoutTheJar) {
      try (Running stock = startHistoryServer(false)) {
        assertThat(get(historyOfTheApplication() + "/stages/"))
            .contains("Completed Stages")
            .doesNotContain("/rails/");
      }
    }
  }

  private Map<String, String> conf() {
    Map<String, String> conf =
        SparkCluster.pluginConf(
            Map.of(
                "applicationFile",
                "application.conf",
                "hostFile",
                "../../host.conf",
                "fallback",
                "false"));
    conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    conf.put("spark.shuffle.service.enabled", "true");
    conf.put("spark.shuffle.io.maxRetries", "12");
    conf.put("spark.ui.enabled", "true");
    conf.put("spark.eventLog.enabled", "true");
    conf.put("spark.eventLog.dir", events.toString());
    conf.put("spark.multirail.exclude", "eth1");
    return conf;
  }

  private void theChartMatchesTheKernelsCounters() {
    Traffic received = Traffic.receivedBy(fabric.railNics());
    application.read(shuffle, shuffle.waves());
    long endMillis = view().get("asOfMillis").getAsLong();
    Await.until(
        "the last bar is drawn",
        PATIENCE,
        () -> view().get("asOfMillis").getAsLong() > endMillis + 5000);

    JsonObject view = view();
    JsonObject chart = view.getAsJsonObject("chart");
    for (int i = 0; i < MBPS.size(); i++) {
      String rail = Fabric.railName(i);
      double[] bars = new Gson().fromJson(chart.getAsJsonObject("mbps").get(rail), double[].class);
      double charted = Arrays.stream(bars).sum() * chart.get("intervalMillis").getAsLong() * 125;
      double measured =
          view.getAsJsonArray("rails").get(i).getAsJsonObject().get("measuredMbps").getAsDouble();
      System.err.printf(
          "%s: charted %.0f, kernel %d, measured %.1f, bars %s%n",
          rail, charted, received.bytes(rail), measured, Arrays.toString(bars));
      assertThat(charted).isCloseTo((double) received.bytes(rail), withinPercentage(10));
      assertThat(Arrays.stream(bars).max().orElseThrow())
          .as("the peak of two such wires")
          .isLessThan(1.1 * 2 * MBPS.get(i));
      assertThat(measured).isBetween(1.0, 1.2 * MBPS.get(i));
    }
  }

  private void aCutFiresTheAlertAndMendingClearsItWhileIdle() throws IOException {
    Nic faulty = fabric.workers().get(0).nic("rail1");
    faulty.cut();
    application.read(shuffle, 1);
    String firing =
        "ALERTS{alertstate='firing',alertname='MultirailRailFailed',host='worker1',rail='rail1'}";
    Await.until("the alert fires", PATIENCE, () -> prometheus.has(firing));
    assertThat(prometheus.query("ALERTS{rail!='rail1'}")).isEmpty();
    assertThat(
            Browser.open(
                fabric.master(),
                UI + "/rails/?find=a+%26+b",
                lab().directory().resolve("narrow.png"),
                390))
        .containsPattern(
            "rails-trouble\"><td>[^<]+</td><td>not over</td><td>worker1</td><td>rail1</td><td>failed to ")
        .contains("value=\"a &amp; b\"");
    assertThat(get(UI + "/rails/")).contains("logType=stderr");

    theHistoryServerShowsNoOldRateAsNowWhileItRuns();
    faulty.mend();

    Await.until("the alert clears", PATIENCE, () -> !prometheus.has("ALERTS"));
    assertThat(application.failedTasks()).isZero();
  }

  private void theHistoryServerShowsNoOldRateAsNowWhileItRuns() throws IOException {
    try (Running server = startHistoryServer(true)) {
      String tab = historyOfTheApplication() + "/rails/";
      get(tab);
      assertThat(browse(tab, "history-running"))
          .contains(
              "by the event log's last summary", "<td>not over</td><td>worker1</td><td>rail1</td>");
      assertThat(get(tab + "json")).doesNotContainPattern("\"nowMbps\":(?!0\\.0,)");
    }
  }

  private void benchMeasuresTheServices() {
    JsonObject report =
        Cli.run(
            fabric.workers().get(0),
            "bench",
            "worker2:7338",
            "--together",
            "--sizes",
            "1m",
            "--seconds",
            0.5,
            "-s",
            "include=rail0,rail1");

    assertThat(report.getAsJsonObject("together").get("mbps").getAsLong()).isPositive();
  }

  private void maintenanceFiresNothing(Running service) {
    long sinceMillis = view().get("asOfMillis").getAsLong();
    long failovers =
        application.gauge("rail.rail0.failovers") + application.gauge("rail.rail1.failovers");
    theTabShowsACapAndARefusedFile();
    lab().save("master/application.conf", "include = rail0");
    Await.until(
        "rail1 is drained",
        PATIENCE,
        () -> !prometheus.has("multirail_rail_used{rail='rail1'} == 1"));
    lab().save("master/application.conf", "");
    Await.until(
        "rail1 is back", PATIENCE, () -> prometheus.query("multirail_rail_used == 1").size() == 4);

    service.close();
    application.startRead(shuffle, 1);
    awaitStart(cluster.startService(fabric.workers().get(0)));
    application.awaitRead();
    assertThat(
            application.gauge("rail.rail0.failovers") + application.gauge("rail.rail1.failovers"))
        .isEqualTo(failovers);
    assertThat(view().get("executors").toString()).doesNotContain("refused");
    assertThat(application.failedTasks()).isZero();

    application.releaseExecutors();
    Await.until(
        "it has scaled to zero", PATIENCE, () -> prometheus.has("multirail_executors == 0"));

    long seconds = (view().get("asOfMillis").getAsLong() - sinceMillis) / 1000;
    assertThat(prometheus.query("max_over_time(ALERTS[" + seconds + "s])")).isEmpty();
    assertThat(get(UI + "/rails/")).contains("0 (left)");
  }

  private void theTabShowsACapAndARefusedFile() {
    lab().save("master/application.conf", "rail.rail1.maxRate = 15");
    lab().save("worker2/host.conf", "exclud = rail1");
    Await.until(
        "both are reported",
        PATIENCE,
        () -> {
          String page = get(UI + "/rails/");
          return page.contains("capped at") && page.contains("ignores its host file");
        });

    assertThat(browse(UI + "/rails/", "capped"))
        .contains("capped at 15.0 Mbit/s")
        .containsPattern(
            "<td>not over</td><td>worker2</td><td></td><td>Executor \\d on worker2 ignores its host file: [^<]*exclud")
        .doesNotContain("on worker1 ignores");
    lab().save("worker2/host.conf", "");
  }

  private String browse(String url, String picture) {
    return Browser.open(fabric.master(), url, lab().directory().resolve(picture + ".png"), 1280);
  }

  private void theHistoryServerShowsTheIncident() throws IOException {
    try (Running server = startHistoryServer(true)) {
      String tab = historyOfTheApplication() + "/rails/";
      get(tab);

      assertThat(browse(tab, "history"))
          .contains("by the event log's last summary", "ignores its host file")
          .containsPattern(
              "<td>\\d{4}/[^<]+</td><td>\\d{4}/[^<]+</td><td>worker1</td><td>rail1</td><td>failed to ")
          .contains("id=\"throughput\"", "id=\"stages\"", "0 (left)");
      assertThat(browse(tab + "?sort=Host&desc=true", "history-sorted"))
          .containsPattern("id=\"executors\".*?<tbody><tr><td>\\d \\(left\\)</td><td>worker2</td>");
      assertThat(get(tab + "json")).contains("\"formatVersion\":1");
    }
  }

  private void adviseTellsWhatEachRailDid() {
    JsonObject advice =
        Cli.run(fabric.master(), "advise", events)
            .getAsJsonArray("applications")
            .get(0)
            .getAsJsonObject();

    JsonObject byRail = advice.getAsJsonObject("bytesByRail");
    assertThat((double) byRail.get("rail0").getAsLong() + byRail.get("rail1").getAsLong())
        .isCloseTo(advice.get("remoteBytes").getAsDouble(), withinPercentage(0.1));
    assertThat(advice.getAsJsonArray("stages").asList())
        .anyMatch(
            stage ->
                stage
                    .getAsJsonObject()
                    .getAsJsonObject("bytesByRail")
                    .keySet()
                    .equals(Set.of("rail0")));
    assertThat(advice.get("incidents").toString())
        .contains("\"host\":\"worker1\",\"rail\":\"rail1\"");
  }

  private Running startHistoryServer(boolean withTheJar) {
    Command command =
        cluster
            .onHost(fabric.master(), "spark-class")
            .args("org.apache.spark.deploy.history.HistoryServer")
            .env(
                "JAVA_TOOL_OPTIONS",
                SparkCluster.LIGHT_JVM
                    + " -Dspark.history.fs.logDirectory="
                    + events
                    + " -Dspark.history.store.path="
                    + lab().scratch().resolve("store-" + ++historyServers));
    Running server =
        (withTheJar ? command.env("SPARK_DIST_CLASSPATH", Project.sparkJar()) : command).start();
    lab().onClose(() -> lab().save("history-" + withTheJar + ".log", server.output()));
    server.awaitLine(line -> line.contains("Finished parsing"), PATIENCE);
    return server;
  }

  private String historyOfTheApplication() throws IOException {
    try (Stream<Path> logs = Files.list(events)) {
      String name =
          logs.map(log -> log.getFileName().toString())
              .filter(each -> !each.startsWith("."))
              .findAny()
              .orElseThrow();
      return "http://master:18080/history/" + name.replaceAll(".*(app-[-\\d]+).*", "$1");
    }
  }

  private static void awaitStart(Running service) {
    service.awaitLine(line -> line.contains("Starting shuffle service"), PATIENCE);
  }

  private JsonObject view() {
    return JsonParser.parseString(get(UI + "/rails/json")).getAsJsonObject();
  }

  private String get(String url) {
    return fabric
        .master()
        .curl("--retry", 20, "--retry-all-errors", "--retry-delay", 1, url)
        .output(PATIENCE);
  }
}
