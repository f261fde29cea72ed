package io.multirail.cli.explain;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.host.SettingsOptions;
import io.multirail.cli.output.Output;
import io.multirail.cli.output.PathRow;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.select.PathSelection;
import io.multirail.select.PathSelector;
import io.multirail.select.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "explain", description = "Show, offline, the paths between two saved hosts.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ExplainCommand implements Callable<Integer> {
  @Mixin private SettingsOptions settings = new SettingsOptions();
  @Mixin private Output out = new Output();

  @Parameters(index = "0", paramLabel = "A.json", description = "The host that fetches.")
  private Path fetcher;

  @Parameters(index = "1", paramLabel = "B.json", description = "The host that serves.")
  private Path server;

  @Override
  public Integer call() throws IOException {
    if (settings.statesAddress()) {
      throw new IllegalArgumentException(
          "--address names one host; give it to `multirail snapshot` on each of the two");
    }
    Report report =
        new Report(HostRails.saved(fetcher, settings), HostRails.saved(server, settings));
    out.print(report, () -> report.print(out));
    return report.paths.isEmpty() ? 1 : 0;
  }

  /** The fields are the JSON members. */
  static final class Report {
    final String from;
    final String to;
    final List<Row> paths = new ArrayList<>();
    final List<Unused> unused = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    Report(HostRails a, HostRails b) {
      from = a.name();
      to = b.name();
      PathSelection selection = select(a, b);
      for (RailPair pair : selection.active) {
        String why = pair.sameSubnet() ? "same subnet" : "different subnets: needs a route";
        if (pair.local.standsFor().isPresent()) {
          why += ", by link-local addresses";
        } else if (!pair.sameSubnet() && pair.local.own && pair.remote.own) {
          why = "the way that the job itself goes";
        }
        paths.add(new Row(pair, RailState.USED, why, selection.expectedShare(pair)));
      }
      selection.standbyReasons.forEach(
          (pair, why) -> {
            if (selection.active.stream().noneMatch(pair::joinsSameRails)) {
              paths.add(new Row(pair, RailState.STANDBY, why.toString(), 0));
            }
          });
      addUnused(a, selection);
      addUnused(b, select(b, a));
    }

    private static PathSelection select(HostRails near, HostRails far) {
      return PathSelector.select(near.choice.rails(), far.choice.rails(), near.settings, Set.of());
    }

    private void addUnused(HostRails host, PathSelection selection) {
      selection.leftOut.forEach(
          (rail, why) -> unused.add(new Unused(host, rail.name, why.toString())));
      for (Verdict verdict : host.choice.verdicts) {
        if (verdict.state == RailState.IDLE) {
          unused.add(new Unused(host, verdict.name(), verdict.reason.toString()));
        }
      }
      warnings.addAll(host.choice.warnings());
    }

    void print(Output out) {
      if (paths.isEmpty()) {
        out.line(from + " has no path to " + to + ".");
      } else {
        out.line(from + " fetches from " + to + " over these paths, if they pass their probes:");
        out.line("");
        out.table("LOCAL|REMOTE|KIND|MBIT/S|EXCLUSIVITY|SHARE|STATE|WHY", paths, Row::cells);
      }
      if (!unused.isEmpty()) {
        out.line("");
        out.table("HOST|UNUSED PORT|WHY", unused, u -> List.of(u.host, u.name, u.reason));
      }
      warnings.forEach(warning -> out.line("Warning: " + warning));
    }
  }

  static final class Row extends PathRow {
    final int bandwidthMbps;
    final int exclusivity;
    final double expectedShare;

    Row(RailPair pair, RailState state, String reason, double expectedShare) {
      super(pair, state, reason);
      this.bandwidthMbps = pair.bandwidthMbps();
      this.exclusivity = pair.exclusivity();
      this.expectedShare = expectedShare;
    }

    List<?> cells() {
      String share = Output.percent(expectedShare);
      return List.of(local, remote, kind, bandwidthMbps, exclusivity, share, state, reason);
    }
  }

  static final class Unused {
    final String host;
    final String name;
    final String reason;

    Unused(HostRails host, String name, String reason) {
      this.host = host.name();
      this.name = name;
      this.reason = reason;
    }
  }
}
