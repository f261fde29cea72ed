package io.multirail.spark.ui;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.multirail.spark.report.RailsView;
import io.multirail.status.RailSeries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;
import org.apache.spark.ui.UIUtils;
import org.apache.spark.ui.WebUIPage;
import scala.Function0;
import scala.collection.immutable.Seq;
import scala.xml.Node;
import scala.xml.Unparsed;

/** Fits {@link RailsPage} into the UI of any supported Spark, behind that UI's own access rules. */
public final class RailsTab extends SparkUITab {

  private static final ObjectMapper JSON = new ObjectMapper();

  private RailsTab(SparkUI ui) {
    super(ui, "rails");
  }

  /** Adds the tab, its JSON and its metrics. */
  public static void attach(SparkUI ui, Supplier<RailsView> views) {
    RailsTab tab = new RailsTab(ui);
    tab.attachPage(
        new Page(tab, query -> RailsPage.html(views.get(), query, id -> logsOf(ui, id))));
    ui.attachTab(tab);
    TextEndpoints.attach(ui, "/rails/json", "application/json", () -> toJson(views.get()));
    TextEndpoints.attach(
        ui,
        "/rails/prometheus",
        RailSeries.CONTENT_TYPE,
        () -> PrometheusText.of(views.get(), ui.store().applicationInfo().id()));
  }

  private static String toJson(RailsView view) {
    try {
      return JSON.writeValueAsString(view);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, String> logsOf(SparkUI ui, String executorId) {
    Map<String, String> logs = new TreeMap<>();
    try {
      ui.store()
          .executorSummary(executorId)
          .executorLogs()
          .foreach(log -> logs.put(log._1(), log._2()));
      return logs;
    } catch (NoSuchElementException forgotten) {
      return Map.of();
    }
  }

  /** Declares {@code render} for both servlet APIs; javac's bridge covers Scala 2.12's Seq. */
  private static final class Page extends WebUIPage {
    private final RailsTab tab;
    private final Function<Query, String> content;

    Page(RailsTab tab, Function<Query, String> content) {
      super("");
      this.tab = tab;
      this.content = content;
    }

    @Override
    public Seq<Node> render(javax.servlet.http.HttpServletRequest request) {
      return framed(request, new Query(request.getQueryString()));
    }

    @SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"}) // Spark 4 calls this one.
    public Seq<Node> render(jakarta.servlet.http.HttpServletRequest request) {
      return framed(request, new Query(request.getQueryString()));
    }

    /** Spark's frame has other parameter types and more optional ones from release to release. */
    @SuppressWarnings("unchecked")
    private Seq<Node> framed(Object request, Query query) {
      Node body = new Unparsed(content.apply(query));
      Method frame =
          Arrays.stream(UIUtils.class.getMethods())
              .filter(method -> method.getName().equals("headerSparkPage"))
              .findFirst()
              .orElseThrow();
      Object[] required = {request, "Rails", (Function0<Node>) () -> body, tab};
      Object[] arguments = Arrays.copyOf(required, frame.getParameterCount());
      try {
        for (int i = required.length; i < arguments.length; i++) {
          arguments[i] = UIUtils.class.getMethod("headerSparkPage$default$" + (i + 1)).invoke(null);
        }
        return (Seq<Node>) frame.invoke(null, arguments);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("Cannot draw the Rails tab in this Spark release", e);
      }
    }
  }
}
