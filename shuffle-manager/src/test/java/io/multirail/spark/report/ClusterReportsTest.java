package io.multirail.spark.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.multirail.rail.RailState;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class ClusterReportsTest {
  private long nowMillis;
  private final ClusterReports reports = new ClusterReports(() -> nowMillis);

  @Test
  void sumsTheLatestReportOfEachExecutor() {
    reports.accept(report("1", 10, 10));
    reports.accept(report("1", 60, 10));
    reports.accept(report("2", 15, 15));
    assertThat(reports.totals().summary())
        .containsExactly(
            "Rail eth0 (tcp) carried 75 bytes, 75.0% (expected 80.0%), with 0 failovers",
            "Rail ib0.8001 (tcp) carried 25 bytes, 25.0% (expected 20.0%), with 0 failovers",
            "Spark's own transfer carried 2 bytes",
            "  2 bytes: No path to the peer works. Silence");
  }

  @Test
  void tellsTheKindsApartAndTakesAReleasedExecutorsBytesForShuffle() {
    reports.accept(report("1", 10, 10));
    reports.accept(
        report("2", 15, 15).withKinds(Map.of(BlockKind.SHUFFLE, 5L, BlockKind.BROADCAST, 25L)));
    reports.remove("2");
    assertThat(reports.totals().fetchedBytes(BlockKind.SHUFFLE)).isEqualTo(25);
    assertThat(reports.totals().summary()).contains("Broadcasts were 25 of those bytes");
  }

  @Test
  void executorsThatHaveLeftStillCount() {
    int executors = 2 * ClusterReports.REMEMBERED_DEPARTURES;
    for (int id = 0; id < executors; id++) {
      reports.accept(report("" + id, 1, 0));
      reports.remove("" + id);
      reports.accept(report("" + id, 3, 0));
    }
    assertThat(reports.liveExecutors()).isEmpty();
    assertThat(reports.totals().fetchedBytes()).isEqualTo(3L * executors);
    assertThat(reports.totals().fallbackBytes()).isEqualTo(executors);
    assertThat(reports.totals().executorsUsing("eth0")).isZero();
  }

  @Test
  void aWeekOfThroughputFitsAndLosesNoBytes() {
    int minutes = 7 * 24 * 60;
    for (int minute = 1; minute <= minutes; minute++) {
      nowMillis += 60_000;
      reports.accept(report("1", 1000L * minute, 0));
    }
    Throughput throughput = reports.throughput();
    double[] rates = throughput.bytesPerSecond().get("eth0");
    assertThat(rates).hasSizeBetween(Throughput.MAX_INTERVALS / 2, Throughput.MAX_INTERVALS);
    assertThat(Arrays.stream(rates).sum() * throughput.intervalMillis() / 1000)
        .isCloseTo(1000.0 * minutes, withinPercentage(1e-6));
  }

  @Test
  void openRailsGetMetricsAsTheyAppear() {
    RailMetrics metrics = new RailMetrics(reports::totals);
    reports.onNewRail(metrics::addRail);
    reports.accept(report("1", 1, 2));
    assertThat(metrics.metricRegistry().getNames()).noneMatch(name -> name.contains("docker0"));
    assertThat(metrics.metricRegistry().getGauges().get("rail.ib0_8001.fetchedBytes").getValue())
        .isEqualTo(2L);
  }

  private static ExecutorReport report(String id, long fastBytes, long slowBytes) {
    return new ExecutorReport(
        id,
        "host",
        "",
        List.of(
            new RailReport("eth0", "tcp", RailState.USED, "", 0.8, new Traffic(fastBytes, 0, 0)),
            new RailReport(
                "ib0.8001", "tcp", RailState.USED, "", 0.2, new Traffic(slowBytes, 0, 0)),
            new RailReport("docker0", "tcp", RailState.IDLE, "host-only", 0, Traffic.NONE)),
        List.of(new Fallback(FallbackReason.NO_WORKING_PATH, 1, "Silence")));
  }
}
