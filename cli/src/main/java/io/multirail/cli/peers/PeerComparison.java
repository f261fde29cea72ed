package io.multirail.cli.peers;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.multirail.locate.ServerFacts;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Compares each peer with the others, and each of its rails with its other rails. */
public final class PeerComparison {
  /** A path is slow below this part of the median of its local rail's paths to all peers. */
  private static final double OF_OTHER_PEERS = 0.5;

  /** Or below this part of another path to the same peer that claims no more. Wires do differ. */
  private static final double OF_OTHER_RAILS = 0.2;

  private static final String CHECK_LINK =
      "check the cable, the transceiver and the speed that the link has agreed on";
  private static final String CHECK_ERRORS =
      "check that rail's cable, switch port and error counters at both ends; if it is meant to be"
          + " slow, state its bandwidth";

  private final List<SurveyedPeer> all;
  private final SurveyedPeer peer;
  private final List<PeerFault> found = new ArrayList<>();

  private PeerComparison(SurveyedPeer peer, List<SurveyedPeer> all) {
    this.peer = peer;
    this.all = all;
  }

  /** Leaves peers that do not answer, and paths that fail, to the caller. */
  public static List<PeerFault> among(List<SurveyedPeer> peers, PeerOptions demands) {
    List<SurveyedPeer> answering =
        peers.stream().filter(peer -> peer.facts != null).collect(toList());
    List<PeerFault> faults = new ArrayList<>();
    for (SurveyedPeer peer : answering) {
      PeerComparison comparison = new PeerComparison(peer, answering);
      comparison.checkHost();
      railsOf(peer).values().forEach(comparison::checkRail);
      for (RailPair pair : peer.mbps.keySet()) {
        whySlow(peer, pair, answering)
            .ifPresent(why -> comparison.add("slow-rail", why, CHECK_ERRORS));
      }
      comparison.checkDemands(demands);
      faults.addAll(comparison.found);
    }
    return faults;
  }

  public static Optional<String> whySlow(SurveyedPeer peer, RailPair pair, List<SurveyedPeer> all) {
    Long mbps = peer.overWires().get(pair);
    if (mbps == null) {
      return Optional.empty();
    }
    long[] others =
        all.stream()
            .flatMap(each -> each.overWires().entrySet().stream())
            .filter(each -> each.getKey().local.name.equals(pair.local.name))
            .mapToLong(Map.Entry::getValue)
            .sorted()
            .toArray();
    long median = others[others.length / 2];
    String carries =
        "its rail " + pair.remote + " (" + pair + ") carries " + mbps + " Mbit/s, where ";
    if ((double) mbps < OF_OTHER_PEERS * (double) median) {
      return Optional.of(carries + "the other peers' carry " + median);
    }
    // Where all peers are alike, so is the site's design.
    return peer.overWires().entrySet().stream()
        .filter(other -> others.length < 3 && other.getKey().local.kind == pair.local.kind)
        .filter(other -> other.getKey().bandwidthMbps() <= pair.bandwidthMbps())
        .filter(other -> (double) mbps < OF_OTHER_RAILS * (double) other.getValue())
        .max(Map.Entry.comparingByValue())
        .map(
            best -> carries + best.getKey() + ", which claims no more, carries " + best.getValue());
  }

  private void checkHost() {
    ServerFacts facts = factsOf(peer);
    for (String port : facts.faultyPorts) {
      String detail = "its " + port + " is down or cannot be used";
      add("missing-rail", detail, "run `multirail doctor` on that host");
    }
    int count = usual(each -> railsOf(each).size()).orElse(0);
    if (railsOf(peer).size() < count && facts.faultyPorts.isEmpty()) {
      String theirs = usual(each -> railsOf(each).keySet().toString()).orElse(count + " rails");
      String detail = "it has " + railsOf(peer).keySet() + ", where most peers have " + theirs;
      add("missing-rail", detail, "run `multirail rails` on that host");
    }
    String version = usual(each -> factsOf(each).version).orElse(facts.version);
    if (!version.equals(facts.version)) {
      String detail = "it runs version " + facts.version + ", where most peers run " + version;
      add("odd-version", detail, "install the same jar, unless an upgrade is under way");
    }
  }

  private void checkRail(Rail rail) {
    int mtu = usual(rail, each -> each.mtu);
    if (mtu > 0 && mtu != rail.mtu) {
      String detail = "its " + rail + " has MTU " + rail.mtu + ", where most peers' has " + mtu;
      add("odd-mtu", detail, "give it the same MTU");
    }
    int mbps = usual(rail, each -> each.bandwidthMbps);
    if (mbps > rail.bandwidthMbps) {
      String states = "its " + rail + " states " + rail.bandwidthMbps + " Mbit/s";
      add("slow-rail", states + ", where most peers' states " + mbps, CHECK_LINK);
    }
  }

  private void checkDemands(PeerOptions demands) {
    String obstacle = peer.obstacle == null ? "" : " (" + peer.obstacle + ")";
    if (peer.used().size() < demands.minRails) {
      String detail = "rails that carry data: " + peer.used().size() + ", where --min-rails is ";
      String fix = "`multirail doctor " + peer.name + "` shows each path";
      add("min-rails", detail + demands.minRails + obstacle, fix);
    }
    if (peer.totalMbps() < demands.minMbps) {
      String detail = "its rails carry " + peer.totalMbps() + " Mbit/s, and --min-mbps is ";
      String fix = "`multirail bench " + peer.name + "` measures each path";
      add("min-mbps", detail + demands.minMbps + obstacle, fix);
    }
  }

  /** Of the rails of that name; 0 if there is no usual figure. */
  private int usual(Rail rail, Function<Rail, Integer> figure) {
    return usual(each -> Optional.ofNullable(railsOf(each).get(rail.name)).map(figure).orElse(0))
        .orElse(0);
  }

  /** What at least half of the peers have. Of two halves, the greater value counts. */
  private <T extends Comparable<T>> Optional<T> usual(Function<SurveyedPeer, T> fact) {
    return all.stream().collect(groupingBy(fact, Collectors.counting())).entrySet().stream()
        .filter(each -> 2 * each.getValue() >= all.size())
        .map(Map.Entry::getKey)
        .max(Comparator.naturalOrder());
  }

  private void add(String check, String detail, String fix) {
    found.add(new PeerFault(check, peer.name, detail, fix));
  }

  private static Map<String, Rail> railsOf(SurveyedPeer peer) {
    Map<String, Rail> byName = new TreeMap<>();
    factsOf(peer).rails.rails().forEach(rail -> byName.put(rail.name, rail));
    return byName;
  }

  private static ServerFacts factsOf(SurveyedPeer peer) {
    return Objects.requireNonNull(peer.facts);
  }
}
