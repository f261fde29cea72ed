package io.multirail.status;

import io.multirail.rail.RailState;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Writes Prometheus's text format, and the series that every rail has in it. No label holds free
 * text. For one thread.
 */
public final class RailSeries {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4";

  private static final double BYTES_PER_MBIT = 125_000;

  private final StringBuilder out = new StringBuilder();
  private final String commonLabel;
  private String family = "";

  /** Every series gets this label. */
  public RailSeries(String name, String value) {
    commonLabel = label(name, value);
  }

  public static String label(String name, Object value) {
    String text = value.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    return name + "=\"" + text + "\"";
  }

  /** Comes before its samples. */
  public void family(String name, String help) {
    family = "multirail_" + name;
    String type = name.endsWith("_total") ? "counter" : "gauge";
    out.append("# HELP " + family + " " + help + "\n# TYPE " + family + " " + type + "\n");
  }

  public void sample(String labels, double value) {
    out.append(family + "{" + before(labels) + commonLabel + "} " + Math.round(value) + "\n");
  }

  /** The rails of each process, by the labels that tell the processes apart. */
  public void rails(Map<String, List<RailSnapshot>> all) {
    family("rail_info", "Always 1. Its labels give the rail's state and the code of the reason.");
    all.forEach(
        (process, rails) ->
            rails.forEach(
                rail ->
                    sample(
                        labels(process, rail)
                            + ","
                            + label("state", rail.state)
                            + ","
                            + label("reason", rail.reason.code),
                        1)));
    perRail(all, "used", "1 if the rail is in use.", r -> r.state == RailState.USED ? 1 : 0);
    perRail(
        all,
        "failed",
        "1 if it has no link, or reaches no peer.",
        r -> r.state == RailState.FAILED ? 1 : 0);
    perRail(
        all,
        "unusable",
        "1 if it is wanted, and cannot open.",
        r -> r.faulty && r.state == RailState.IDLE ? 1 : 0);
    perRail(
        all,
        "stated_bytes_per_second",
        "By the NIC or a setting.",
        r -> r.statedMbps * BYTES_PER_MBIT);
    perRail(
        all,
        "measured_bytes_per_second",
        "While busy; 0 if unknown.",
        r -> r.measuredMbps * BYTES_PER_MBIT);
    perRail(all, "fetched_bytes_total", "Payload fetched.", r -> (double) r.fetchedBytes);
    perRail(all, "served_bytes_total", "Payload served.", r -> (double) r.servedBytes);
    perRail(
        all, "disk_wait_seconds_total", "Waiting for peers' disks.", r -> r.diskWaitMillis / 1e3);
    perRail(all, "wire_wait_seconds_total", "Waiting for the wire.", r -> r.wireWaitMillis / 1e3);
    perRail(all, "failovers_total", "Paths that had worked and failed.", r -> (double) r.failovers);
  }

  @Override
  public String toString() {
    return out.toString();
  }

  private void perRail(
      Map<String, List<RailSnapshot>> all,
      String suffix,
      String help,
      ToDoubleFunction<RailSnapshot> value) {
    family("rail_" + suffix, help);
    all.forEach(
        (process, rails) ->
            rails.stream()
                .filter(RailSnapshot::matters)
                .forEach(rail -> sample(labels(process, rail), value.applyAsDouble(rail))));
  }

  private static String labels(String process, RailSnapshot rail) {
    return before(process) + label("rail", rail.name) + "," + label("kind", rail.kind);
  }

  private static String before(String labels) {
    return labels.isEmpty() ? "" : labels + ",";
  }
}
