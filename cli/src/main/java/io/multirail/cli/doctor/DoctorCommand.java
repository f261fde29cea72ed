package io.multirail.cli.doctor;

import static java.util.stream.Collectors.toList;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.host.SettingsOptions;
import io.multirail.cli.output.Output;
import io.multirail.cli.peers.PeerComparison;
import io.multirail.cli.peers.PeerOptions;
import io.multirail.cli.peers.PeerPathRow;
import io.multirail.cli.peers.Survey;
import io.multirail.cli.peers.SurveyedPeer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description =
        "Check this host, and every path to one peer or to many. Exits with 1 on a problem.")
public final class DoctorCommand implements Callable<Integer> {
  /** Enough to tell a rail that is many times too slow. */
  private static final Duration GLANCE = Duration.ofMillis(200);

  @Mixin private SettingsOptions settings = new SettingsOptions();
  @Mixin private Output out = new Output();

  @Mixin private PeerOptions peers = new PeerOptions();

  @Option(names = "--snapshot", paramLabel = "FILE", description = "A saved host, not this one.")
  private @Nullable Path snapshot;

  @Option(
      names = "--cluster-size",
      paramLabel = "HOSTS",
      description = "How many hosts shuffle together, if the peers are not all named.")
  private int clusterSize;

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<String> names = peers.peers();
    if (snapshot != null && !names.isEmpty()) {
      throw new IllegalArgumentException("a snapshot cannot probe a peer; see `multirail explain`");
    }
    HostRails host =
        snapshot == null ? HostRails.listening(settings) : HostRails.saved(snapshot, settings);
    List<Finding> findings = new ArrayList<>(HostChecks.run(host));
    NeighbourCheck.run(host, clusterSize > 0 ? clusterSize : names.size()).ifPresent(findings::add);
    List<SurveyedPeer> surveyed =
        names.isEmpty() ? List.of() : survey(peers.withSecret(host), names);
    surveyed.forEach(peer -> findings.addAll(PeerChecks.run(host, peer, names.size() > 1)));
    if (!names.isEmpty()) {
      SubnetCheck.folding(host.choice.rails()).ifPresent(findings::add);
      PeerChecks.farBelowStated(surveyed).ifPresent(findings::add);
    }
    PeerComparison.among(surveyed, peers)
        .forEach(odd -> findings.add(Finding.problem(odd.check, odd.peer, odd.detail, odd.fix)));
    Report report = new Report(host.name(), findings, surveyed);
    out.print(report, () -> report.print(out));
    return report.healthy ? 0 : 1;
  }

  private List<SurveyedPeer> survey(HostRails host, List<String> names)
      throws IOException, InterruptedException {
    Survey survey = new Survey(host, peers, out);
    List<SurveyedPeer> surveyed = survey.probe(names);
    survey.measure(surveyed, GLANCE);
    return surveyed;
  }

  /** The fields are the JSON members. */
  static final class Report {
    final String host;
    final boolean healthy;
    final List<Finding> findings;
    final List<PeerPathRow> paths;

    Report(String host, List<Finding> findings, List<SurveyedPeer> peers) {
      this.host = host;
      this.findings = findings;
      this.healthy = count(Finding.Level.PROBLEM) == 0;
      this.paths = PeerPathRow.of(peers);
    }

    void print(Output out) {
      List<Finding> worstLast = new ArrayList<>(findings);
      worstLast.sort(Comparator.comparing((Finding finding) -> finding.level).reversed());
      for (Finding finding : worstLast) {
        String level = finding.level.name().toLowerCase(Locale.ROOT);
        out.line(String.format("%-8s %s: %s", level, finding.subject, finding.detail));
        String label = "fix:";
        for (String step : finding.fix.lines().collect(toList())) {
          out.line(String.format("%13s %s", label, step));
          label = "";
        }
      }
      out.line("");
      long warnings = count(Finding.Level.WARNING);
      out.line("Problems: " + count(Finding.Level.PROBLEM) + ". Warnings: " + warnings + ".");
    }

    private long count(Finding.Level level) {
      return findings.stream().filter(finding -> finding.level == level).count();
    }
  }
}
