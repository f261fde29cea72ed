package io.multirail.lab.compare;

import static io.multirail.lab.compare.Sample.seconds;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** What one job took on one set of wires, for each contender. */
final class JobTimes {
  static final String HEADINGS =
      "| Job | Wires | Contender | Start, s | First run, s | Later runs, s | CPU s, later | Of stock's CPU | Peak MiB"
          + " | Times stock | Time over the wide wire's | Shares |\n"
          + "|---|---|---|--:|--:|--:|--:|--:|--:|--:|--:|---|\n";

  private static final class Figures {
    final List<Double> start = new ArrayList<>();
    final List<Double> first = new ArrayList<>();
    final List<Double> later = new ArrayList<>();
    final List<Double> laterCpu = new ArrayList<>();
    final List<Double> peak = new ArrayList<>();
    final List<List<Duration>> laterSteps = new ArrayList<>();
    String shares = "";
  }

  private final Job job;
  private final EqualRails rails;
  private final Map<Contender, Figures> byContender = new EnumMap<>(Contender.class);

  JobTimes(Job job, EqualRails rails) {
    this.job = job;
    this.rails = rails;
  }

  static double median(List<Double> values) {
    double[] sorted = values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    return sorted.length == 0
        ? Double.NaN
        : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /**
   * @param run its place among those of its application
   */
  void add(JobTurn turn, int run, Sample sample) {
    Figures figures = byContender.computeIfAbsent(turn.contender, any -> new Figures());
    if (run == 0) {
      figures.start.add(seconds(turn.startTime));
      figures.first.add(seconds(sample.time));
    } else {
      figures.later.add(seconds(sample.time));
      figures.laterCpu.add(seconds(sample.cpu));
      figures.laterSteps.add(sample.steps);
    }
    figures.peak.add(sample.get(Sample.Figure.PEAK_RESIDENT_MIB));
    figures.shares = sample.shares;
  }

  /** A row for each contender. Each ratio is that of the first runs, and then of the later ones. */
  String toMarkdown() {
    return byContender.keySet().stream().map(this::row).collect(joining());
  }

  /** Each query's speed in the later runs, in times stock's. */
  String byQuery(List<Integer> queries) {
    Figures stock = figuresOf(Contender.STOCK);
    Figures plugin = figuresOf(Contender.MULTIRAIL);
    if (!job.isTpch() || stock.later.isEmpty() || plugin.later.isEmpty()) {
      return "";
    }
    return IntStream.range(0, queries.size())
        .mapToObj(
            step ->
                queries.get(step)
                    + ": "
                    + format("%.2f", ratio(secondsOf(stock, step), secondsOf(plugin, step))))
        .collect(joining(", ", "\n" + job.title + " on " + rails + ", by query: ", "\n"));
  }

  private static List<Double> secondsOf(Figures figures, int step) {
    return figures.laterSteps.stream().map(steps -> seconds(steps.get(step))).collect(toList());
  }

  /** The median of the rounds' ratios, since the JIT makes each round quicker than the last. */
  private static double ratio(List<Double> over, List<Double> under) {
    return median(
        IntStream.range(0, Math.min(over.size(), under.size()))
            .mapToObj(round -> over.get(round) / under.get(round))
            .collect(toList()));
  }

  private String row(Contender contender) {
    Figures own = figuresOf(contender);
    List<String> cells =
        List.of(
            job.title,
            rails.toString(),
            contender.title,
            format("%.1f", median(own.start)),
            withRange(own.first),
            withRange(own.later),
            format("%.1f", median(own.laterCpu)),
            format("%.2f", ratio(own.laterCpu, figuresOf(Contender.STOCK).laterCpu)),
            format("%.0f", Collections.max(own.peak)),
            ratios(figuresOf(Contender.STOCK), own),
            ratios(own, figuresOf(Contender.WIDE)),
            own.shares);
    return "| " + String.join(" | ", cells) + " |\n";
  }

  private Figures figuresOf(Contender contender) {
    return byContender.getOrDefault(contender, new Figures());
  }

  private static String ratios(Figures over, Figures under) {
    String first = format("%.3f", ratio(over.first, under.first));
    String later = format("%.3f", ratio(over.later, under.later));
    return later.isEmpty() ? first : first + ", " + later;
  }

  private static String withRange(List<Double> values) {
    String median = format("%.1f", median(values));
    if (values.size() < 2) {
      return median;
    }
    var range = values.stream().mapToDouble(Double::doubleValue).summaryStatistics();
    return String.format(Locale.ROOT, "%s (%.1f to %.1f)", median, range.getMin(), range.getMax());
  }

  private static String format(String form, double value) {
    return Double.isNaN(value) ? "" : String.format(Locale.ROOT, form, value);
  }
}
