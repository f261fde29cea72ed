package io.multirail.lab.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.Arrays;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

class ResultsTest {
  private final Results results = new Results();

  @BeforeEach
  void measure() {
    add(Contender.IPERF3, 500);
    add(Contender.MPTCP, 400);
    add(Contender.MULTIRAIL, 480, 100, 450);
  }

  @Test
  void theTableShowsTheMedianAndTheRange() {
    assertThat(results.toMarkdown()).contains("| Multirail | 450 | 100-480 | 0.90 |");
  }

  @Test
  void targetsAreJudgedOnlyAmongContendersThatRan() {
    assertThat(results.toMarkdown())
        .contains("Multirail / iperf3 | 0.900 | at least 0.97 | **missed**")
        .contains("over MPTCP | 1.125 | at least 1.00 | met")
        .doesNotContain("weighted");
  }

  @Test
  void barsAreInProportion() throws Exception {
    NodeList rectangles =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new ByteArrayInputStream(Chart.toSvg(results).getBytes(UTF_8)))
            .getElementsByTagName("rect");

    assertThat(width(rectangles, 3) / width(rectangles, 1)).isEqualTo(0.9);
  }

  private static double width(NodeList rectangles, int index) {
    return Double.parseDouble(((Element) rectangles.item(index)).getAttribute("width"));
  }

  private void add(Contender contender, int... mbps) {
    Duration second = Duration.ofSeconds(1);
    results.add(
        Scenario.ALL.get(0),
        contender,
        new Samples(
            Arrays.stream(mbps)
                .mapToObj(rate -> new Sample(rate * 250_000L, second, 2, second, "80/20"))
                .toList()));
  }
}
