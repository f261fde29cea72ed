package io.multirail.select;

import static java.util.Comparator.comparing;

import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Pairs local with remote rails, so that within a tier no port is in two pairs. */
final class RailPairing {
  /** How sure two addresses are to lead to each other over exactly their own ports. */
  private enum Closeness {
    /** Two processes of one host meet on the same port, where nothing crosses a cable. */
    SAME_ADDRESS,
    /** Both hosts prefer the job's routed address to that of the port under it. */
    ROUTED_BY_CHOICE,
    LINK_LOCAL,
    SAME_SUBNET,
    /** Spark or Hadoop goes this way itself. */
    OWN_ADDRESSES,
    GUESS
  }

  private final List<Map.Entry<String, String>> forced;

  /** Every pair worth a try, best first. */
  final List<RailPair> candidates = new ArrayList<>();

  RailPairing(
      List<Rail> local,
      List<Rail> remote,
      List<Map.Entry<String, String>> forced,
      PeerProtection passage) {
    this.forced = forced;
    Map<RailPair, Closeness> closeness = new HashMap<>();
    List<RailPair> alternates = new ArrayList<>();
    for (Rail near : local) {
      for (Rail far : remote) {
        for (RailPair pair : isAllowed(near, far) ? ways(near, far) : List.<RailPair>of()) {
          if (passage.allows(pair)) {
            boolean preferred = pair.local.equals(near) && pair.remote.equals(far);
            (preferred ? candidates : alternates).add(pair);
            closeness.put(pair, closeness(pair, preferred));
          }
        }
      }
    }
    candidates.addAll(alternates);
    // The sort is stable, so rails that tie pair k-th with k-th, at their preferred addresses.
    candidates.sort(
        comparing((RailPair pair) -> -pair.exclusivity())
            .thenComparing(pair -> closeness.getOrDefault(pair, Closeness.GUESS))
            .thenComparing(pair -> !pair.local.kind.isRdma())
            .thenComparing(pair -> pair.local.exclusivity != pair.remote.exclusivity)
            .thenComparing(pair -> -pair.bandwidthMbps())
            .thenComparing(RailPair::latencyMicros));
  }

  /** The pairs of the two rails' addresses that might work. */
  static List<RailPair> ways(Rail near, Rail far) {
    List<RailPair> ways = new ArrayList<>();
    for (Rail from : near.atEachAddress()) {
      for (Rail to : far.atEachAddress()) {
        if (canMeet(from, to)) {
          ways.add(new RailPair(from, to));
        }
      }
    }
    return ways;
  }

  /** Whether only a try can tell that a route joins the two addresses. */
  static boolean isGuess(RailPair pair) {
    return closeness(pair, false) == Closeness.GUESS;
  }

  private static boolean canMeet(Rail near, Rail far) {
    if (near.kind != far.kind
        || !near.subnet.sameFamily(far.address())
        || near.address().isLoopbackAddress() != far.address().isLoopbackAddress()) {
      return false;
    }
    if (near.standsFor().isPresent() || far.standsFor().isPresent()) {
      return near.standsFor().map(Cidr::network).equals(far.standsFor().map(Cidr::network));
    }
    // To any other address, the kernel might route it over a NIC that is counted or excluded.
    return (!near.routed && !far.routed) || (near.own && far.own);
  }

  private static Closeness closeness(RailPair pair, boolean preferred) {
    Rail near = pair.local;
    Rail far = pair.remote;
    if (preferred && near.address().equals(far.address())) {
      return Closeness.SAME_ADDRESS;
    }
    if (preferred && near.routed && far.routed) {
      return Closeness.ROUTED_BY_CHOICE;
    }
    if (near.standsFor().isPresent()) {
      return Closeness.LINK_LOCAL;
    }
    if (pair.sameSubnet()) {
      return Closeness.SAME_SUBNET;
    }
    return near.own && far.own ? Closeness.OWN_ADDRESSES : Closeness.GUESS;
  }

  /**
   * Matches as if nothing had failed, then replays the failures in their order. Each frees only its
   * own two ports, so one more failure never displaces another pair.
   */
  List<RailPair> match(Set<RailPair> failed) {
    Set<RailPair> chosen = new HashSet<>();
    Set<RailPair> dead = new HashSet<>();
    fill(chosen, dead);
    for (RailPair pair : failed) {
      dead.add(pair);
      if (chosen.remove(pair)) {
        fill(chosen, dead);
      }
    }
    List<RailPair> inOrder = new ArrayList<>(candidates);
    inOrder.retainAll(chosen);
    return inOrder;
  }

  private void fill(Set<RailPair> chosen, Set<RailPair> dead) {
    for (RailPair pair : candidates) {
      if (!dead.contains(pair) && chosen.stream().noneMatch(other -> collide(pair, other))) {
        chosen.add(pair);
      }
    }
  }

  private static boolean collide(RailPair a, RailPair b) {
    return a.exclusivity() == b.exclusivity()
        && (a.local.port.equals(b.local.port) || a.remote.port.equals(b.remote.port));
  }

  private boolean isAllowed(Rail near, Rail far) {
    boolean named = false;
    for (Map.Entry<String, String> cable : forced) {
      boolean nearLeft = near.answersTo(cable.getKey());
      boolean nearRight = near.answersTo(cable.getValue());
      boolean farLeft = far.answersTo(cable.getKey());
      boolean farRight = far.answersTo(cable.getValue());
      if ((nearLeft && farRight) || (nearRight && farLeft)) {
        return true;
      }
      named |= nearLeft || nearRight || farLeft || farRight;
    }
    return !named;
  }
}
