package io.multirail.spark.report;

import static io.multirail.spark.report.ExecutorReport.PERIOD_MILLIS;
import static java.util.stream.Collectors.toList;

import io.multirail.config.Version;
import io.multirail.memory.LruMap;
import io.multirail.rail.Cause.Code;
import io.multirail.status.RailSnapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The live executors' latest reports, and the sums of all reports. Not thread-safe. */
public final class ClusterReports {
  /** Older departures survive only in the totals, so that executors may come and go for ever. */
  static final int REMEMBERED_DEPARTURES = 1000;

  /** Of rails that no live executor has, so many keep their names. */
  private static final int REMEMBERED_RAILS = 16;

  /** Hosts may each name their idle ports differently. */
  private static final int MAX_SHOWN_RAILS = 50;

  private final Map<String, ExecutorReport> live = new LinkedHashMap<>();
  private final Map<String, ExecutorReport> departed = new LruMap<>(REMEMBERED_DEPARTURES);
  private final Map<String, Long> reportedMillis = new HashMap<>();
  private final RailTotals counted = new RailTotals();
  private final Throughput throughput;

  /** Of the rails that have mattered, in the order in which they came. */
  private final Set<String> railNames = new LinkedHashSet<>();

  private ExecutorReport unlisted = new ExecutorReport();
  private @Nullable RailTotals totals;

  public ClusterReports(long startMillis) {
    throughput = new Throughput(startMillis);
  }

  /** Returns the executor's report before this one, which is empty for its first. */
  public ExecutorReport accept(ExecutorReport report, long nowMillis) {
    // A last report may arrive after the news that its executor has left.
    boolean late = departed.containsKey(report.id);
    ExecutorReport before =
        Objects.requireNonNullElseGet(
            (late ? departed : live).put(report.id, report), ExecutorReport::new);
    // An executor is silent while nothing changes, so what follows a pause took one period at most.
    long gap = nowMillis - reportedMillis.getOrDefault(report.id, 0L);
    long since = nowMillis - (gap <= 2 * PERIOD_MILLIS ? gap : PERIOD_MILLIS);
    for (RailSnapshot rail : report.rails) {
      throughput.add(
          rail.name, since, nowMillis, rail.fetchedBytes - before.rail(rail.name).fetchedBytes);
      if (rail.matters()) {
        railNames.add(rail.name);
      }
    }
    counted.add(report, before);
    totals = null;
    if (late) {
      markDeparted(report);
    } else {
      reportedMillis.put(report.id, nowMillis);
    }
    return before;
  }

  /** Of a driver without rails, whose blocks count although it is not shown as an executor. */
  public void acceptUnlisted(ExecutorReport report) {
    counted.add(report, unlisted);
    unlisted = report;
    totals = null;
  }

  public void remove(String executorId) {
    reportedMillis.remove(executorId);
    ExecutorReport last =
        Objects.requireNonNullElseGet(live.remove(executorId), ExecutorReport::new);
    departed.putIfAbsent(executorId, markDeparted(last));
    totals = null;
  }

  /** About once a second. */
  public void tick(long nowMillis) {
    Set<String> gone = new LinkedHashSet<>(railNames);
    for (ExecutorReport executor : live.values()) {
      boolean paused = nowMillis - reportedMillis.getOrDefault(executor.id, 0L) > 2 * PERIOD_MILLIS;
      for (RailSnapshot rail : executor.rails) {
        rail.nowMbps = paused ? 0 : rail.nowMbps;
        if (rail.reason.code != Code.GONE) {
          gone.remove(rail.name);
        }
      }
    }
    for (String name : List.copyOf(gone).subList(0, Math.max(0, gone.size() - REMEMBERED_RAILS))) {
      railNames.remove(name);
      counted.fold(name);
      throughput.fold(name);
    }
    totals = null;
  }

  public RailTotals totals() {
    totals = totals == null ? counted.with(live.values()) : totals;
    return totals;
  }

  public Collection<ExecutorReport> liveExecutors() {
    return live.values();
  }

  public Set<String> railNames() {
    return railNames;
  }

  /** Without incidents and stages. {@code isLast} says that no more will be reported. */
  public RailsView view(long nowMillis, boolean isLast) {
    RailsView view = new RailsView();
    RailTotals sums = totals();
    view.multirailVersion = Version.current();
    view.asOfMillis = nowMillis;
    view.fetchedBytes = sums.fetchedBytes();
    view.fallbackBytes = sums.fallbackBytes();
    for (BlockKind kind : BlockKind.values()) {
      view.bytesByBlockKind.put(kind.toString(), sums.fetchedBytes(kind));
      view.stockBytesByBlockKind.put(kind.toString(), sums.stockBytes(kind));
    }
    for (WriterChoice choice : WriterChoice.values()) {
      if (sums.mapTasks(choice) > 0) {
        view.mapTasksByWriter.put(choice.toString(), sums.mapTasks(choice));
      }
    }
    view.fallbacks = sums.fallbacks();
    view.rails = sums.rails().stream().limit(MAX_SHOWN_RAILS).collect(toList());
    view.executors =
        Stream.concat(live.values().stream(), departed.values().stream())
            .filter(executor -> !executor.id.isEmpty())
            .sorted(ExecutorReport.TROUBLE_FIRST)
            .collect(toList());
    view.executorCount = view.executors.size();
    view.chart = throughput.chart(nowMillis, isLast);
    return view;
  }

  private static ExecutorReport markDeparted(ExecutorReport report) {
    report.departed = true;
    report.inTrouble = false;
    for (RailSnapshot rail : report.rails) {
      rail.inTrouble = false;
      rail.nowMbps = 0;
    }
    return report;
  }
}
