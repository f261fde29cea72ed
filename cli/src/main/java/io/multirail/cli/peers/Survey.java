package io.multirail.cli.peers;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.output.Output;
import io.multirail.engine.Daemons;
import io.multirail.engine.Engine;
import io.multirail.locate.ServerFacts;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailPair;
import io.multirail.select.PathSelection;
import io.multirail.status.PathStatus;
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
    String whom = peers.size() == 1 ? peers.get(0) : peers.size() + " peers";
    out.progress("Probing the paths to " + whom + "...");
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

  /** Measures the used paths, and the slow ones again, since a pause may have hit them. */
  public void measure(List<SurveyedPeer> peers, Duration each) throws InterruptedException {
    for (SurveyedPeer peer : peers) {
      measure(peer, path -> true, each);
    }
    for (SurveyedPeer peer : peers) {
      Predicate<RailPair> slow = pair -> PeerComparison.whySlow(peer, pair, peers).isPresent();
      measure(peer, slow, each.multipliedBy(2));
    }
  }

  private SurveyedPeer probe(String name) throws IOException {
    ServerFacts facts;
    try {
      facts = PeerAddress.ask(name, options.port);
    } catch (IOException e) {
      SurveyedPeer silent = new SurveyedPeer(name, null);
      silent.obstacle = Cause.of(e, Code.NO_PATH);
      return silent;
    }
    SurveyedPeer peer = new SurveyedPeer(name, facts);
    if (facts.demandsTls) {
      String why = "it takes only encrypted connections, so its paths were not tried";
      peer.obstacle = new Cause(Code.REFUSED, why, "run `multirail serve` there");
      return peer;
    }
    try (Engine engine = host.engine().start()) {
      peer.paths = engine.probe(facts.rails).join();
    }
    if (peer.paths.stream().anyMatch(Survey::wantsSecret)) {
      peer.obstacle =
          new Cause(
              Code.WRONG_SECRET,
              "it demands a secret that this command lacks, so its paths were only reached",
              "run `multirail serve` there, or give a standalone service's secret in --secret-file");
      peer.paths = asIfAdmitted(peer.paths, facts);
    }
    return peer;
  }

  /** A refusal has crossed the path both ways. */
  private List<PathStatus> asIfAdmitted(List<PathStatus> paths, ServerFacts facts) {
    PathSelection expected = host.pathsTo(facts.rails);
    List<PathStatus> admitted = new ArrayList<>();
    for (PathStatus path : paths) {
      if (expected.includes(path.pair)) {
        boolean active = expected.active.contains(path.pair);
        admitted.add(wantsSecret(path) ? PathStatus.working(path.pair, active) : path);
      }
    }
    return admitted;
  }

  /** Release 0.1.0 gives no code, and has no other reason to refuse this command. */
  private static boolean wantsSecret(PathStatus path) {
    return path.reason.code == Code.WRONG_SECRET || path.reason.code == Code.REFUSED;
  }

  private void measure(SurveyedPeer peer, Predicate<RailPair> wanted, Duration time)
      throws InterruptedException {
    for (PathStatus path : peer.used()) {
      if (peer.facts != null && peer.obstacle == null && wanted.test(path.pair)) {
        ChosenPaths only = new ChosenPaths(host, peer.facts.rails, List.of(path.pair));
        try (Engine engine = only.start()) {
          if (!warm) {
            new Meter(engine, only.peer, WARM_UP).mbpsByRail(MEASURED_BYTES);
            warm = true;
          }
          double mbps =
              new Meter(engine, only.peer, time)
                  .mbpsByRail(MEASURED_BYTES)
                  .getOrDefault(path.localRail(), 0.0);
          peer.mbps.merge(path.pair, Math.round(mbps), Math::max);
          out.progress(peer.name + ", " + path.pair + ": " + Math.round(mbps) + " Mbit/s");
        } catch (IOException e) {
          String why = "fetching over " + path.pair + " fails: " + e.getMessage();
          peer.obstacle =
              new Cause(Code.BLOCK_UNAVAILABLE, why, "see the log of the peer, and its disks");
        }
      }
    }
  }
}
