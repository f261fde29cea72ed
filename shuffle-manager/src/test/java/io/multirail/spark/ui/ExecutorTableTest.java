package io.multirail.spark.ui;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.rail.RailState;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.status.RailSnapshot;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class ExecutorTableTest {
  private final List<ExecutorReport> fleet =
      IntStream.range(0, 1000).mapToObj(ExecutorTableTest::executor).toList();

  @Test
  void anExecutorInTroubleLeadsTheFirstPageAndStandsOut() {
    assertThat(render(null))
        .contains("<tbody><tr class=\"rails-trouble\"><td>777</td>", "Page 1 of 40");
  }

  @Test
  void findsByIdHostRailOrState() {
    assertThat(render("find=77")).contains("Executors (1)");
    assertThat(render("find=+NODE-99+")).contains("Executors (11)");
    assertThat(render("find=failed")).contains("Executors (1)");
    assertThat(render("find=eth1")).contains("Executors (500)");
  }

  @Test
  void theSearchStaysAsTyped() {
    assertThat(render("find=%22%3E%3Cb%3E")).contains("value=\"&quot;&gt;&lt;b&gt;\"");
    assertThat(render("find=a+%26+b")).contains("value=\"a &amp; b\"", "?find=a+%26+b&amp;");
    assertThat(render("find=100%")).contains("value=\"100%\"");
  }

  @Test
  void sortsAllPagesAndLinksOnlyToWebAddresses() {
    assertThat(render("sort=Fetched&desc=true"))
        .contains(
            "<tbody><tr><td>999</td>",
            "href=\"http://node/999\"",
            "sort=Fetched&amp;desc=true&amp;page=2")
        .doesNotContain("javascript:");
  }

  @Test
  void anyPageNumberGivesAPage() {
    assertThat(render("page=41")).contains("Page 40 of 40", "<td>999</td>").doesNotContain("Next");
    assertThat(render("page=two")).contains("Page 1 of 40").doesNotContain("Previous");
  }

  private String render(String query) {
    Html html = new Html();
    new ExecutorTable(
            fleet,
            new Query(query),
            id -> Map.of("stderr", "http://node/" + id, "odd", "javascript:x"))
        .appendTo(html);
    return html.toString();
  }

  private static ExecutorReport executor(int id) {
    RailSnapshot rail = new RailSnapshot();
    rail.name = "eth" + id % 2;
    rail.inTrouble = id == 777;
    rail.state = rail.inTrouble ? RailState.FAILED : RailState.USED;
    rail.fetchedBytes = id;
    ExecutorReport executor = new ExecutorReport();
    executor.id = "" + id;
    executor.host = "node-" + id;
    executor.inTrouble = rail.inTrouble;
    executor.rails.add(rail);
    return executor;
  }
}
