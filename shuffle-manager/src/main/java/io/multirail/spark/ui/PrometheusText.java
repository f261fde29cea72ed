package io.multirail.spark.ui;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.RailState;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.RailsView;
import io.multirail.status.RailSnapshot;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * A view in Prometheus's text format. An executor that has left has no series, and no label holds
 * free text.
 */
final class PrometheusText {
  static final String CONTENT_TYPE = "text/plain; version=0.0.4";
  private static final double BYTES_PER_MBIT = 125_000;

  private final StringBuilder out = new StringBuilder();
  private final List<ExecutorReport> executors;
  private String family = "";

  private PrometheusText(RailsView view) {
    executors = view.executors.stream().filter(executor -> !executor.departed).collect(toList());
  }

  static String of(RailsView view) {
    PrometheusText text = new PrometheusText(view);
    text.application(view);
    text.executors();
    text.rails();
    return text.out.toString();
  }

  private void application(RailsView view) {
    family("build_info", "The driver's release of Multirail.");
    sample(label("version", view.multirailVersion), 1);
    family("executors", "Live executors that have reported.");
    sample("", executors.size());
    family("fetched_bytes_total", "Payload over all rails, of departed executors too.");
    sample("", (double) view.fetchedBytes);
    family(
        "fallback_bytes_total", "Payload that Spark's own transfer carried in place of the rails.");
    sample("", (double) view.fallbackBytes);
    family("block_bytes_total", "Whole blocks, by their kind and by the way that they took.");
    for (BlockKind kind : BlockKind.values()) {
      String way = label("kind", kind.name().toLowerCase(Locale.ROOT)) + ",";
      sample(
          way + label("way", "rails"),
          view.bytesByBlockKind.getOrDefault(kind.toString(), 0L).doubleValue());
      sample(
          way + label("way", "stock"),
          view.stockBytesByBlockKind.getOrDefault(kind.toString(), 0L).doubleValue());
    }
  }

  private void executors() {
    family("executor_without_rails", "1 if the executor could open no rail.");
    executors.forEach(executor -> sample(labels(executor), executor.hasProblem() ? 1 : 0));
    family("executor_fallback_bytes_total", "Payload left to Spark's own transfer, by the reason.");
    for (ExecutorReport executor : executors) {
      for (Fallback each : executor.fallbacks) {
        sample(labels(executor) + "," + label("reason", each.code), (double) each.bytes);
      }
    }
  }

  private void rails() {
    family("rail_info", "Always 1. Its labels give the rail's state and the code of the reason.");
    for (ExecutorReport executor : executors) {
      for (RailSnapshot rail : executor.rails) {
        String why = label("state", rail.state) + "," + label("reason", rail.reason.code);
        sample(labels(executor, rail) + "," + why, 1);
      }
    }
    flag("used", "1 if the rail is in use.", rail -> rail.state == RailState.USED);
    flag(
        "failed",
        "1 if it has no link, or reaches no peer.",
        rail -> rail.state == RailState.FAILED);
    flag(
        "unusable",
        "1 if it is wanted, and cannot open.",
        r -> r.faulty && r.state == RailState.IDLE);
    perRail(
        "stated_bytes_per_second", "By the NIC or a setting.", r -> r.statedMbps * BYTES_PER_MBIT);
    perRail(
        "measured_bytes_per_second",
        "While busy; 0 if unknown.",
        r -> r.measuredMbps * BYTES_PER_MBIT);
    perRail("fetched_bytes_total", "Payload fetched.", rail -> (double) rail.fetchedBytes);
    perRail("served_bytes_total", "Payload served.", rail -> (double) rail.servedBytes);
    perRail("disk_wait_seconds_total", "Waiting for peers' disks.", r -> r.diskWaitMillis / 1e3);
    perRail("wire_wait_seconds_total", "Waiting for the wire.", r -> r.wireWaitMillis / 1e3);
    perRail("failovers_total", "Paths that had worked and failed.", r -> (double) r.failovers);
  }

  private void flag(String suffix, String help, Predicate<RailSnapshot> holds) {
    perRail(suffix, help, rail -> holds.test(rail) ? 1 : 0);
  }

  private void perRail(String suffix, String help, ToDoubleFunction<RailSnapshot> value) {
    family("rail_" + suffix, help);
    for (ExecutorReport executor : executors) {
      executor.rails.stream()
          .filter(RailSnapshot::matters)
          .forEach(rail -> sample(labels(executor, rail), value.applyAsDouble(rail)));
    }
  }

  private void family(String name, String help) {
    family = "multirail_" + name;
    String type = name.endsWith("_total") ? "counter" : "gauge";
    out.append("# HELP " + family + " " + help + "\n# TYPE " + family + " " + type + "\n");
  }

  private void sample(String labels, double value) {
    out.append(
        family + (labels.isEmpty() ? "" : "{" + labels + "}") + " " + Math.round(value) + "\n");
  }

  private static String labels(ExecutorReport executor) {
    return label("executor", executor.id) + "," + label("host", executor.host);
  }

  private static String labels(ExecutorReport executor, RailSnapshot rail) {
    return labels(executor) + "," + label("rail", rail.name) + "," + label("kind", rail.kind);
  }

  private static String label(String name, Object value) {
    String text = value.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    return name + "=\"" + text + "\"";
  }
}
