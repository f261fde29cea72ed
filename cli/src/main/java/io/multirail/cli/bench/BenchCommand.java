package io.multirail.cli.bench;

import static java.util.stream.Collectors.toList;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.host.SettingsOptions;
import io.multirail.cli.host.TestData;
import io.multirail.cli.output.Output;
import io.multirail.cli.peers.ChosenPaths;
import io.multirail.cli.peers.Meter;
import io.multirail.cli.peers.PeerComparison;
import io.multirail.cli.peers.PeerOptions;
import io.multirail.cli.peers.Survey;
import io.multirail.cli.peers.SurveyedPeer;
import io.multirail.config.Values;
import io.multirail.engine.Engine;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    description = "Measure each path to a peer and all together, or compare many peers.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class BenchCommand implements Callable<Integer> {
  private static final Duration WARM_UP = Duration.ofMillis(700);
  private static final int WARM_UP_BYTES = 4096;

  @Mixin private SettingsOptions options = new SettingsOptions();
  @Mixin private Output out = new Output();

  @Mixin private PeerOptions peers = new PeerOptions();

  @Option(
      names = "--sizes",
      paramLabel = "LIST",
      description = "Block sizes, up to 64m. Default: ${DEFAULT-VALUE}.")
  private String sizes = "4k,64k,1m,8m";

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "The length of each throughput measurement. Default: ${DEFAULT-VALUE}.")
  private double seconds = 1;

  @Option(names = "--together", description = "Measure only all used paths at once.")
  private boolean togetherOnly;

  private boolean warm;

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Integer> bytes = parseSizes();
    if (!(seconds >= 0.01 && seconds <= 3600)) {
      throw new IllegalArgumentException("--seconds " + seconds + " is not from 0.01 to 3600");
    }
    List<String> names = peers.peers();
    if (names.isEmpty()) {
      throw new IllegalArgumentException("bench needs a PEER or --hosts");
    }
    HostRails host = peers.withSecret(HostRails.live(options));
    host.choice.warnings().forEach(warning -> out.progress("Warning: " + warning));
    Survey survey = new Survey(host, peers, out);
    List<SurveyedPeer> surveyed = survey.probe(names);
    if (names.size() == 1) {
      return measureOne(host, surveyed.get(0), bytes);
    }
    survey.measure(surveyed, Duration.ofMillis(Math.round(seconds * 1000)));
    ClusterReport report = new ClusterReport(surveyed, PeerComparison.among(surveyed, peers));
    out.print(report, () -> report.print(out));
    return report.healthy ? 0 : 1;
  }

  private int measureOne(HostRails host, SurveyedPeer only, List<Integer> bytes)
      throws IOException, InterruptedException {
    if (only.facts == null || only.obstacle != null) {
      throw new IOException((only.facts == null ? "" : only.name + ": ") + only.obstacle);
    }
    Advertisement peer = only.facts.rails;
    Bench bench =
        new Bench((pairs, some) -> measure(new ChosenPaths(host, peer, pairs), some), bytes);
    BenchReport report =
        togetherOnly ? bench.runTogether(peer.name, only.paths) : bench.run(peer.name, only.paths);
    report.used().forEach(row -> only.mbps.put(row.pair(), row.mbps));
    only.togetherMbps = OptionalLong.of(report.together.mbps);
    report.flag(
        PeerComparison.among(List.of(only), peers),
        pair -> PeerComparison.whySlow(only, pair, List.of(only)).isPresent());
    out.print(report, () -> report.print(out));
    return report.oddities.isEmpty() && ClusterReport.lostPaths(only).isEmpty() ? 0 : 1;
  }

  private List<Integer> parseSizes() {
    try {
      List<String> items = Values.list(sizes);
      return (items.isEmpty() ? List.of("") : items)
          .stream()
              .map(Values.bytes("1", BenchReport.size(TestData.MAX_BYTES)))
              .map(Long::intValue)
              .distinct()
              .sorted()
              .collect(toList());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("--sizes " + sizes + ": " + e.getMessage(), e);
    }
  }

  private Series measure(ChosenPaths paths, List<Integer> some)
      throws IOException, InterruptedException {
    Series series = new Series();
    try (Engine engine = paths.start()) {
      if (!warm) {
        // Or the first path would be charged with the JIT compiler's work at both ends.
        Meter meter = new Meter(engine, paths.peer, WARM_UP);
        meter.mbpsByRail(WARM_UP_BYTES);
        meter.mbpsByRail(some.get(some.size() - 1));
        warm = true;
      }
      Meter meter = new Meter(engine, paths.peer, Duration.ofMillis(Math.round(seconds * 1000)));
      for (int size : some) {
        series.add(size, meter.latencyMicros(size), meter.mbpsByRail(size));
        out.progress(paths + ", " + BenchReport.size(size) + ": " + series.mbps + " Mbit/s");
      }
      series.fetchedBytes = engine.rails().stream().mapToLong(each -> each.fetchedBytes).sum();
    }
    return series;
  }
}
