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

  private final List<SurveyedPeer> all;
  private final List<PeerFault> found = new ArrayList<>();

  private PeerComparison(List<SurveyedPeer> all) {
    this.all = all;
  }

  /** Leaves peers that do not answer, and paths that fail, to the caller. */
  public static List<PeerFault> among(List<SurveyedPeer> peers, PeerOptions demands) {
    PeerComparison odd =
        new PeerComparison(peers.stream().filter(peer -> peer.facts != null).collect(toList()));
    for (SurveyedPeer peer : odd.all) {
      odd.checkRails(peer);
      odd.checkSpeeds(peer);
      odd.checkDemands(peer, demands);
    }
    return odd.found;
  }

  public static Optional<String> whySlow(SurveyedPeer peer, RailPair pair, List<SurveyedPeer> all) {
    Long mbps = peer.mbps.get(pair);
    if (mbps == null) {
      return Optional.empty();
    }
    long[] others =
        all.stream()
            .flatMap(each -> each.mbps.entrySet().stream())
            .filter(each -> each.getKey().local().name().equals(pair.local().name()))
            .mapToLong(Map.Entry::getValue)
            .sorted()
            .toArray();
    long median = others[others.length / 2];
    String carries =
        "its rail " + pair.remote().name() + " (" + pair + ") carries " + mbps + " Mbit/s, where ";
    if ((double) mbps < OF_OTHER_PEERS * (double) median) {
      return Optional.of(carries + "the other peers' carry " + median);
    }
    // Where all peers are alike, so is the site's design.
    return peer.mbps.entrySet().stream()
        .filter(other -> all.size() < 3 && other.getKey().local().kind() == pair.local().kind())
        .filter(
            other ->
                other.getKey().bandwidthMbps() <= pair.bandwidthMbps()
                    && (double) mbps < OF_OTHER_RAILS * (double) other.getValue())
        .max(Map.Entry.comparingByValue())
        .map(
            other ->
                carries + other.getKey() + ", which claims no more, carries " + other.getValue());
  }

  private void checkRails(SurveyedPeer peer) {
    ServerFacts facts = factsOf(peer);
    for (String port : facts.faultyPorts()) {
      add(
          "missing-rail",
          peer,
          "its " + port + " is down or cannot be used",
          "run `multirail doctor` on that host");
    }
    usual(each -> railsOf(each).size())
        .filter(count -> railsOf(peer).size() < count && facts.faultyPorts().isEmpty())
        .ifPresent(
            count ->
                add(
                    "missing-rail",
                    peer,
                    "it has "
                        + railsOf(peer).keySet()
                        + ", where most peers have "
                        + usual(each -> railsOf(each).keySet().toString()).orElse(count + " rails"),
                    "run `multirail rails` on that host"));
    railsOf(peer)
        .forEach(
            (name, rail) -> {
              usual(each -> Optional.ofNullable(railsOf(each).get(name)).map(Rail::mtu).orElse(0))
                  .filter(mtu -> mtu > 0 && mtu != rail.mtu())
                  .ifPresent(
                      mtu ->
                          add(
                              "odd-mtu",
                              peer,
                              "its "
                                  + name
                                  + " has MTU "
                                  + rail.mtu()
                                  + ", where most peers' has "
                                  + mtu,
                              "give it the same MTU"));
              usual(
                      each ->
                          Optional.ofNullable(railsOf(each).get(name))
                              .map(Rail::bandwidthMbps)
                              .orElse(0))
                  .filter(mbps -> mbps > rail.bandwidthMbps())
                  .ifPresent(
                      mbps ->
                          add(
                              "slow-rail",
                              peer,
                              "its "
                                  + name
                                  + " states "
                                  + rail.bandwidthMbps()
                                  + " Mbit/s, where most peers' states "
                                  + mbps,
                              "check the cable, the transceiver and the speed that the link has agreed on"));
            });
    usual(PeerComparison::versionOf)
        .filter(version -> !version.equals(versionOf(peer)))
        .ifPresent(
            version ->
                add(
                    "odd-version",
                    peer,
                    "it runs " + versionOf(peer) + ", where most peers run " + version,
                    "install the same jar, unless an upgrade is under way"));
  }

  private void checkSpeeds(SurveyedPeer peer) {
    for (RailPair pair : peer.mbps.keySet()) {
      whySlow(peer, pair, all)
          .ifPresent(
              why ->
                  add(
                      "slow-rail",
                      peer,
                      why,
                      "check that rail's cable, switch port and error counters at both ends; if it is meant to be slow, state its bandwidth"));
    }
  }

  private void checkDemands(SurveyedPeer peer, PeerOptions demands) {
    String obstacle = peer.obstacle.isEmpty() ? "" : " (" + peer.obstacle + ")";
    if (peer.used().size() < demands.minRails) {
      add(
          "min-rails",
          peer,
          "rails that carry data: "
              + peer.used().size()
              + ", where --min-rails is "
              + demands.minRails
              + obstacle,
          "`multirail doctor " + peer.name + "` shows each path");
    }
    if (peer.totalMbps() < demands.minMbps) {
      add(
          "min-mbps",
          peer,
          "its rails carry "
              + peer.totalMbps()
              + " Mbit/s, and --min-mbps is "
              + demands.minMbps
              + obstacle,
          "`multirail bench " + peer.name + "` measures each path");
    }
  }

  /** What at least half of the peers have. Of two halves, the greater value counts. */
  private <T extends Comparable<T>> Optional<T> usual(Function<SurveyedPeer, T> fact) {
    return all.stream().collect(groupingBy(fact, Collectors.counting())).entrySet().stream()
        .filter(each -> 2 * each.getValue() >= all.size())
        .map(Map.Entry::getKey)
        .max(Comparator.naturalOrder());
  }

  private void add(String check, SurveyedPeer peer, String detail, String fix) {
    found.add(new PeerFault(check, peer.name, detail, fix));
  }

  private static Map<String, Rail> railsOf(SurveyedPeer peer) {
    Map<String, Rail> byName = new TreeMap<>();
    factsOf(peer).rails().rails().forEach(rail -> byName.put(rail.name(), rail));
    return byName;
  }

  private static String versionOf(SurveyedPeer peer) {
    return factsOf(peer).version().isEmpty()
        ? "a build too old to tell its version"
        : "version " + factsOf(peer).version();
  }

  private static ServerFacts factsOf(SurveyedPeer peer) {
    return Objects.requireNonNull(peer.facts);
  }
}
