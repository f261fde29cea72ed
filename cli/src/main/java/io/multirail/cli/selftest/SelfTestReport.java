package io.multirail.cli.selftest;

import static java.util.stream.Collectors.toList;

import io.multirail.cli.output.Output;
import io.multirail.cli.output.PathRow;
import io.multirail.config.Keys;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailPair;
import io.multirail.status.PathStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What {@code selftest} found. The fields are the JSON members. */
final class SelfTestReport {
  /** TCP must be this much faster to go first, since verbs cost less CPU. */
  private static final double TCP_WINS_FROM = 1.1;

  final int formatVersion = 1;
  final String peer;
  final boolean passed;
  final List<Row> paths;

  /** For each card port that has both, which of verbs and TCP to rank first. */
  final List<String> ranking = new ArrayList<>();

  /** What a bug tracker would ask for. */
  final Map<String, String> host;

  SelfTestReport(String peer, List<Row> paths, Map<String, String> host) {
    this.peer = peer;
    this.paths = paths;
    this.host = host;
    passed = !paths.isEmpty() && paths.stream().allMatch(row -> row.failure.isEmpty());
    for (Row verbs : paths) {
      paths.stream()
          .filter(tcp -> verbs.rail().kind.isRdma() && !tcp.rail().kind.isRdma())
          .filter(tcp -> tcp.rail().port.equals(verbs.rail().port) && tcp.failure.isEmpty())
          .findFirst()
          .ifPresent(tcp -> ranking.add(rank(verbs, tcp)));
    }
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (Row row : paths) {
      String outcome =
          row.failure.isEmpty() ? "passed, " + row.mbps + " Mbit/s" : "FAILED: " + row.failure;
      lines.add(row.pair + " (" + row.kind + "): " + outcome);
    }
    lines.addAll(ranking);
    lines.add(
        paths.isEmpty()
            ? "FAILED: there is no path to " + peer + "; see `multirail doctor`."
            : passed ? "Every path passed." : "A path FAILED.");
    return lines;
  }

  /** As Markdown. */
  List<String> forBugTracker() {
    List<String> text =
        new ArrayList<>(
            List.of("Multirail selftest, report format " + formatVersion + ", to " + peer, ""));
    text.addAll(lines());
    text.add("");
    host.forEach((name, value) -> text.add(name + ": " + value));
    return text.stream()
        .map(line -> ("    " + Output.printable(line)).stripTrailing())
        .collect(toList());
  }

  private static String rank(Row verbs, Row tcp) {
    String port = "On " + verbs.rail().port + ", ";
    if (verbs.failure.isEmpty() && tcp.mbps < TCP_WINS_FROM * verbs.mbps) {
      String speeds = verbs.mbps + " Mbit/s against " + tcp.mbps + " over TCP.";
      return port + "rank verbs first, as the default does: " + speeds;
    }
    String speeds = tcp.mbps + " Mbit/s against " + verbs.mbps + " over verbs";
    String why = verbs.failure.isEmpty() ? speeds : "verbs failed";
    String setting = Keys.sparkLine(Keys.KINDS.name, RailKind.TCP) + " on all hosts.";
    return port + "rank TCP first: " + why + ". If that holds on every port, set " + setting;
  }

  static final class Row extends PathRow {
    /** Empty if it passed. */
    final String failure;

    final long mbps;
    private final transient RailPair pair;

    Row(PathStatus status, String failure, long mbps) {
      super(status.pair, status.state, status.reason);
      this.failure = failure;
      this.mbps = mbps;
      pair = status.pair;
    }

    private Rail rail() {
      return pair.local;
    }
  }
}
