package io.multirail.spark.monitor;

import io.multirail.spark.report.RailTotal;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.report.StageBytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Divides each stage's remote shuffle bytes, as Spark counts them, by what the rails carried while
 * it ran. Stages that overlap share one split. Guarded by its {@link Monitor}.
 */
final class StageShares {
  static final int MAX_KEPT = 1000;
  private static final int MAX_RAILS = 16;

  private final Map<List<Integer>, RailTotals> atStart = new HashMap<>();
  private final Deque<StageBytes> latest = new ArrayDeque<>();

  void onStart(int stageId, int attempt, RailTotals totals) {
    if (atStart.size() >= MAX_KEPT) {
      atStart.clear(); // Spark has dropped their ends from its queue.
    }
    atStart.put(List.of(stageId, attempt), totals);
  }

  /** Empty for a stage that fetched nothing. */
  Optional<StageBytes> onEnd(int stageId, int attempt, long remoteBytes, RailTotals now) {
    RailTotals none = RailTotals.of(List.of());
    RailTotals before = Objects.requireNonNullElse(atStart.remove(List.of(stageId, attempt)), none);
    // The reports of its bytes may be still to come.
    RailTotals from = allBytes(now) > allBytes(before) ? before : none;
    if (remoteBytes == 0 || allBytes(now) == 0) {
      return Optional.empty();
    }
    double scale = (double) remoteBytes / (double) (allBytes(now) - allBytes(from));
    StageBytes stage = new StageBytes();
    stage.stageId = stageId;
    stage.attempt = attempt;
    stage.fallbackBytes = Math.round(scale * (double) (now.fallbackBytes() - from.fallbackBytes()));
    for (RailTotal rail : now.rails()) {
      long bytes = rail.traffic().fetchedBytes() - from.traffic(rail.name()).fetchedBytes();
      if (bytes > 0) {
        stage.bytesByRail.merge(
            stage.bytesByRail.size() < MAX_RAILS ? rail.name() : "other rails",
            Math.round(scale * (double) bytes),
            Long::sum);
      }
    }
    latest.add(stage);
    if (latest.size() > MAX_KEPT) {
      latest.remove();
    }
    return Optional.of(stage);
  }

  List<StageBytes> latest() {
    return new ArrayList<>(latest);
  }

  private static long allBytes(RailTotals totals) {
    return totals.fetchedBytes() + totals.fallbackBytes();
  }
}
