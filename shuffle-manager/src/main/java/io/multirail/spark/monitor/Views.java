package io.multirail.spark.monitor;

import static java.util.stream.Collectors.groupingBy;

import io.multirail.config.Version;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.ClusterReports;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.ExecutorView;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.RailReport;
import io.multirail.spark.report.RailTotal;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.report.RailsView;
import io.multirail.spark.report.Throughput;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Builds a {@link RailsView} from the executors' reports. */
final class Views {
  /** Hosts may each name their idle ports differently. The open rails come first. */
  private static final int MAX_RAILS = 50;

  private static final int MAX_CHARTED_RAILS = 16;

  /** An interval is drawn once every executor has had time to report on it. */
  private static final long SETTLING_MILLIS = ExecutorReport.PERIOD_MILLIS + 500;

  private Views() {}

  /** {@code isLast} says that no more will be reported. */
  static RailsView of(ClusterReports reports, RecentRates rates, long nowMillis, boolean isLast) {
    RailsView view = new RailsView();
    RailTotals totals = reports.totals();
    view.multirailVersion = Version.current();
    view.asOfMillis = nowMillis;
    view.fetchedBytes = totals.fetchedBytes();
    view.fallbackBytes = totals.fallbackBytes();
    for (BlockKind kind : BlockKind.values()) {
      view.bytesByBlockKind.put(kind.toString(), totals.fetchedBytes(kind));
    }
    view.fallbacks = of(totals.fallbacks());
    reports.liveExecutors().forEach(each -> view.executors.add(of(each, false, rates, nowMillis)));
    reports
        .departedExecutors()
        .forEach(each -> view.executors.add(of(each, true, rates, nowMillis)));
    view.executors.sort(ExecutorView.TROUBLE_FIRST);
    view.executorCount = view.executors.size();
    Map<String, List<ExecutorView.Rail>> byName =
        view.executors.stream()
            .flatMap(each -> each.rails.stream())
            .collect(groupingBy(rail -> rail.name));
    totals.rails().stream()
        .limit(MAX_RAILS)
        .forEach(
            rail -> view.rails.add(sum(rail, totals, byName.getOrDefault(rail.name(), List.of()))));
    view.chart =
        chart(reports.throughput(), totals, isLast ? Long.MAX_VALUE : nowMillis - SETTLING_MILLIS);
    return view;
  }

  private static ExecutorView of(
      ExecutorReport report, boolean departed, RecentRates rates, long nowMillis) {
    ExecutorView view = new ExecutorView();
    view.id = report.executorId();
    view.host = report.host();
    view.departed = departed;
    view.problem = report.problem();
    view.fallbacks = of(report.fallbacks());
    for (RailReport rail : report.rails()) {
      ExecutorView.Rail row = new ExecutorView.Rail();
      row.name = rail.name();
      row.kind = rail.kind();
      row.state = rail.state().toString();
      row.reason = rail.reason();
      row.faulty = rail.isFaulty();
      row.inTrouble = !departed && Reports.isInTrouble(rail);
      row.statedMbps = rail.statedMbps();
      row.measuredMbps = rounded(rail.measuredMbps());
      row.nowMbps = rounded(rates.mbps(view.id, row.name, nowMillis));
      row.fetchedBytes = rail.traffic().fetchedBytes();
      row.servedBytes = rail.traffic().servedBytes();
      row.failovers = rail.traffic().failovers();
      view.rails.add(row);
    }
    view.inTrouble =
        !departed
            && (!view.problem.isEmpty() || view.rails.stream().anyMatch(rail -> rail.inTrouble));
    return view;
  }

  private static List<RailsView.FallbackView> of(List<Fallback> fallbacks) {
    List<RailsView.FallbackView> views = new ArrayList<>();
    for (Fallback fallback : fallbacks) {
      RailsView.FallbackView view = new RailsView.FallbackView();
      view.code = fallback.reason().name().toLowerCase(Locale.ROOT);
      view.reason = fallback.reason().toString();
      view.bytes = fallback.bytes();
      view.example = fallback.example();
      views.add(view);
    }
    return views;
  }

  private static RailsView.RailSum sum(
      RailTotal rail, RailTotals totals, List<ExecutorView.Rail> each) {
    RailsView.RailSum sum = new RailsView.RailSum();
    sum.name = rail.name();
    sum.kind = rail.kind();
    rail.executorsByState()
        .forEach((state, count) -> sum.executorsByState.put(state.toString(), count));
    sum.inTrouble = each.stream().anyMatch(one -> one.inTrouble);
    sum.reason =
        each.stream()
            .filter(one -> one.inTrouble)
            .map(one -> one.reason)
            .findFirst()
            .orElse(rail.idleReason());
    sum.statedMbps = meanOfKnown(each, one -> one.statedMbps);
    sum.measuredMbps = meanOfKnown(each, one -> one.measuredMbps);
    sum.nowMbps = rounded(each.stream().mapToDouble(one -> one.nowMbps).sum());
    sum.fetchedBytes = rail.traffic().fetchedBytes();
    sum.share = totals.share(rail);
    sum.failovers = rail.traffic().failovers();
    return sum;
  }

  private static RailsView.Chart chart(
      Throughput throughput, RailTotals totals, long settledUntilMillis) {
    RailsView.Chart chart = new RailsView.Chart();
    chart.startMillis = throughput.startMillis();
    chart.intervalMillis = throughput.intervalMillis();
    long settled = Math.max(0, (settledUntilMillis - chart.startMillis) / chart.intervalMillis);
    throughput.bytesPerSecond().entrySet().stream()
        .sorted(Comparator.comparingLong(rail -> -totals.traffic(rail.getKey()).fetchedBytes()))
        .limit(MAX_CHARTED_RAILS)
        .forEach(
            rail ->
                chart.mbps.put(
                    rail.getKey(),
                    Arrays.stream(rail.getValue())
                        .limit(settled)
                        .map(rate -> rounded(rate * 8e-6))
                        .toArray()));
    return chart;
  }

  private static double meanOfKnown(
      List<ExecutorView.Rail> each, ToDoubleFunction<ExecutorView.Rail> figure) {
    return rounded(
        each.stream().mapToDouble(figure).filter(value -> value > 0).average().orElse(0));
  }

  private static double rounded(double mbps) {
    return Math.rint(mbps * 1000) / 1000;
  }
}
