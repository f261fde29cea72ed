package io.multirail.spark.ui;

import io.multirail.status.RailSnapshot;
import java.util.List;
import java.util.Locale;

/** One table of the tab. On a narrow screen it scrolls sideways, and the page does not. */
final class Table {
  /** Text, with the number by which Spark's script sorts it. */
  static final class Figure {
    private final String text;
    private final double key;

    Figure(String text, double key) {
      this.text = text;
      this.key = key;
    }
  }

  private final Html html;

  /**
   * @param headings text, or {@link Html}
   * @param sortable whether the browser may sort it, which it must not do to one page of many
   */
  Table(Html html, String id, boolean sortable, List<?> headings) {
    this.html = html;
    html.markup("<div class=\"rails-scroll\"><table id=\"").text(id);
    html.markup(
        "\" class=\"table table-bordered table-sm table-striped"
            + (sortable ? " sortable" : "")
            + "\"><thead><tr>");
    headings.forEach(heading -> cell("th", heading));
    html.markup("</tr></thead><tbody>");
  }

  static Figure bytes(long count) {
    return new Figure(Html.bytes(count), (double) count);
  }

  /** Blank if unknown. */
  static Figure speed(double mbps) {
    return new Figure(mbps > 0 ? Html.speed(mbps) : "", mbps);
  }

  /** Stated, measured, now, fetched and share. */
  static List<Figure> figures(RailSnapshot rail, double share) {
    String cap = rail.maxRateMbps > 0 ? ", capped at " + Html.speed(rail.maxRateMbps) : "";
    return List.of(
        new Figure(speed(rail.statedMbps).text + cap, rail.statedMbps),
        speed(rail.measuredMbps),
        speed(rail.nowMbps),
        bytes(rail.fetchedBytes),
        new Figure(Html.percent(share), share));
  }

  void row(boolean inTrouble, List<?> cells) {
    html.markup(inTrouble ? "<tr class=\"rails-trouble\">" : "<tr>");
    cells.forEach(value -> cell("td", value));
    html.markup("</tr>");
  }

  void end() {
    html.markup("</tbody></table></div>");
  }

  private void cell(String tag, Object value) {
    if (value instanceof Figure) {
      html.markup(
          String.format(
              Locale.ROOT, "<%s sorttable_customkey=\"%.3f\">", tag, ((Figure) value).key));
      html.text(((Figure) value).text).markup("</" + tag + ">");
    } else if (value instanceof Html) {
      html.markup("<" + tag + ">").add((Html) value).markup("</" + tag + ">");
    } else {
      html.element(tag, value);
    }
  }
}
