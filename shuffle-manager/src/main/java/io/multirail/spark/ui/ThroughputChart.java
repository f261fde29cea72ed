package io.multirail.spark.ui;

import static java.util.stream.Collectors.joining;

import io.multirail.spark.report.Incident;
import io.multirail.spark.report.RailsView;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;

/**
 * Each rail's rate against clock time, in a chart of its own on one scale. The labels are ordinary
 * text, so that they stay readable at any width.
 */
final class ThroughputChart {
  private static final int HEIGHT = 100;

  private final RailsView.Chart chart;
  private final List<Incident> incidents;
  private final double peak;

  ThroughputChart(RailsView view) {
    chart = view.chart;
    incidents = view.incidents;
    peak = chart.mbps.values().stream().flatMapToDouble(Arrays::stream).max().orElse(0);
  }

  void appendTo(Html html) {
    html.element("h4", "Throughput");
    if (peak == 0) {
      html.element("p", "Nothing has crossed the rails yet.");
      return;
    }
    String bar = "Payload fetched by all executors. A bar is " + chart.intervalMillis / 1000 + " s";
    String top = ", and the top of each chart is " + Html.speed(peak);
    html.element("p", bar + top + ". Red marks an incident.");
    html.markup("<div id=\"throughput\" class=\"rails-charts\">");
    chart.mbps.forEach((rail, rates) -> draw(html, rail, rates));
    html.markup("</div>");
  }

  private void draw(Html html, String rail, double[] rates) {
    html.markup("<div>")
        .element("strong", rail)
        .text(" at most " + Html.speed(Arrays.stream(rates).max().orElse(0)));
    String box = "0 0 " + rates.length + " " + HEIGHT;
    html.markup(
        "<svg role=\"img\" preserveAspectRatio=\"none\" viewBox=\"" + box + "\" aria-label=\"");
    html.text("Throughput of " + rail).markup("\">");
    markIncidents(html, rail, rates.length);
    for (int i = 0; i < rates.length; i++) {
      if (rates[i] > 0) {
        double height = HEIGHT * rates[i] / peak;
        String size =
            String.format(Locale.ROOT, "y=\"%.1f\" height=\"%.1f\"", HEIGHT - height, height);
        html.markup("<rect x=\"" + i + "\" width=\"1\" " + size + ">");
        html.element("title", clock(i) + " " + Html.speed(rates[i])).markup("</rect>");
      }
    }
    html.markup("</svg><div class=\"rails-axis\">");
    html.element("span", Html.time(chart.startMillis))
        .element("span", clock(rates.length / 2.0))
        .element("span", clock(rates.length));
    html.markup("</div></div>");
  }

  private void markIncidents(Html html, String rail, int intervals) {
    BitSet marked = new BitSet();
    for (Incident incident : incidents) {
      if (incident.rail.equals(rail)) {
        int first = Math.max(0, intervalAt(incident.startMillis));
        long end = Math.max(incident.endMillis, incident.unknownSinceMillis);
        marked.set(first, Math.max(first, end == 0 ? intervals : intervalAt(end)) + 1);
      }
    }
    if (!marked.isEmpty()) {
      String outline =
          marked.stream().mapToObj(i -> "M" + i + " 0h1v" + HEIGHT + "h-1z").collect(joining());
      html.markup("<path d=\"" + outline + "\"/>");
    }
  }

  private int intervalAt(long millis) {
    return (int) ((millis - chart.startMillis) / chart.intervalMillis);
  }

  private String clock(double interval) {
    String time =
        Html.time(chart.startMillis + Math.round(interval * (double) chart.intervalMillis));
    return time.substring(time.indexOf(' ') + 1);
  }
}
