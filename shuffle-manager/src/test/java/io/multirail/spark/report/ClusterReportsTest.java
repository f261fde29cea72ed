package io.multirail.spark.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import io.multirail.status.RailSnapshot;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

final class ClusterReportsTest {
  private long nowMillis;
  private final ClusterReports reports = new ClusterReports(0);

  @Test
  void sumsTheLatestReportOfEachExecutor() {
    accept(report("1", 10, 10));
    accept(report("1", 60, 10));
    accept(report("2", 15, 15));

    assertThat(reports.totals().summary())
        .containsExactly(
            "Rail eth0 (tcp) carried 75 bytes, 75.0% (expected 80.0%), with 0 failovers",
            "Rail ib0.8001 (tcp) carried 25 bytes, 25.0% (expected 20.0%), with 0 failovers",
            "Spark's own transfer carried 2 bytes in place of the rails",
            "  2 bytes: No path to the peer works. Silence");
  }

  @Test
  void tellsTheKindsApart() {
    ExecutorReport report = report("2", 15, 15);
    report.bytesByKind = Map.of(BlockKind.SHUFFLE, 5L, BlockKind.BROADCAST, 25L);
    report.stockBytesByKind = Map.of(BlockKind.TASK_RESULT, 7L);
    accept(report);
    for (long drivers : List.of(4L, 9L)) {
      ExecutorReport driver = new ExecutorReport();
      driver.stockBytesByKind = Map.of(BlockKind.TASK_RESULT, drivers);
      reports.acceptUnlisted(driver);
    }
    reports.remove("2");

    assertThat(reports.totals().fetchedBytes(BlockKind.SHUFFLE)).isEqualTo(5);
    assertThat(reports.totals().summary())
        .contains(
            "Broadcasts: 25 bytes over the rails, 0 by Spark's own transfer",
            "Task results: 0 bytes over the rails, 16 by Spark's own transfer");
  }

  @Test
  void executorsThatHaveLeftStillCount() {
    int executors = 2 * ClusterReports.REMEMBERED_DEPARTURES;
    for (int id = 0; id < executors; id++) {
      accept(report("" + id, 1, 0));
      reports.remove("" + id);
      accept(report("" + id, 3, 0));
    }

    assertThat(reports.liveExecutors()).isEmpty();
    assertThat(reports.totals().fetchedBytes()).isEqualTo(3L * executors);
    assertThat(reports.totals().fallbackBytes()).isEqualTo(executors);
    assertThat(reports.totals().rail("eth0").executorsByState).isEmpty();
  }

  @Test
  void aDrainedRailKeepsItsBytesAfterItsExecutorHasLeft() {
    accept(report("1", 10, 20));
    ExecutorReport drained = report("1", 30, 20);
    drained.rail("ib0.8001").state = RailState.IDLE;
    accept(drained);
    reports.remove("1");
    reports.tick(nowMillis);

    assertThat(reports.view(nowMillis, false).fetchedBytes).isEqualTo(50);
    assertThat(reports.totals().summary())
        .anyMatch(line -> line.startsWith("Rail ib0.8001 (tcp) carried 20 bytes"));
  }

  @Test
  void whateverComesAndGoesNoCounterFallsAndNoByteIsLost() {
    Random random = new Random(1);
    Map<String, Map<String, Long>> executors = new HashMap<>();
    long carried = 0;
    int next = 0;
    for (int step = 0; step < 5000; step++) {
      String id = "" + (next + random.nextInt(5));
      Map<String, Long> rails = executors.computeIfAbsent(id, any -> new TreeMap<>());
      long bytes = 1L + random.nextInt(100);
      rails.merge("net" + (step / 40 + random.nextInt(2)), bytes, Long::sum);
      carried += bytes;
      RailSnapshot[] snapshots =
          rails.entrySet().stream()
              .map(rail -> Reports.used(rail.getKey(), rail.getValue()))
              .toArray(RailSnapshot[]::new);
      snapshots[0].state = random.nextBoolean() ? RailState.IDLE : RailState.USED;
      accept(Reports.of(id, "host", snapshots));
      if (random.nextInt(20) == 0) {
        reports.remove("" + next++);
      }
      reports.tick(nowMillis += 1000);

      assertThat(reports.totals().fetchedBytes()).isEqualTo(carried);
    }
    assertThat(reports.totals().rails()).hasSizeLessThan(30);
  }

  @Test
  void aWeekOfThroughputFitsAndLosesNoBytes() {
    int minutes = 7 * 24 * 60;
    for (int minute = 1; minute <= minutes; minute++) {
      nowMillis += 60_000;
      accept(report("1", 1_000_000_000L * minute, 0));
    }

    RailsView.Chart chart = reports.view(nowMillis, true).chart;
    double[] mbps = chart.mbps.get("eth0");
    assertThat(mbps).hasSizeBetween(Throughput.MAX_INTERVALS / 2, Throughput.MAX_INTERVALS);
    assertThat(Arrays.stream(mbps).sum() * 125 * (double) chart.intervalMillis)
        .isCloseTo(1e9 * minutes, withinPercentage(1e-3));
  }

  @Test
  void openRailsGetMetricsAsTheyAppear() {
    RailMetrics metrics = new RailMetrics(reports::totals);
    accept(report("1", 1, 2));
    metrics.showRails(reports.railNames());

    assertThat(metrics.metricRegistry().getNames()).noneMatch(name -> name.contains("docker0"));
    assertThat(metrics.metricRegistry().getGauges().get("rail.ib0_8001.fetchedBytes").getValue())
        .isEqualTo(2L);
  }

  private void accept(ExecutorReport report) {
    reports.accept(report, nowMillis);
  }

  private static ExecutorReport report(String id, long fastBytes, long slowBytes) {
    RailSnapshot fast = Reports.used("eth0", fastBytes);
    fast.expectedShare = 0.8;
    RailSnapshot slow = Reports.used("ib0.8001", slowBytes);
    slow.expectedShare = 0.2;
    RailSnapshot idle =
        new RailSnapshot("docker0", "tcp", RailState.IDLE, new Cause(Code.HOST_ONLY, "host-only"));
    return Reports.fallingBack(
        Reports.of(id, "host", fast, slow, idle), new Cause(Code.SILENT, "Silence"), 1);
  }
}
