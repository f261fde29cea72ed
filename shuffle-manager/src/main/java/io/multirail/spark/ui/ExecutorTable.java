package io.multirail.spark.ui;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.RailState;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.status.RailSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** One page of the executors' rails. Unless sorted otherwise, executors in trouble come first. */
final class ExecutorTable {
  static final int EXECUTORS_PER_PAGE = 25;

  private static final List<String> HEADINGS =
      List.of(
          "Executor Host Rail State Stated Measured Now Fetched Share Served Failovers Why Logs"
              .split(" "));
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /** By heading. Executors are sorted by the sum over the rails that are shown. */
  private static final Map<String, ToDoubleFunction<RailSnapshot>> FIGURES =
      Map.of(
          "Stated",
          rail -> rail.state == RailState.IDLE ? 0 : rail.statedMbps,
          "Measured",
          rail -> rail.measuredMbps,
          "Now",
          rail -> rail.nowMbps,
          "Fetched",
          rail -> (double) rail.fetchedBytes,
          "Served",
          rail -> (double) rail.servedBytes,
          "Failovers",
          rail -> (double) rail.failovers);

  private final Query query;
  private final String wanted;
  private final List<ExecutorReport> found;
  private final Function<String, Map<String, String>> logs;
  private final int pages;
  private final int page;

  /** {@code logs} gives the address of each of an executor's logs. */
  ExecutorTable(
      List<ExecutorReport> executors, Query query, Function<String, Map<String, String>> logs) {
    this.query = query;
    this.logs = logs;
    wanted = query.get("find").strip().toLowerCase(Locale.ROOT);
    Comparator<ExecutorReport> order =
        orderBy(query.get("sort")).orElse(ExecutorReport.TROUBLE_FIRST);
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
    if (orderBy(name).isEmpty()) {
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

  private void addRows(Table table, ExecutorReport executor) {
    String id = executor.id + (executor.departed ? " (left)" : "");
    Html links = new Html();
    logs.apply(executor.id)
        .forEach(
            (name, address) -> {
              if (address.matches("(?i)(https?://|/).*")) {
                links.add(link(address, name)).text(" ");
              }
            });
    if (executor.hasProblem()) {
      table.row(
          executor.inTrouble,
          noteRow(List.of(id, executor.host, "none"), "", executor.problem, links));
    }
    double fetchedBytes =
        Math.max(1, executor.rails.stream().mapToDouble(rail -> (double) rail.fetchedBytes).sum());
    for (RailSnapshot rail : shownRails(executor)) {
      List<Object> cells = new ArrayList<>(List.of(id, executor.host, rail.name, rail.state));
      cells.addAll(Table.figures(rail, (double) rail.fetchedBytes / fetchedBytes));
      cells.addAll(List.of(Table.bytes(rail.servedBytes), rail.failovers, rail.reason, links));
      table.row(rail.inTrouble, cells);
    }
    for (Fallback fallback : executor.fallbacks) {
      List<Object> who = List.of(id, executor.host, "Spark's own");
      table.row(false, noteRow(who, Table.bytes(fallback.bytes), fallback, links));
    }
  }

  /** A row that is no rail's. */
  private static List<Object> noteRow(List<Object> who, Object fetched, Object why, Html links) {
    List<Object> cells = new ArrayList<>(who);
    cells.addAll(List.of("", "", "", "", fetched, "", "", "", why, links));
    return cells;
  }

  /** The table of rails has already said why ports are idle, so those show only in a search. */
  private List<RailSnapshot> shownRails(ExecutorReport executor) {
    boolean withIdle = !wanted.isEmpty() || executor.hasProblem();
    boolean onlyNamed =
        executor.rails.stream().anyMatch(rail -> rail.name.equalsIgnoreCase(wanted));
    return executor.rails.stream()
        .filter(rail -> onlyNamed ? rail.name.equalsIgnoreCase(wanted) : withIdle || rail.matters())
        .collect(toList());
  }

  /** An id must match whole, and a number is never sought in names: it would match many. */
  private boolean matches(ExecutorReport executor) {
    if (NumberUtils.isDigits(wanted)) {
      return executor.id.equals(wanted);
    }
    return Stream.concat(
            Stream.of(executor.id, executor.host, executor.departed ? "left" : ""),
            executor.rails.stream().flatMap(rail -> Stream.of(rail.name, rail.state.toString())))
        .anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(wanted));
  }

  private boolean isDescending() {
    return Boolean.parseBoolean(query.get("desc"));
  }

  private static Html link(String address, String label) {
    return new Html().markup("<a href=\"").text(address).markup("\">").text(label).markup("</a>");
  }

  private Optional<Comparator<ExecutorReport>> orderBy(String heading) {
    Comparator<ExecutorReport> byId = Comparator.comparing(executor -> sortable(executor.id));
    if (heading.equals("Host")) {
      return Optional.of(
          Comparator.comparing((ExecutorReport each) -> sortable(each.host)).thenComparing(byId));
    }
    return heading.equals("Executor")
        ? Optional.of(byId)
        : Optional.ofNullable(FIGURES.get(heading))
            .map(
                figure ->
                    Comparator.comparingDouble(
                        each -> shownRails(each).stream().mapToDouble(figure).sum()));
  }

  /** So that node2 comes before node10, and 10.0.0.9 before 10.0.0.10. */
  private static String sortable(String name) {
    return NUMBER
        .matcher(name.toLowerCase(Locale.ROOT))
        .replaceAll(digits -> StringUtils.leftPad(digits.group(), 20, '0'));
  }
}
