package io.multirail.spark.ui;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.spark.report.Incident;
import io.multirail.spark.report.RailSum;
import io.multirail.spark.report.RailsView;
import io.multirail.spark.report.StageBytes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** The body of the Rails tab: plain HTML and SVG, with no script and no asset of its own. */
final class RailsPage {
  private static final int MAX_INCIDENTS = 100;
  private static final int MAX_STAGES = 25;

  private static final String STYLE =
      "<style>#rails-page{max-width:calc(100vw - 30px)}"
          + ".rails-scroll{overflow-x:auto;margin-bottom:12px}"
          + ".rails-scroll td,.rails-scroll th{white-space:nowrap}"
          + "#rails td:last-child,#incidents td:last-child,#fallbacks td:last-child,#executors td:nth-last-child(2){white-space:normal;min-width:300px}"
          + "#rails-page tr.rails-trouble>td{background:#f8d7da;color:#58151c;box-shadow:none}"
          + ".rails-charts{display:grid;grid-template-columns:repeat(auto-fit,minmax(320px,1fr));gap:12px;margin-bottom:12px}"
          + ".rails-charts svg{display:block;width:100%;height:90px;border:1px solid #8886;fill:#0072b2;shape-rendering:crispEdges}"
          + ".rails-charts path{fill:#dc354544}"
          + ".rails-axis{display:flex;justify-content:space-between;font-size:12px}</style>";

  private final RailsView view;
  private final Html html = new Html();

  private RailsPage(RailsView view) {
    this.view = view;
  }

  static String html(RailsView view, Query query, Function<String, Map<String, String>> logs) {
    RailsPage page = new RailsPage(view);
    page.html.markup(STYLE + "<div id=\"rails-page\">");
    page.summary();
    page.incidents();
    page.rails();
    new ThroughputChart(view).appendTo(page.html);
    page.fallbacks();
    new ExecutorTable(view.executors, query, logs).appendTo(page.html);
    if (view.executorCount > view.executors.size()) {
      String kept = view.executors.size() + " of the " + view.executorCount;
      page.html.element("p", "The event log keeps " + kept + " executors, those in trouble first.");
    }
    page.stages();
    page.writers();
    page.blocks();
    return page.html.markup("</div>").toString();
  }

  private void summary() {
    html.markup("<ul id=\"rails-summary\" class=\"list-unstyled\">");
    String lag =
        view.recorded ? ", by the event log's last summary. Incidents and stages may be later" : "";
    fact("As of", Html.time(view.asOfMillis) + lag);
    fact("Shuffle transfer", view.transfer);
    fact("Multirail version", view.multirailVersion);
    fact("Fetched over the rails", Html.bytes(view.fetchedBytes));
    fact("Fetched by Spark's own transfer in place of the rails", Html.bytes(view.fallbackBytes));
    if (!view.stockBytesByBlockKind.isEmpty()) {
      fact(
          "All blocks by Spark's own transfer",
          Html.bytes(view.stockBytesByBlockKind.values().stream().mapToLong(bytes -> bytes).sum()));
    }
    double disks = view.rails.stream().mapToDouble(rail -> rail.diskWaitMillis / 1e3).sum();
    double wires = view.rails.stream().mapToDouble(rail -> rail.wireWaitMillis / 1e3).sum();
    if (disks + wires > 0) {
      fact(
          "Waited, summed over all paths",
          String.format(
              Locale.ROOT, "%.1f s for peers' disks, %.1f s for the wires", disks, wires));
    }
    html.markup("</ul>");
  }

  private void fact(String name, String value) {
    html.markup("<li>").element("strong", name + ": ").text(value).markup("</li>");
  }

  private void incidents() {
    long lasting = view.incidents.stream().filter(Incident::lasts).count();
    html.element(
        "h4",
        "Incidents ("
            + view.incidents.size()
            + (lasting > 0 ? ", " + lasting + " not over)" : ")"));
    if (view.incidents.isEmpty()) {
      return;
    }
    Table table =
        new Table(html, "incidents", true, List.of("Start", "End", "Host", "Rail", "Cause"));
    List<Incident> shown = new ArrayList<>(view.incidents);
    shown.sort(Comparator.comparing(Incident::lasts).thenComparingInt(each -> each.id).reversed());
    for (Incident each : shown.subList(0, Math.min(MAX_INCIDENTS, shown.size()))) {
      String start = Html.time(each.startMillis);
      table.row(each.lasts(), List.of(start, endOf(each), each.host, each.rail, each.cause));
    }
    table.end();
    if (view.incidents.size() > MAX_INCIDENTS) {
      html.element(
          "p", "These are the latest " + MAX_INCIDENTS + ". This page's JSON has the others.");
    }
  }

  private static String endOf(Incident incident) {
    if (incident.unknownSinceMillis > 0) {
      return "unknown: no executor there since " + Html.time(incident.unknownSinceMillis);
    }
    return incident.lasts() ? "not over" : Html.time(incident.endMillis);
  }

  private void rails() {
    html.element("h4", "Rails (" + view.rails.size() + ")");
    html.element(
        "p",
        "A rail is one NIC or card port. Stated is the speed that it claims, and measured is what one executor got"
            + " from it while busy. Now is the sum over all executors. Share covers the application's whole life.");
    String headings =
        "Rail,Kind,Executors,Stated,Measured,Now,Fetched,Share,Failovers,Why not used";
    Table table = new Table(html, "rails", true, List.of(headings.split(",")));
    for (RailSum rail : view.rails) {
      String states =
          rail.executorsByState.entrySet().stream()
              .map(state -> state.getValue() + " " + state.getKey())
              .collect(joining(", "));
      List<Object> cells = new ArrayList<>(List.of(rail.name, rail.kind, states));
      cells.addAll(Table.figures(rail, rail.share));
      cells.addAll(List.of(rail.failovers, rail.reason));
      table.row(rail.inTrouble, cells);
    }
    table.end();
  }

  private void fallbacks() {
    if (!view.fallbacks.isEmpty()) {
      html.element("h4", "Left to Spark's own transfer");
      Table table = new Table(html, "fallbacks", true, List.of("Why", "Fetched", "Example"));
      view.fallbacks.forEach(
          each -> table.row(false, List.of(each.reason, Table.bytes(each.bytes), each.example)));
      table.end();
    }
  }

  private void stages() {
    List<StageBytes> latest =
        view.stages.subList(Math.max(0, view.stages.size() - MAX_STAGES), view.stages.size());
    if (latest.isEmpty()) {
      return;
    }
    List<String> rails =
        latest.stream()
            .flatMap(stage -> stage.bytesByRail.keySet().stream())
            .distinct()
            .sorted()
            .collect(toList());
    List<String> headings = new ArrayList<>(List.of("Stage", "Attempt"));
    headings.addAll(rails);
    headings.add("Spark's own, in their place");
    html.element("h4", "Latest stages that fetched");
    Table table = new Table(html, "stages", true, headings);
    for (int i = latest.size() - 1; i >= 0; i--) {
      StageBytes stage = latest.get(i);
      List<Object> cells = new ArrayList<>(List.of(stage.stageId, stage.attempt));
      rails.forEach(rail -> cells.add(Table.bytes(stage.bytesByRail.getOrDefault(rail, 0L))));
      cells.add(Table.bytes(stage.fallbackBytes));
      table.row(false, cells);
    }
    table.end();
  }

  private void writers() {
    html.element("h4", "Who wrote the map outputs");
    if (view.mapTasksByWriter.isEmpty()) {
      html.element(
          "p",
          "No map task has been counted. Under spark.plugins the shuffle manager's own writer runs.");
      return;
    }
    Table table = new Table(html, "writers", false, List.of("Writer, and why", "Map tasks"));
    view.mapTasksByWriter.forEach((choice, count) -> table.row(false, List.of(choice, count)));
    table.end();
  }

  private void blocks() {
    html.element("h4", "The way that blocks took");
    Table table =
        new Table(
            html, "blocks", false, List.of("Blocks", "Over the rails", "By Spark's own transfer"));
    view.bytesByBlockKind.forEach(
        (kind, bytes) -> {
          Long stock = view.stockBytesByBlockKind.get(kind);
          table.row(
              false,
              List.of(kind, Html.bytes(bytes), stock == null ? "not recorded" : Html.bytes(stock)));
        });
    table.end();
    html.element("p", "Blocks that are read on their own host, and Spark's RPC, are not counted.");
  }
}
