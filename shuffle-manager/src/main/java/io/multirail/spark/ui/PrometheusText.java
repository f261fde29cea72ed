package io.multirail.spark.ui;

import static io.multirail.status.RailSeries.label;
import static java.util.stream.Collectors.toList;

import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.RailsView;
import io.multirail.status.RailSeries;
import io.multirail.status.RailSnapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A view in Prometheus's text format. An executor that has left has no series, and no label holds
 * free text.
 */
final class PrometheusText {
  private final RailSeries out;
  private final List<ExecutorReport> executors;

  private PrometheusText(RailsView view, String appId) {
    out = new RailSeries("app", appId);
    executors = view.executors.stream().filter(executor -> !executor.departed).collect(toList());
  }

  static String of(RailsView view, String appId) {
    PrometheusText text = new PrometheusText(view, appId);
    text.application(view);
    text.executors();
    text.rails();
    return text.out.toString();
  }

  private void application(RailsView view) {
    out.family("build_info", "The driver's release of Multirail.");
    out.sample(label("version", view.multirailVersion), 1);
    out.family("executors", "Live executors that have reported.");
    out.sample("", executors.size());
    out.family("fetched_bytes_total", "Payload over all rails, of departed executors too.");
    out.sample("", (double) view.fetchedBytes);
    out.family(
        "fallback_bytes_total", "Payload that Spark's own transfer carried in place of the rails.");
    out.sample("", (double) view.fallbackBytes);
    out.family("block_bytes_total", "Whole blocks, by their kind and by the way that they took.");
    for (BlockKind kind : BlockKind.values()) {
      String way = label("kind", kind.name().toLowerCase(Locale.ROOT)) + ",";
      out.sample(
          way + label("way", "rails"),
          view.bytesByBlockKind.getOrDefault(kind.toString(), 0L).doubleValue());
      out.sample(
          way + label("way", "stock"),
          view.stockBytesByBlockKind.getOrDefault(kind.toString(), 0L).doubleValue());
    }
  }

  private void executors() {
    out.family("executor_without_rails", "1 if the executor could open no rail.");
    executors.forEach(executor -> out.sample(labels(executor), executor.hasProblem() ? 1 : 0));
    out.family(
        "executor_fallback_bytes_total", "Payload left to Spark's own transfer, by the reason.");
    for (ExecutorReport executor : executors) {
      for (Fallback each : executor.fallbacks) {
        out.sample(labels(executor) + "," + label("reason", each.code), (double) each.bytes);
      }
    }
  }

  private void rails() {
    Map<String, List<RailSnapshot>> all = new LinkedHashMap<>();
    executors.forEach(executor -> all.put(labels(executor), executor.rails));
    out.rails(all);
  }

  private static String labels(ExecutorReport executor) {
    return label("executor", executor.id) + "," + label("host", executor.host);
  }
}
