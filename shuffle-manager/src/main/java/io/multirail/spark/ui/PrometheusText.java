package io.multirail.spark.ui;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.RailState;
import io.multirail.spark.report.ExecutorView;
import io.multirail.spark.report.RailsView;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A view in Prometheus's text format. An executor that has left has no series. */
final class PrometheusText {
  static final String CONTENT_TYPE = "text/plain; version=0.0.4";

  private final StringBuilder out = new StringBuilder();
  private final List<ExecutorView> executors;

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
    sample("build_info", label("version", view.multirailVersion), 1);
    single("executors", "Live executors that have reported.", executors.size());
    single(
        "fetched_bytes_total",
        "Payload over all rails, of departed executors too.",
        (double) view.fetchedBytes);
    single(
        "fallback_bytes_total",
        "Payload left to Spark's own transfer, of departed executors too.",
        (double) view.fallbackBytes);
  }

  private void executors() {
    family("executor_without_rails", "1 if the executor could open no rail.");
    executors.forEach(
        executor ->
            sample("executor_without_rails", labels(executor), executor.problem.isEmpty() ? 0 : 1));
    family("executor_fallback_bytes_total", "Payload left to Spark's own transfer, by the reason.");
    for (ExecutorView executor : executors) {
      executor.fallbacks.forEach(
          each ->
              sample(
                  "executor_fallback_bytes_total",
                  labels(executor) + "," + label("reason", each.code),
                  (double) each.bytes));
    }
  }

  private void rails() {
    family("rail_info", "Always 1. Its labels give the rail's state and the reason for it.");
    for (ExecutorView executor : executors) {
      executor.rails.forEach(
          rail ->
              sample(
                  "rail_info",
                  labels(executor, rail)
                      + ","
                      + label("state", rail.state)
                      + ","
                      + label("reason", rail.reason),
                  1));
    }
    perRail("used", "1 if the rail is in use.", rail -> is(rail, RailState.USED) ? 1 : 0);
    perRail(
        "failed",
        "1 if the rail has lost its link, or reaches no peer.",
        rail -> is(rail, RailState.FAILED) ? 1 : 0);
    perRail(
        "unusable",
        "1 if the settings want the port, and it could not be opened.",
        rail -> rail.faulty && is(rail, RailState.IDLE) ? 1 : 0);
    perRail(
        "stated_bytes_per_second",
        "The speed that the NIC or a setting gives.",
        rail -> rail.statedMbps * 125_000.0);
    perRail(
        "measured_bytes_per_second",
        "The payload rate while the rail had work; 0 if unknown.",
        rail -> rail.measuredMbps * 125_000);
    perRail("fetched_bytes_total", "Payload fetched.", rail -> (double) rail.fetchedBytes);
    perRail("served_bytes_total", "Payload served.", rail -> (double) rail.servedBytes);
    perRail(
        "failovers_total",
        "Paths that failed after they had worked.",
        rail -> (double) rail.failovers);
  }

  /** Leaves out ports that were never meant to carry anything. */
  private void perRail(String suffix, String help, ToDoubleFunction<ExecutorView.Rail> value) {
    family("rail_" + suffix, help);
    for (ExecutorView executor : executors) {
      for (ExecutorView.Rail rail : executor.rails) {
        if (!is(rail, RailState.IDLE) || rail.faulty || rail.fetchedBytes + rail.servedBytes > 0) {
          sample("rail_" + suffix, labels(executor, rail), value.applyAsDouble(rail));
        }
      }
    }
  }

  private void single(String name, String help, double value) {
    family(name, help);
    sample(name, "", value);
  }

  private void family(String name, String help) {
    out.append("# HELP multirail_").append(name).append(' ').append(help).append('\n');
    out.append("# TYPE multirail_")
        .append(name)
        .append(name.endsWith("_total") ? " counter\n" : " gauge\n");
  }

  private void sample(String name, String labels, double value) {
    out.append("multirail_")
        .append(name)
        .append(labels.isEmpty() ? "" : "{" + labels + "}")
        .append(' ')
        .append(Math.round(value))
        .append('\n');
  }

  private static boolean is(ExecutorView.Rail rail, RailState state) {
    return rail.state.equals(state.toString());
  }

  private static String labels(ExecutorView executor) {
    return label("executor", executor.id) + "," + label("host", executor.host);
  }

  private static String labels(ExecutorView executor, ExecutorView.Rail rail) {
    return labels(executor) + "," + label("rail", rail.name) + "," + label("kind", rail.kind);
  }

  private static String label(String name, String value) {
    return name
        + "=\""
        + value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")
        + "\"";
  }
}
