package io.multirail.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.status.PathStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What bench concludes, on rails of 100 Mbit/s of which some share one such bus. */
class BenchTest {
  @Test
  void railsThatAddUpAreNotFlaggedAndAStandbyIsOffered() throws Exception {
    BenchReport report = bench(Set.of(), used("a:1"), used("b"), path("c", RailState.STANDBY));

    assertThat(report.sharedLimits).isEmpty();
    assertThat(report.settings)
        .contains(
            "spark.shuffle.multirail.rail.a\\:1.bandwidth=100",
            "# spark.shuffle.multirail.rail.c.exclusivity=100");
  }

  @Test
  void amongThreeRailsTheTwoOnOneBusAreNamed() throws Exception {
    BenchReport report = bench(Set.of("a", "c"), used("a"), used("b"), used("c"));

    assertThat(report.sharedLimits)
        .singleElement()
        .extracting(limit -> limit.rails)
        .isEqualTo(List.of("a", "c"));
    assertThat(report.settings).contains("spark.shuffle.multirail.rail.c.bandwidth=50");
  }

  private static BenchReport bench(Set<String> onOneBus, PathStatus... paths) throws Exception {
    Bench.Trial trial =
        (pairs, sizes) -> {
          List<String> names = pairs.stream().map(pair -> pair.local.name).toList();
          long sharers = names.stream().filter(onOneBus::contains).count();
          Map<String, Double> mbps = new HashMap<>();
          names.forEach(name -> mbps.put(name, 100.0 / (onOneBus.contains(name) ? sharers : 1)));
          Series series = new Series();
          series.add(sizes.get(0), 1, mbps);
          return series;
        };
    return new Bench(trial, List.of(1 << 20)).run("peer", List.of(paths));
  }

  private static PathStatus used(String name) {
    return path(name, RailState.USED);
  }

  private static PathStatus path(String name, RailState state) {
    Rail rail = Rail.builder(name, RailKind.TCP, Cidr.parse("10.0.0.1/24")).build();
    return new PathStatus(new RailPair(rail, rail), state, new Cause(Code.CHOSEN, ""));
  }
}
