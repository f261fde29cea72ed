package io.multirail.spark.monitor;

import io.multirail.spark.report.ExecutorReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What each executor's rails fetched in the last few seconds. Guarded by its {@link Monitor}. */
final class RecentRates {
  private static final long WINDOW_MILLIS = 2 * ExecutorReport.PERIOD_MILLIS;

  private static final class Sample {
    final long millis;
    final ExecutorReport report;

    Sample(long millis, ExecutorReport report) {
      this.millis = millis;
      this.report = report;
    }
  }

  /** The oldest first. It is the newest that is a whole window old. */
  private final Map<String, List<Sample>> byExecutor = new HashMap<>();

  void add(ExecutorReport report, long nowMillis) {
    List<Sample> samples =
        byExecutor.computeIfAbsent(report.executorId(), any -> new ArrayList<>());
    Sample last = samples.isEmpty() ? null : samples.get(samples.size() - 1);
    if (last != null && nowMillis - last.millis > WINDOW_MILLIS) {
      // It was silent since nothing changed.
      samples.clear();
      samples.add(new Sample(nowMillis - ExecutorReport.PERIOD_MILLIS, last.report));
    }
    samples.add(new Sample(nowMillis, report));
    while (samples.size() > 2 && nowMillis - samples.get(1).millis >= WINDOW_MILLIS) {
      samples.remove(0);
    }
  }

  void remove(String executorId) {
    byExecutor.remove(executorId);
  }

  double mbps(String executorId, String rail, long nowMillis) {
    List<Sample> samples = byExecutor.getOrDefault(executorId, List.of());
    if (samples.size() < 2 || nowMillis - samples.get(samples.size() - 1).millis > WINDOW_MILLIS) {
      return 0;
    }
    Sample first = samples.get(0);
    Sample last = samples.get(samples.size() - 1);
    long bytes =
        Reports.traffic(last.report, rail).fetchedBytes()
            - Reports.traffic(first.report, rail).fetchedBytes();
    return bytes
        * 8e-3
        / (double) Math.max(ExecutorReport.PERIOD_MILLIS, last.millis - first.millis);
  }
}
