package io.multirail.spark.report;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.RailState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The driver's view of all executors' reports. Any thread may call it. */
public final class ClusterReports {

  /** Older departures survive only in the totals, so that executors may come and go for ever. */
  static final int REMEMBERED_DEPARTURES = 1000;

  private final LongSupplier clockMillis;
  private final Map<String, ExecutorReport> live = new HashMap<>();
  private final Map<String, @Nullable ExecutorReport> departed = new LinkedHashMap<>();
  private final RailTotals forgotten = new RailTotals();
  private final Throughput throughput;
  private final Set<String> railNames = new HashSet<>();
  private Consumer<String> newRailListener = name -> {};
  private @Nullable RailTotals totals;
  private BiConsumer<@Nullable ExecutorReport, ExecutorReport> observer = (before, now) -> {};
  private final Map<String, Long> reportedMillis = new HashMap<>();

  public ClusterReports(LongSupplier clockMillis) {
    this.clockMillis = clockMillis;
    this.throughput = new Throughput(clockMillis.getAsLong());
  }

  public synchronized void accept(ExecutorReport report) {
    // A last report may arrive after the news that its executor has left.
    Map<String, @Nullable ExecutorReport> group =
        departed.containsKey(report.executorId()) ? departed : live;
    ExecutorReport previous = group.put(report.executorId(), report);
    totals = null;
    long now = clockMillis.getAsLong();
    // An executor is silent while nothing changes, so what follows a pause took one period at most.
    long gap = now - reportedMillis.getOrDefault(report.executorId(), 0L);
    long since =
        now - (gap <= 2 * ExecutorReport.PERIOD_MILLIS ? gap : ExecutorReport.PERIOD_MILLIS);
    if (!departed.containsKey(report.executorId())) {
      reportedMillis.put(report.executorId(), now);
    }
    for (RailReport rail : report.rails()) {
      throughput.add(
          rail.name(), since, now, rail.traffic().fetchedBytes() - fetched(previous, rail));
      if (rail.state() != RailState.IDLE && railNames.add(rail.name())) {
        newRailListener.accept(rail.name());
      }
    }
    if (!departed.containsKey(report.executorId())) {
      observer.accept(previous, report);
    }
  }

  /**
   * Hands the observer a live executor's last report, or null, and each new one, under this lock.
   */
  public synchronized void observe(BiConsumer<@Nullable ExecutorReport, ExecutorReport> value) {
    observer = value;
  }

  public synchronized void remove(String executorId) {
    if (departed.containsKey(executorId)) {
      return;
    }
    departed.put(executorId, live.remove(executorId));
    reportedMillis.remove(executorId);
    totals = null;
    if (departed.size() > REMEMBERED_DEPARTURES) {
      Iterator<@Nullable ExecutorReport> oldestFirst = departed.values().iterator();
      addDeparted(forgotten, oldestFirst.next());
      oldestFirst.remove();
    }
  }

  /**
   * Tells the listener of every open rail's name, once each, beginning with those already known.
   */
  public synchronized void onNewRail(Consumer<String> listener) {
    newRailListener = listener;
    railNames.forEach(listener);
  }

  public synchronized RailTotals totals() {
    if (totals == null) {
      RailTotals sum = RailTotals.of(live.values());
      departed.values().forEach(report -> addDeparted(sum, report));
      sum.addCounters(forgotten);
      totals = sum;
    }
    return totals;
  }

  public synchronized List<ExecutorReport> liveExecutors() {
    return List.copyOf(live.values());
  }

  /** The last reports of the executors that have left, up to a thousand. */
  public synchronized List<ExecutorReport> departedExecutors() {
    return departed.values().stream().filter(Objects::nonNull).collect(toList());
  }

  public synchronized Throughput throughput() {
    return throughput.copyUntil(clockMillis.getAsLong());
  }

  private static void addDeparted(RailTotals sum, @Nullable ExecutorReport report) {
    if (report != null) {
      sum.add(report, false);
    }
  }

  private static long fetched(@Nullable ExecutorReport report, RailReport rail) {
    return report == null
        ? 0
        : report.rails().stream()
            .filter(same -> same.name().equals(rail.name()))
            .mapToLong(same -> same.traffic().fetchedBytes())
            .sum();
  }
}
