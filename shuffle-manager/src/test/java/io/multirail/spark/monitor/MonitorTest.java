package io.multirail.spark.monitor;

import static io.multirail.spark.report.Reports.failed;
import static io.multirail.spark.report.Reports.used;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import io.multirail.spark.internal.RailsEvent;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Incident;
import io.multirail.spark.report.Reports;
import io.multirail.spark.report.StageBytes;
import io.multirail.status.RailSnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class MonitorTest {
  private static final String MANAGER = "io.multirail.spark.MultirailShuffleManager";

  private long nowMillis = 1_000_000;

  private final List<String> warnings = new ArrayList<>();
  private final List<RailsEvent> log = new ArrayList<>();
  private Monitor monitor = start(Map.of(), "4.1.4");

  @Test
  void aHostsFailedRailIsOneIncidentAndOneWarningAndKeepsItsCause() {
    report(1, "a", failed("eth0", "x"));
    report(2, "a", failed("eth0", "y"));
    report(3, "b", used("eth0", 5));
    nowMillis += 7000;
    report(1, "a", used("eth0", 5));
    assertThat(monitor.view().incidents).singleElement().matches(Incident::lasts);

    monitor.onExecutorRemoved("2");
    pass(0);

    assertThat(monitor.view().incidents)
        .extracting("startMillis", "endMillis", "host", "rail", "cause")
        .containsExactly(tuple(1_000_000L, 1_007_000L, "a", "eth0", "failed to x: it went silent"));
    assertThat(warnings).hasSize(2).first().asString().contains("on a has lost rail eth0");
    assertThat(loggedIncidents()).hasSize(2);
    assertThat(monitor.view().executors)
        .extracting("id", "departed")
        .containsExactly(tuple("1", false), tuple("3", false), tuple("2", true));
  }

  @Test
  void aCutOutlastsItsExecutorsAsOneIncidentWhoseStateIsUnknownMeanwhile() {
    report(1, "a", failed("eth0", "x"));
    monitor.onExecutorRemoved("1");
    pass(60_000);
    report(2, "b", used("eth0", 5));
    RailSnapshot untried = used("eth0", 0);
    untried.workingPaths = 0;
    report(3, "a", untried);
    pass(60_000);
    assertThat(monitor.view().incidents)
        .extracting("endMillis", "unknownSinceMillis")
        .containsExactly(tuple(0L, 1_000_000L));

    report(3, "a", failed("eth0", "y"));
    pass(1000);
    assertThat(monitor.view().incidents).singleElement().matches(Incident::lasts);
    assertThat(warnings).hasSize(1);

    report(3, "a", used("eth0", 9));
    pass(1000);
    assertThat(monitor.view().incidents)
        .extracting("id", "endMillis")
        .containsExactly(tuple(1, 1_121_000L));
    assertThat(warnings).hasSize(2).last().asString().contains("No executor reports rail eth0");
  }

  @Test
  void aCutBetweenTwoReportsHasItsStartEndPlaceAndCause() {
    report(1, "a", used("eth0", 5));
    nowMillis += 6000;
    RailSnapshot mended = used("eth0", 9);
    mended.failovers = 1;
    mended.failover = failed("eth0", "executor 2").reason;
    mended.failoverStartMillis = 1_001_000;
    mended.failoverEndMillis = 1_005_000;

    report(1, "a", mended);
    pass(60_000);

    assertThat(monitor.view().incidents)
        .extracting("startMillis", "endMillis", "host", "rail", "cause")
        .containsExactly(
            tuple(
                1_001_000L,
                1_005_000L,
                "a",
                "eth0",
                "Executor 1 on a: failed to executor 2: it went silent"));
  }

  @Test
  void aFallbackFromAPausedPeerGetsAShortWarningThatIsTakenBack() {
    Cause paused =
        new Cause(
            Code.PEER_SLOW,
            "the peer's host takes the connection, but the process is paused or busy");
    monitor.onReport(Reports.fallingBack(Reports.of(1, "a", used("eth0", 0)), paused, 10));
    assertThat(warnings)
        .singleElement()
        .asString()
        .hasSizeLessThan(300)
        .contains("paused")
        .doesNotContain("cable", "firewall");

    monitor.onReport(Reports.fallingBack(Reports.of(1, "a", used("eth0", 50)), paused, 10));
    pass(Incidents.QUIET_MILLIS);

    assertThat(warnings).hasSize(2).last().asString().contains("The rails carry data again");
  }

  @Test
  void theThousandthCauseIsStillAWarning() {
    for (int id = 0; id < 1500; id++) {
      ExecutorReport report = Reports.of(id, "host" + id);
      report.refusedFile = new Cause(Code.BAD_SETTINGS, "line " + id);
      monitor.onReport(report);
    }

    assertThat(warnings).hasSize(1500);
  }

  @Test
  void executorsOfAnotherReleaseGetOneWarning() {
    IntStream.range(0, 5)
        .forEach(id -> monitor.onOtherVersion("Executor " + id + " runs Multirail 9.9"));

    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("9.9", "Spark's own transfer", "same Multirail jar");
  }

  @Test
  void oneCutSeenFromAThousandHostsIsOneIncident() {
    for (int id = 0; id < 1000; id++) {
      RailSnapshot partly = failed("eth0", "z");
      partly.state = RailState.USED;
      report(id, "host" + id, partly);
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
          RailSnapshot rail = used("eth0", bytes[id]);
          rail.nowMbps = 8;
          report(id, "a", rail);
        }
      }
    }

    double[] mbps = monitor.view().chart.mbps.get("eth0");
    assertThat(mbps).hasSize(13);
    assertThat(Arrays.stream(mbps).boxed()).allMatch(rate -> Math.abs(rate - 24) < 0.3);
    assertThat(monitor.view().rails.get(0).nowMbps).isBetween(23.9, 24.1);
    pass(5000);
    assertThat(monitor.view().rails.get(0).nowMbps).isZero();
  }

  @Test
  void aWeekOfFlappingKeepsAndLogsTheNewestIncidents() {
    int minutes = 7 * 24 * 60;
    for (int minute = 0; minute < minutes; minute++) {
      report(1, "a", minute % 2 == 0 ? failed("eth0", "x") : used("eth0", 5));
      pass(60_000);
    }

    assertThat(monitor.view().incidents)
        .hasSize(Incidents.MAX_KEPT)
        .last()
        .extracting("id")
        .isEqualTo(minutes / 2);
    assertThat(loggedIncidents()).last().extracting("id").isEqualTo(minutes / 2);
    assertThat(log).filteredOn(event -> event.summary != null).hasSizeLessThan(100);
  }

  @Test
  void stagesThatRunAtOnceHaveTheBytesThatTheirOwnTasksCounted() {
    StageBytes overRails = new StageBytes(3, 0);
    overRails.bytesByRail.put("eth0", 150L);
    StageBytes overStock = new StageBytes(4, 0);
    overStock.fallbackBytes = 5000;
    for (int id = 0; id < 2; id++) {
      ExecutorReport report = Reports.of(id, "a", used("eth0", 9000));
      report.stages = List.of(overRails, overStock);
      monitor.onReport(report);
    }
    monitor.onStageEnd(4, 0);

    assertThat(monitor.view().stages)
        .extracting("stageId", "bytesByRail", "fallbackBytes")
        .containsExactly(tuple(3, Map.of("eth0", 300L), 0L), tuple(4, Map.of(), 10_000L));
    assertThat(log).last().extracting("stage.fallbackBytes").isEqualTo(10_000L);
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
      RailSnapshot rail =
          new RailSnapshot(
              "eth" + id % 2,
              "tcp",
              RailState.IDLE,
              new Cause(Code.UNUSABLE, "cannot listen on 10.0.0." + id));
      rail.faulty = true;
      report(id, "host" + id, rail);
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
    pass(3_600_000);
    assertThat(warnings).isEmpty();

    monitor.onJobStart(new Properties());
    pass(100_000);

    assertThat(warnings).singleElement().asString().contains("No executor has started");
  }

  private Monitor start(Map<String, String> conf, String sparkVersion) {
    Monitor started = new Monitor("Multirail", conf, sparkVersion, () -> nowMillis, warnings::add);
    started.recordTo(log::add);
    return started;
  }

  private void report(Object id, String host, RailSnapshot rail) {
    monitor.onReport(Reports.of(id, host, rail));
  }

  private void pass(long millis) {
    nowMillis += millis;
    monitor.tick(Optional.empty());
  }

  private List<Incident> loggedIncidents() {
    return log.stream().map(event -> event.incident).filter(Objects::nonNull).toList();
  }
}
