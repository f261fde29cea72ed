package io.multirail.cli.bench;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.cli.bench.BenchReport.Row;
import io.multirail.cli.bench.BenchReport.SharedLimit;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.status.PathStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Decides what to measure: each path alone, the used ones together, and suspects two by two. */
final class Bench {
  /** Measures some paths at once. */
  @FunctionalInterface
  interface Trial {
    Series run(List<RailPair> pairs, List<Integer> sizes) throws IOException, InterruptedException;
  }

  private final Trial trial;
  private final List<Integer> sizes;
  private final List<Integer> largest;

  /** The sizes rise. */
  Bench(Trial trial, List<Integer> sizes) {
    this.trial = trial;
    this.sizes = sizes;
    this.largest = sizes.subList(sizes.size() - 1, sizes.size());
  }

  BenchReport run(String peer, List<PathStatus> probed) throws IOException, InterruptedException {
    List<RailPair> used = used(peer, probed);
    List<Row> rows = new ArrayList<>();
    Series together = new Series();
    for (PathStatus path : probed) {
      if (path.state == RailState.IDLE) {
        continue;
      }
      List<RailPair> one = List.of(path.pair);
      Series alone = path.state == RailState.FAILED ? new Series() : trial.run(one, sizes);
      rows.add(new Row(path, alone));
      together = one.equals(used) ? alone : together;
    }
    BenchReport report =
        new BenchReport(peer, rows, used.size() > 1 ? trial.run(used, sizes) : together);
    if (!BenchReport.addUp(report.used(), report.together.mbps)) {
      report.sharedLimits.addAll(locate(report.used(), report.together.mbps));
    }
    return report;
  }

  BenchReport runTogether(String peer, List<PathStatus> probed)
      throws IOException, InterruptedException {
    return new BenchReport(peer, List.of(), trial.run(used(peer, probed), sizes));
  }

  private static List<RailPair> used(String peer, List<PathStatus> probed) throws IOException {
    List<RailPair> used =
        probed.stream()
            .filter(p -> p.state == RailState.USED)
            .map(each -> each.pair)
            .collect(toList());
    if (used.isEmpty()) {
      String why = probed.stream().map(path -> " " + path + ".").collect(joining());
      throw new IOException("no path to " + peer + " works." + why + " See `multirail doctor`.");
    }
    return used;
  }

  /** The twos that fall short by themselves; failing that, the limit lies on all. */
  private List<SharedLimit> locate(List<Row> used, long togetherMbps)
      throws IOException, InterruptedException {
    List<SharedLimit> limits = new ArrayList<>();
    for (int i = 0; i < used.size() && used.size() > 2; i++) {
      for (Row other : used.subList(i + 1, used.size())) {
        List<Row> two = List.of(used.get(i), other);
        long mbps = trial.run(List.of(used.get(i).pair(), other.pair()), largest).mbps;
        if (!BenchReport.addUp(two, mbps)) {
          limits.add(new SharedLimit(two, mbps));
        }
      }
    }
    return limits.isEmpty() ? List.of(new SharedLimit(used, togetherMbps)) : limits;
  }
}
