package io.multirail.cli.peers;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.output.Output;
import io.multirail.engine.Daemons;
import io.multirail.engine.Engine;
import io.multirail.locate.ServerFacts;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.select.PathSelection;
import io.multirail.status.PathStatus;
import io.multirail.status.Phrases;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;

/** Asks, probes and measures peers. They are measured one path at a time, or they would compete. */
public final class Survey {
  private static final int PEERS_AT_ONCE = 32;
  private static final int MEASURED_BYTES = 8 << 20;
  private static final Duration WARM_UP = Duration.ofMillis(500);

  private final HostRails host;
  private final PeerOptions options;
  private final Output out;
  private boolean warm;

  public Survey(HostRails host, PeerOptions options, Output out) {
    this.host = host;
    this.options = options;
    this.out = out;
  }

  public List<SurveyedPeer> probe(List<String> peers) throws IOException, InterruptedException {
    out.progress(
        "Probing the paths to "
            + (peers.size() == 1 ? peers.get(0) : peers.size() + " peers")
            + "...");
    ExecutorService threads = Executors.newFixedThreadPool(PEERS_AT_ONCE, new Daemons("survey"));
    try {
      List<Callable<SurveyedPeer>> probes = new ArrayList<>();
      peers.forEach(peer -> probes.add(() -> probe(peer)));
      List<SurveyedPeer> all = new ArrayList<>();
      for (Future<SurveyedPeer> probe : threads.invokeAll(probes)) {
        all.add(probe.get());
      }
      return all;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException) {
        throw (RuntimeException) e.getCause();
      }
      throw new IOException(e.getCause());
    } finally {
      threads.shutdown();
    }
  }

  /** Whether anything could come of measuring: a comparison, or a demand. */
  public boolean isWorthMeasuring(List<SurveyedPeer> peers) {
    return options.minMbps > 0 || peers.stream().mapToInt(peer -> peer.used().size()).sum() > 1;
  }

  /**
   * Measures the used paths. Those that seem slow get a second chance, since a pause can do that.
   */
  public void measure(List<SurveyedPeer> peers, Duration each) throws InterruptedException {
    for (SurveyedPeer peer : peers) {
      measure(peer, path -> true, each);
    }
    for (SurveyedPeer peer : peers) {
      measure(
          peer,
          pair -> PeerComparison.whySlow(peer, pair, peers).isPresent(),
          each.multipliedBy(2));
    }
  }

  private SurveyedPeer probe(String name) throws IOException {
    ServerFacts facts;
    try {
      facts = PeerAddress.askForFacts(name, options.port);
    } catch (IOException e) {
      SurveyedPeer silent = new SurveyedPeer(name, null);
      silent.obstacle = String.valueOf(e.getMessage());
      return silent;
    }
    SurveyedPeer peer = new SurveyedPeer(name, facts);
    if (facts.rails().name().contains(Phrases.TLS_ONLY)) {
      peer.obstacle = "it takes only encrypted connections, so its paths were not tried";
      return peer;
    }
    try (Engine engine = host.engine().start()) {
      peer.paths = engine.probe(facts.rails()).join();
    }
    if (peer.paths.stream().anyMatch(Survey::wantsSecret)) {
      peer.obstacle =
          "it demands a secret that this command lacks, so its paths were only reached, and not measured";
      peer.paths = asIfAdmitted(peer.paths, facts);
    }
    return peer;
  }

  /** A refusal has crossed the path both ways. */
  private List<PathStatus> asIfAdmitted(List<PathStatus> paths, ServerFacts facts) {
    PathSelection expected = host.pathsTo(facts.rails());
    List<PathStatus> admitted = new ArrayList<>();
    for (PathStatus path : paths) {
      boolean active = expected.active().contains(path.pair());
      if (active || expected.standby().contains(path.pair())) {
        admitted.add(
            wantsSecret(path)
                ? new PathStatus(path.pair(), active ? RailState.USED : RailState.STANDBY, "")
                : path);
      }
    }
    return admitted;
  }

  private static boolean wantsSecret(PathStatus path) {
    return path.reason().startsWith(Phrases.REFUSED + Phrases.AUTHENTICATION);
  }

  private void measure(SurveyedPeer peer, Predicate<RailPair> wanted, Duration time)
      throws InterruptedException {
    for (PathStatus path : peer.used()) {
      if (peer.facts != null && peer.obstacle.isEmpty() && wanted.test(path.pair())) {
        ChosenPaths only = new ChosenPaths(host, peer.facts.rails(), List.of(path.pair()));
        try (Engine engine = only.start()) {
          if (!warm) {
            new Meter(engine, only.peer, WARM_UP).mbpsByRail(MEASURED_BYTES);
            warm = true;
          }
          double mbps =
              new Meter(engine, only.peer, time)
                  .mbpsByRail(MEASURED_BYTES)
                  .getOrDefault(path.localRail(), 0.0);
          peer.mbps.merge(path.pair(), Math.round(mbps), Math::max);
          out.progress(peer.name + ", " + path.pair() + ": " + Math.round(mbps) + " Mbit/s");
        } catch (IOException e) {
          peer.obstacle = path.pair() + " could not be measured: " + e.getMessage();
        }
      }
    }
  }
}
