package io.multirail.cli.bench;

import static java.util.stream.Collectors.toList;

import io.multirail.cli.output.Output;
import io.multirail.cli.output.PathRow;
import io.multirail.cli.peers.PeerFault;
import io.multirail.config.Keys;
import io.multirail.config.RailProperty;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.status.PathStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** What {@code bench} measured, and what follows from it. The fields are the JSON members. */
final class BenchReport {
  /** Below this part of the sum of their own speeds, rails do not add up. */
  private static final double ADDS_UP = 0.8;

  /** From this part of the total on, a standby path is worth bringing in. */
  private static final double WORTH_ADDING = 0.2;

  final String peer;
  final List<Row> paths;
  final Series together;
  final List<SharedLimit> sharedLimits = new ArrayList<>();
  final List<String> settings = new ArrayList<>();
  final List<PeerFault> oddities = new ArrayList<>();

  BenchReport(String peer, List<Row> paths, Series together) {
    this.peer = peer;
    this.paths = paths;
    this.together = together;
    List<Row> used = used();
    for (Row row : used) {
      settings.add(bandwidthOf(row));
    }
    for (Row row : paths) {
      if (row.status.state == RailState.STANDBY
          && row.mbps >= WORTH_ADDING * together.mbps
          && paths.subList(0, paths.indexOf(row)).stream().noneMatch(row::sharesPortWith)) {
        settings.add("# " + row.local + " stands by, and could add " + row.mbps + " Mbit/s:");
        settings.add("# " + line(RailProperty.EXCLUSIVITY, row, used.get(0).pair().exclusivity()));
      }
    }
  }

  /** A slow rail is to be mended, so its speed is not advised as a setting. */
  void flag(List<PeerFault> found, Predicate<RailPair> isSlow) {
    oddities.addAll(found);
    used().stream()
        .filter(row -> isSlow.test(row.pair()))
        .forEach(row -> settings.remove(bandwidthOf(row)));
  }

  List<Row> used() {
    return paths.stream().filter(row -> row.status.state == RailState.USED).collect(toList());
  }

  static boolean addUp(List<Row> rows, long togetherMbps) {
    return rows.size() < 2 || togetherMbps >= ADDS_UP * sumMbps(rows);
  }

  /** Under a shared limit, what a rail carries alone overstates it. */
  private String bandwidthOf(Row row) {
    long mbps =
        addUp(used(), together.mbps)
            ? row.mbps
            : together.mbpsByRail.getOrDefault(row.local, row.mbps);
    return line(RailProperty.BANDWIDTH, row, Math.max(1, mbps));
  }

  private static long sumMbps(List<Row> rows) {
    return rows.stream().mapToLong(row -> row.mbps).sum();
  }

  private static String line(RailProperty property, Row row, long value) {
    return Keys.sparkLine(property.ofRail(row.local).name, value);
  }

  void print(Output out) {
    List<List<?>> rows = new ArrayList<>();
    for (Row path : paths) {
      addRows(rows, path.pair() + " (" + path.kind + ", " + path.state + ")", path.sizes);
    }
    if (used().size() != 1) {
      addRows(rows, "all used paths together", together.sizes);
    }
    out.table("PATH|SIZE|LATENCY (us)|MBIT/S", rows, row -> row);
    oddities.forEach(odd -> out.line(odd.toString()));
    if (paths.isEmpty()) {
      return;
    }
    out.line("");
    for (Row path : paths) {
      if (path.status.state == RailState.FAILED) {
        out.line("Not measured: " + path.pair() + " fails: " + path.reason);
      }
    }
    for (SharedLimit limit : sharedLimits) {
      out.line(
          String.format(
              "%s do not add up: %d Mbit/s together, %d as the sum of each alone. They have a"
                  + " shared limit: a PCIe bus, a switch link, or the CPUs of one end.",
              String.join(" and ", limit.rails), limit.togetherMbps, limit.aloneMbps));
    }
    if (sharedLimits.isEmpty() && used().size() > 1) {
      String part = Output.percent((double) together.mbps / Math.max(1, sumMbps(used())));
      out.line("The rails add up: together they carry " + part + " of the sum of each alone.");
    }
    out.line("Settings for spark-defaults.conf, or for this host's hostFile:");
    out.line("");
    settings.forEach(out::line);
  }

  private static void addRows(List<List<?>> rows, String label, List<Series.Point> points) {
    for (Series.Point point : points) {
      String first = point.equals(points.get(0)) ? label : "";
      rows.add(List.of(first, size(point.bytes), point.latencyMicros, point.mbps));
    }
  }

  static String size(int bytes) {
    if (bytes % (1 << 20) == 0) {
      return (bytes >> 20) + "m";
    }
    return bytes % (1 << 10) == 0 ? (bytes >> 10) + "k" : Integer.toString(bytes);
  }

  static final class Row extends PathRow {
    final List<Series.Point> sizes;
    final long mbps;
    private final transient PathStatus status;

    Row(PathStatus status, Series alone) {
      super(status.pair, status.state, status.reason);
      this.status = status;
      this.sizes = alone.sizes;
      this.mbps = alone.mbps;
    }

    RailPair pair() {
      return status.pair;
    }

    private boolean sharesPortWith(Row other) {
      return pair().local.port.equals(other.pair().local.port);
    }
  }

  static final class SharedLimit {
    final List<String> rails;
    final long aloneMbps;
    final long togetherMbps;

    SharedLimit(List<Row> rows, long togetherMbps) {
      this.rails = rows.stream().map(row -> row.local).collect(toList());
      this.aloneMbps = sumMbps(rows);
      this.togetherMbps = togetherMbps;
    }
  }
}
