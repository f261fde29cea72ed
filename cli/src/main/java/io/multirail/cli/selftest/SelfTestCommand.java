package io.multirail.cli.selftest;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.host.SettingsOptions;
import io.multirail.cli.output.Output;
import io.multirail.cli.peers.ChosenPaths;
import io.multirail.cli.peers.Meter;
import io.multirail.cli.peers.PeerAddress;
import io.multirail.engine.Engine;
import io.multirail.rail.RailState;
import io.multirail.status.PathStatus;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Public only for the command's entry point. */
@Command(
    name = "selftest",
    description =
        "Check every byte of awkward transfers on each path to a peer, then compare verbs with TCP.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class SelfTestCommand implements Callable<Integer> {
  private static final int MEASURED_BYTES = 8 << 20;
  private static final Duration MEASURED_TIME = Duration.ofSeconds(2);

  @Mixin private SettingsOptions options = new SettingsOptions();
  @Mixin private Output out = new Output();

  @Parameters(paramLabel = "PEER", description = PeerAddress.SYNTAX)
  private String peerName;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Where to write the report. Default: ${DEFAULT-VALUE}.")
  private Path reportFile = Path.of("multirail-selftest.md");

  @Override
  public Integer call() throws IOException, InterruptedException {
    HostRails host = HostRails.live(options);
    host.choice.warnings().forEach(warning -> out.progress("Warning: " + warning));
    Advertisement peer = PeerAddress.ask(peerName, PeerAddress.DEFAULT_PORT).rails;
    // A report that cannot be written should not cost the whole test first.
    Files.write(reportFile, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    List<PathStatus> paths;
    try (Engine engine = host.engine().start()) {
      paths = engine.probe(peer).join();
    }
    List<SelfTestReport.Row> rows = new ArrayList<>();
    for (PathStatus path : paths) {
      if (path.state == RailState.FAILED) {
        rows.add(new SelfTestReport.Row(path, path.reason.toString(), 0));
      } else if (path.state != RailState.IDLE) {
        out.progress("Testing " + path.pair + "...");
        rows.add(test(path, new ChosenPaths(host, peer, List.of(path.pair))));
      }
    }
    SelfTestReport report =
        new SelfTestReport(peer.name, rows, HostFacts.of(HostRails.live(options)));
    Files.write(reportFile, report.forBugTracker());
    out.print(report, () -> report.lines().forEach(out::line));
    out.progress("The report is in " + reportFile + ".");
    return report.passed ? 0 : 1;
  }

  private static SelfTestReport.Row test(PathStatus path, ChosenPaths only)
      throws InterruptedException {
    try {
      new CheckedTransfers(only).run();
      try (Engine engine = only.start()) {
        Map<String, Double> mbps =
            new Meter(engine, only.peer, MEASURED_TIME).mbpsByRail(MEASURED_BYTES);
        return new SelfTestReport.Row(
            path, "", Math.round(mbps.getOrDefault(path.localRail(), 0.0)));
      }
    } catch (IOException e) {
      return new SelfTestReport.Row(path, String.valueOf(e.getMessage()), 0);
    }
  }
}
