package io.multirail.lab.compare;

import io.multirail.lab.compare.Sample.Figure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a comparison has measured so far, and its tables in Markdown. */
final class Results {
  private final Map<Scenario, Map<Contender, Samples>> byScenario =
      new TreeMap<>(Comparator.comparingInt(Scenario.ALL::indexOf));
  private final List<String> failures = new ArrayList<>();

  void add(Scenario scenario, Contender contender, Samples samples) {
    byScenario
        .computeIfAbsent(scenario, any -> new EnumMap<>(Contender.class))
        .put(contender, samples);
  }

  void addFailure(String what) {
    failures.add(what);
  }

  boolean hasFailures() {
    return !failures.isEmpty();
  }

  Map<Scenario, Map<Contender, Samples>> byScenario() {
    return byScenario;
  }

  String toMarkdown() {
    StringBuilder text = new StringBuilder();
    text.append("| Scenario | Contender | Mbit/s per host | Range | Of iperf3 | Times stock")
        .append(" | Shares, % | MiB | Seconds | CPU s per GiB")
        .append(" | Peak resident, MiB | Outside the heap, MiB |\n")
        .append("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    byScenario.forEach(
        (scenario, results) -> {
          String title = scenario.title;
          for (Map.Entry<Contender, Samples> entry : results.entrySet()) {
            text.append(row(title, entry.getKey(), entry.getValue(), results));
            title = "";
          }
        });
    text.append("\n| Scenario | Figure | Measured | Target | |\n|---|---|--:|---|---|\n");
    byScenario.forEach(
        (scenario, results) ->
            scenario.targets.stream()
                .flatMap(target -> target.judge(results).stream())
                .forEach(cells -> text.append("| " + scenario.title + " | " + cells + " |\n")));
    failures.forEach(failure -> text.append("\nFailed: ").append(failure).append('\n'));
    return text.toString();
  }

  private static String row(
      String title, Contender contender, Samples samples, Map<Contender, Samples> all) {
    Sample median = samples.median();
    return String.format(
        Locale.ROOT,
        "| %s | %s | %.0f | %.0f-%.0f | %s | %s | %s | %.0f | %.2f | %.2f | %s | %s |%n",
        title,
        contender.title,
        median.get(Figure.MBPS),
        samples.min(Figure.MBPS),
        samples.max(Figure.MBPS),
        ratio(median, all.get(Contender.IPERF3)),
        ratio(median, all.get(Contender.STOCK)),
        median.shares,
        median.bytes / Sample.MIB,
        Sample.seconds(median.time),
        median.cpuSecondsPerGib(),
        mib(samples.max(Figure.PEAK_RESIDENT_MIB)),
        mib(samples.max(Figure.OUTSIDE_HEAP_MIB)));
  }

  private static String mib(double value) {
    return Double.isNaN(value) ? "" : Long.toString(Math.round(value));
  }

  private static String ratio(Sample sample, @Nullable Samples baseline) {
    return baseline == null
        ? ""
        : String.format(
            Locale.ROOT, "%.2f", sample.get(Figure.MBPS) / baseline.median().get(Figure.MBPS));
  }
}
