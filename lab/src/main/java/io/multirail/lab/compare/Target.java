package io.multirail.lab.compare;

import io.multirail.lab.compare.Sample.Figure;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;

/** What a scenario is meant to show. */
final class Target {
  private final String title;
  private final Function<Map<Contender, Samples>, OptionalDouble> figure;
  private final double bound;
  private final boolean isFloor;

  private Target(
      String title,
      Function<Map<Contender, Samples>, OptionalDouble> figure,
      double bound,
      boolean isFloor) {
    this.title = title;
    this.figure = figure;
    this.bound = bound;
    this.isFloor = isFloor;
  }

  /** A floor for the ratio of two contenders' median throughputs. */
  static Target ratio(Contender contender, Contender baseline, double least) {
    return ratio("", Figure.MBPS, contender, baseline, least);
  }

  static Target ratioPerCore(Contender contender, Contender baseline, double least) {
    return ratio(", per CPU second", Figure.MIB_PER_CPU_SECOND, contender, baseline, least);
  }

  /** A floor for the plugin's share of the wires' nominal speed. */
  static Target shareOf(int mbps, double least) {
    return new Target(
        "Multirail / the wires' sum",
        results -> {
          Samples samples = results.get(Contender.MULTIRAIL);
          return samples == null
              ? OptionalDouble.empty()
              : OptionalDouble.of(samples.median().get(Figure.MBPS) / mbps);
        },
        least,
        true);
  }

  /** A ceiling for the plugin's worst sample. */
  static Target atMost(String title, Figure figure, double most) {
    return new Target(
        title,
        results -> {
          Samples samples = results.get(Contender.MULTIRAIL);
          return samples == null ? OptionalDouble.empty() : OptionalDouble.of(samples.max(figure));
        },
        most,
        false);
  }

  /** The cells of a table row, if the contenders that it needs have run. */
  Optional<String> judge(Map<Contender, Samples> results) {
    return figure.apply(results).stream()
        .mapToObj(
            value ->
                String.format(
                    Locale.ROOT,
                    "%s | %.3f | %s %.2f | %s",
                    title,
                    value,
                    isFloor ? "at least" : "at most",
                    bound,
                    (isFloor ? value >= bound : value <= bound) ? "met" : "**missed**"))
        .findAny();
  }

  private static Target ratio(
      String suffix, Figure figure, Contender contender, Contender baseline, double least) {
    return new Target(
        contender.title + " / " + baseline.title + suffix,
        results -> {
          Samples above = results.get(contender);
          Samples below = results.get(baseline);
          return above == null || below == null
              ? OptionalDouble.empty()
              : OptionalDouble.of(above.median().get(figure) / below.median().get(figure));
        },
        least,
        true);
  }
}
