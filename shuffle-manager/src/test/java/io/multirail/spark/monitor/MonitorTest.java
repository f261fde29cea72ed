package io.multirail.spark.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.multirail.rail.RailKind;
import io.multirail.rail.RailState;
import io.multirail.spark.internal.RailsEvent;
import io.multirail.spark.report.ClusterReports;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.FallbackReason;
import io.multirail.spark.report.RailReport;
import io.multirail.spark.report.Traffic;
import io.multirail.status.EngineStatus;
import io.multirail.status.RailStatus;
import io.multirail.status.Usage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class MonitorTest {
  private static final String MANAGER = "io.multirail.spark.MultirailShuffleManager";

  private long nowMillis = 1_000_000;
  private final ClusterReports reports = new ClusterReports(() -> nowMillis);
  private final List<String> warnings = new ArrayList<>();
  private final List<RailsEvent> log = new ArrayList<>();
  private Monitor monitor = start(Map.of(), "4.1.4");

  @Test
  void aHostsFailedRailIsOneIncidentAndOneWarningAndKeepsItsCause() {
    reports.accept(report("1", "a", RailState.FAILED, "failed to x: it went silent", 5));
    reports.accept(report("2", "a", RailState.FAILED, "failed to y: it went silent", 5));
    nowMillis += 7000;
    reports.accept(report("1", "a", RailState.USED, "in the top tier", 5));
    assertThat(monitor.view().incidents)
        .singleElement()
        .matches(incident -> incident.endMillis == 0);

    monitor.onExecutorRemoved("2");
    monitor.tick();

    assertThat(monitor.view().incidents)
        .extracting("startMillis", "endMillis", "host", "rail", "cause")
        .containsExactly(tuple(1_000_000L, 1_007_000L, "a", "eth0", "failed to x: it went silent"));
    assertThat(warnings).hasSize(2).first().asString().contains("on a has lost rail eth0");
    assertThat(log.stream().filter(event -> event.incident != null)).hasSize(2);
    assertThat(monitor.view().executors)
        .extracting("id", "departed")
        .containsExactly(tuple("1", false), tuple("2", true));
  }

  @Test
  void oneCutSeenFromAThousandHostsIsOneIncident() {
    for (int id = 0; id < 1000; id++) {
      reports.accept(
          report("" + id, "host" + id, RailState.USED, "failed to z: it went silent", 5));
    }

    assertThat(monitor.view().incidents).hasSize(1);
  }

  @Test
  void steadyTrafficReportedOutOfStepDrawsALevelChart() {
    long[] bytes = new long[3];
    for (int step = 0; step < 300; step++) {
      nowMillis += 100;
      for (int id = 0; id < bytes.length; id++) {
        bytes[id] += 100_000;
        // Every 2 s, and at the ends of tasks.
        if (step % 20 == 7 * id || step % 33 == id) {
          reports.accept(report("" + id, "a", RailState.USED, "", bytes[id]));
        }
      }
    }

    double[] mbps = monitor.view().chart.mbps.get("eth0");
    assertThat(mbps).hasSize(13);
    assertThat(Arrays.stream(mbps).boxed()).allMatch(rate -> Math.abs(rate - 24) < 0.3);
    assertThat(monitor.view().rails.get(0).nowMbps).isBetween(23.9, 24.1);
    nowMillis += 5000;
    assertThat(monitor.view().rails.get(0).nowMbps).isZero();
  }

  @Test
  void aWeekOfFlappingLeavesABoundedLog() {
    for (int minute = 0; minute < 7 * 24 * 60; minute++) {
      nowMillis += 60_000;
      reports.accept(
          report("1", "a", minute % 2 == 0 ? RailState.FAILED : RailState.USED, "", minute));
      monitor.tick();
    }

    assertThat(log).hasSizeBetween(2000, 2100);
    assertThat(monitor.view().incidents).hasSize(Incidents.MAX_KEPT);
  }

  @Test
  void aStagesBytesFollowWhatWasCarriedWhileItRan() {
    reports.accept(report("1", "a", RailState.USED, "", 5000));
    monitor.onStageStart(3, 0);
    RailReport rail = new RailReport("eth0", "tcp", RailState.USED, "", 1, new Traffic(5300, 0, 0));
    reports.accept(
        new ExecutorReport(
            "1",
            "a",
            "",
            List.of(rail),
            List.of(new Fallback(FallbackReason.NO_WORKING_PATH, 100, "x"))));

    monitor.onStageEnd(3, 0, 200);

    assertThat(monitor.view().stages)
        .extracting("stageId", "bytesByRail", "fallbackBytes")
        .containsExactly(tuple(3, Map.of("eth0", 150L), 50L));
  }

  @Test
  void aWrongKeyAndASessionsSetGetTheRightWay() {
    monitor =
        start(
            Map.of("spark.multirail.exclude", "eth1", "spark.shuffle.multirail.kinds", "tcp"),
            "4.1.4");
    Properties job = new Properties();
    job.putAll(
        Map.of("spark.shuffle.multirail.kinds", "tcp", "spark.shuffle.multirail.exclude", "eth1"));

    monitor.onJobStart(job);
    monitor.onJobStart(job);

    assertThat(warnings)
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .contains("spark.multirail.exclude", "Write spark.shuffle.multirail.exclude"),
            line ->
                assertThat(line)
                    .contains("multirail.exclude was set in a running session", "applicationFile"));
  }

  @Test
  void eachRailAndEachKeyGetsItsOwnWarningOnce() {
    monitor =
        start(
            Map.of(
                "spark.multirail.rail.eth1.weight", "1", "spark.multirail.rail.eth2.weight", "2"),
            "4.1.4");
    for (int id = 0; id < 6; id++) {
      RailStatus rail =
          new RailStatus(
              "eth" + id % 2,
              RailKind.TCP,
              RailState.IDLE,
              "cannot listen on 10.0.0." + id,
              0,
              0,
              0,
              0,
              0,
              0,
              true,
              false);
      reports.accept(
          new ExecutorReport(
              "" + id,
              "host" + id,
              "",
              RailReport.of(new EngineStatus(List.of(rail), new Usage(Map.of()))),
              List.of()));
    }

    assertThat(warnings).hasSize(4).filteredOn(line -> line.contains("cannot use eth")).hasSize(2);
  }

  @Test
  void executorsThatEndBeforeTheyReportPointToTheJar() {
    monitor = start(Map.of("spark.shuffle.manager", MANAGER), "4.1.4");

    IntStream.range(0, 5).forEach(id -> monitor.onExecutorRemoved("" + id));

    assertThat(warnings).singleElement().asString().contains("jar is missing", "--jars");
  }

  @Test
  void anApplicationThatWantsNoExecutorYetIsNotWarned() {
    monitor =
        start(
            Map.of("spark.shuffle.manager", MANAGER, "spark.dynamicAllocation.enabled", "true"),
            "3.5.10");
    nowMillis += 3_600_000;
    monitor.tick();
    assertThat(warnings).isEmpty();

    monitor.onJobStart(new Properties());
    nowMillis += 100_000;
    monitor.tick();

    assertThat(warnings).singleElement().asString().contains("No executor has started");
  }

  private Monitor start(Map<String, String> conf, String sparkVersion) {
    Monitor started =
        new Monitor("Multirail", reports, conf, sparkVersion, () -> nowMillis, warnings::add);
    started.recordTo(log::add);
    return started;
  }

  private static ExecutorReport report(
      String id, String host, RailState state, String reason, long bytes) {
    return new ExecutorReport(
        id,
        host,
        "",
        List.of(new RailReport("eth0", "tcp", state, reason, 1, new Traffic(bytes, 0, 0))),
        List.of());
  }
}
