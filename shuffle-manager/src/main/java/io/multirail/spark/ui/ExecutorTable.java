package io.multirail.spark.ui;


import static java.util.stream.Collectors.toList;

import io.multirail.rail.RailState;
import io.multirail.spark.report.ExecutorView;
import io.multirail.spark.report.RailsView;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;

/** One page of the executors' rails. Unless sorted otherwise, executors in trouble come first. */
final class ExecutorTable {
  static final int EXECUTORS_PER_PAGE = 25;

  private static final List<String> HEADINGS =
      List.of(
          "Executor",
          "Host",
          "Rail",
          "State",
          "Stated",
          "Measured",
          "Now",
          "Fetched",
          "Share",
          "Served",
          "Failovers",
          "Why",
          "Logs");

  private static final Map<String, Comparator<ExecutorView>> ORDERS =
      Map.of(
          "Executor",
              Comparator.<ExecutorView>comparingInt(executor -> executor.id.length())
                  .thenComparing(executor -> executor.id),
          "Host", Comparator.comparing(executor -> executor.host),
          "Stated", bySum(rail -> isIdle(rail) ? 0 : rail.statedMbps),
          "Measured", bySum(rail -> rail.measuredMbps),
          "Now", bySum(rail -> rail.nowMbps),
          "Fetched", bySum(rail -> (double) rail.fetchedBytes),
          "Served", bySum(rail -> (double) rail.servedBytes),
          "Failovers", bySum(rail -> (double) rail.failovers));

  private final Query query;
  private final String wanted;
  private final List<ExecutorView> found;
  private final Function<String, Map<String, String>> logs;
  private final int pages;
  private final int page;

  /**
   * @param logs by executor, the address of each of its logs
   */
  ExecutorTable(
      List<ExecutorView> executors, Query query, Function<String, Map<String, String>> logs) {
    this.query = query;
    this.logs = logs;
    wanted = query.get("find").strip().toLowerCase(Locale.ROOT);
    Comparator<ExecutorView> order =
        ORDERS.getOrDefault(query.get("sort"), ExecutorView.TROUBLE_FIRST);
    found =
        executors.stream()
            .filter(this::matches)
            .sorted(isDescending() ? order.reversed() : order)
            .collect(toList());
    pages = Math.max(1, (found.size() + EXECUTORS_PER_PAGE - 1) / EXECUTORS_PER_PAGE);
    page = Math.max(1, Math.min(pages, NumberUtils.toInt(query.get("page"))));
  }

  void appendTo(Html html) {
    html.markup("<h4 id=\"executors-heading\">")
        .text("Executors (" + found.size() + ")")
        .markup("</h4>");
    html.markup(
        "<form method=\"get\" action=\"#executors-heading\" style=\"margin-bottom:8px\"><input name=\"find\" size=\"26\"");
    html.markup(
        " aria-label=\"Find executors\" placeholder=\"Executor, host, rail or state\" value=\"");
    html.text(query.get("find"))
        .markup("\"> <button class=\"btn btn-sm btn-secondary\">Find</button>");
    if (pages > 1) {
      html.text(" Page " + page + " of " + pages);
      pageLink(html, "Previous", page - 1);
      pageLink(html, "Next", page + 1);
    }
    html.markup("</form>");
    Table table =
        new Table(html, "executors", false, HEADINGS.stream().map(this::heading).collect(toList()));
    found.stream()
        .skip((page - 1L) * EXECUTORS_PER_PAGE)
        .limit(EXECUTORS_PER_PAGE)
        .forEach(executor -> addRows(table, executor));
    table.end();
  }

  private Html heading(String name) {
    if (!ORDERS.containsKey(name)) {
      return new Html().text(name);
    }
    boolean current = name.equals(query.get("sort"));
    String arrow = !current ? "" : isDescending() ? " \u25be" : " \u25b4";
    return link(
        query.with(Map.of("sort", name, "desc", current && !isDescending(), "page", 1)),
        name + arrow);
  }

  private void pageLink(Html html, String label, int target) {
    if (target >= 1 && target <= pages) {
      html.text(" ").add(link(query.with(Map.of("page", target)), label));
    }
  }

  private void addRows(Table table, ExecutorView executor) {
    String id = executor.id + (executor.departed ? " (left)" : "");
    Html links = new Html();
    logs.apply(executor.id)
        .forEach(
            (name, address) -> {
              if (address.matches("(?i)(https?://|/).*")) {
                links.add(link(address, name)).text(" ");
              }
            });
    if (!executor.problem.isEmpty()) {
      table.row(
          executor.inTrouble,
          List.of(
              id, executor.host, "none", "", "", "", "", "", "", "", "", executor.problem, links));
    }
    double fetchedBytes =
        Math.max(1, executor.rails.stream().mapToDouble(rail -> (double) rail.fetchedBytes).sum());
    // The table of rails has already said why ports are idle, so they would only be clutter.
    boolean withIdle = !wanted.isEmpty() || !executor.problem.isEmpty();
    boolean onlyNamed =
        !wanted.isEmpty()
            && executor.rails.stream().anyMatch(rail -> rail.name.equalsIgnoreCase(wanted));
    for (ExecutorView.Rail rail : executor.rails) {
      if (onlyNamed
          ? rail.name.equalsIgnoreCase(wanted)
          : withIdle || !isIdle(rail) || rail.faulty || rail.fetchedBytes > 0) {
        table.row(
            rail.inTrouble,
            List.of(
                id,
                executor.host,
                rail.name,
                rail.state,
                Table.speed(rail.statedMbps),
                Table.speed(rail.measuredMbps),
                Table.speed(rail.nowMbps),
                Table.bytes(rail.fetchedBytes),
                Table.share((double) rail.fetchedBytes / fetchedBytes),
                Table.bytes(rail.servedBytes),
                rail.failovers,
                rail.reason,
                links));
      }
    }
    for (RailsView.FallbackView fallback : executor.fallbacks) {
      String why = fallback.reason + ". " + fallback.example;
      table.row(
          false,
          List.of(
              id,
              executor.host,
              "Spark's own",
              "",
              "",
              "",
              "",
              Table.bytes(fallback.bytes),
              "",
              "",
              "",
              why,
              links));
    }
  }

  /** An id must match whole, and a number is never sought in names: it would match many. */
  private boolean matches(ExecutorView executor) {
    if (NumberUtils.isDigits(wanted)) {
      return executor.id.equals(wanted);
    }
    return Stream.concat(
            Stream.of(executor.id, executor.host, executor.departed ? "left" : ""),
            executor.rails.stream().flatMap(rail -> Stream.of(rail.name, rail.state)))
        .anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(wanted));
  }

  private boolean isDescending() {
    return Boolean.parseBoolean(query.get("desc"));
  }

  private static Html link(String address, String label) {
    return new Html().markup("<a href=\"").text(address).markup("\">").text(label).markup("</a>");
  }

  private static boolean isIdle(ExecutorView.Rail rail) {
    return rail.state.equals(RailState.IDLE.toString());
  }

  private static Comparator<ExecutorView> bySum(ToDoubleFunction<ExecutorView.Rail> figure) {
    return Comparator.comparingDouble(
        executor -> executor.rails.stream().mapToDouble(figure).sum());
  }
}
