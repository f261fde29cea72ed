package io.multirail.select;

import static java.util.stream.Collectors.toList;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the paths to a peer, as a pure function of both ends' rails and of what has failed. */
public final class PathSelector {
  private PathSelector() {}

  /**
   * Proposes paths. Whether one works is for a probe to tell: add it to {@code failed} if not, and
   * ask again for the next candidates.
   *
   * @param failed in the order of failing, as a {@link java.util.LinkedHashSet} keeps it. Then a
   *     further failure never displaces another pair; in any order it never displaces a first
   *     choice.
   */
  public static PathSelection select(
      List<Rail> local, List<Rail> remote, Settings settings, Set<RailPair> failed) {
    return select(local, remote, settings, failed, PeerProtection.OPEN);
  }

  /** The same, among the paths that the passage allows. */
  public static PathSelection select(
      List<Rail> local,
      List<Rail> remote,
      Settings settings,
      Set<RailPair> failed,
      PeerProtection passage) {
    return select(local, remote, settings, settings.get(Keys.PAIRS), failed, passage);
  }

  /** Whether no subnet, setting or use by the job says that the pair works. */
  public static boolean isGuess(RailPair pair, Settings settings) {
    return RailPairing.isGuess(pair)
        && settings.get(Keys.PAIRS).stream()
            .flatMap(cable -> Stream.of(cable.getKey(), cable.getValue()))
            .noneMatch(pair.local::answersTo);
  }

  /** The paths to a peer that is equipped and wired just like this host. */
  static PathSelection selectAlike(List<Rail> rails, Settings settings) {
    return select(rails, rails, settings, List.of(), Set.of(), PeerProtection.OPEN);
  }

  private static PathSelection select(
      List<Rail> local,
      List<Rail> remote,
      Settings settings,
      List<Map.Entry<String, String>> forced,
      Set<RailPair> failed,
      PeerProtection passage) {
    RailPairing wiring = new RailPairing(local, remote, forced, passage);
    List<RailPair> matched = wiring.match(failed);
    int topTier = matched.isEmpty() ? 0 : matched.get(0).exclusivity();
    int bestMbps =
        matched.stream()
            .filter(pair -> pair.exclusivity() == topTier)
            .filter(p -> ends(p).noneMatch(r -> r.bandwidthSource == BandwidthSource.ASSUMED))
            .mapToInt(RailPair::bandwidthMbps)
            .max()
            .orElse(0);

    PathSelection selection = new PathSelection();
    List<RailPair> active = selection.active;
    Map<RailPair, Cause> standby = selection.standbyReasons;
    for (RailPair pair : wiring.candidates) {
      RailPair verbs = matched.stream().filter(m -> drives(m, pair)).findFirst().orElse(null);
      boolean yieldsToVerbs =
          isSameTier(verbs, pair) && standby.keySet().stream().noneMatch(pair::joinsSameRails);
      if (failed.contains(pair) || (!matched.contains(pair) && !yieldsToVerbs)) {
        continue;
      }
      if (verbs != null && verbs.exclusivity() >= pair.exclusivity()) {
        standby.put(pair, new Cause(Code.OUTRANKED, "verbs drive this port, as " + verbs.local));
      } else if (pair.exclusivity() < topTier) {
        standby.put(pair, outranked(pair, topTier));
      } else if (isTooSlow(pair, bestMbps / settings.get(Keys.MAX_SPEED_RATIO))) {
        standby.put(pair, outpaced(pair, bestMbps));
      } else {
        active.add(pair);
      }
    }
    // Some networks drop link-local packets, so the IPv4 addresses are tried beside them.
    for (RailPair pair : wiring.candidates) {
      if (!failed.contains(pair) && active.stream().anyMatch(used -> standsFor(used, pair))) {
        standby.put(pair, new Cause(Code.OUTRANKED, "link-local addresses keep these NICs apart"));
      }
    }

    for (Rail rail : local) {
      if (Stream.concat(active.stream(), standby.keySet().stream())
          .noneMatch(pair -> pair.local.name.equals(rail.name))) {
        Optional<Cause> held = passage.whyHeldBack(rail, remote);
        selection.leftOut.put(rail, held.orElseGet(() -> whyLeftOut(rail, remote, wiring, failed)));
      }
    }
    return selection;
  }

  private static boolean standsFor(RailPair linkLocal, RailPair other) {
    return linkLocal.local.standsFor().equals(Optional.of(other.local.subnet))
        && linkLocal.remote.standsFor().equals(Optional.of(other.remote.subnet));
  }

  /** Whether the first is a verbs path between the very ports that the second joins by TCP. */
  private static boolean drives(RailPair verbs, RailPair tcp) {
    return verbs.local.kind.isRdma()
        && !tcp.local.kind.isRdma()
        && verbs.local.port.equals(tcp.local.port)
        && verbs.remote.port.equals(tcp.remote.port);
  }

  private static boolean isSameTier(@Nullable RailPair a, RailPair b) {
    return a != null && a.exclusivity() == b.exclusivity();
  }

  private static boolean isTooSlow(RailPair pair, double leastMbps) {
    return ends(pair).noneMatch(r -> r.ranked || r.bandwidthSource == BandwidthSource.STATED)
        && ends(pair)
            .anyMatch(
                r -> r.bandwidthSource == BandwidthSource.DETECTED && r.bandwidthMbps < leastMbps);
  }

  private static Cause outranked(RailPair pair, int topTier) {
    Rail rail = pair.local;
    String owner = rail.ranked ? "rail." + rail.name : rail.kind.toString();
    return new Cause(Code.OUTRANKED, "exclusivity " + pair.exclusivity() + " is below " + topTier)
        .unless(owner + ".exclusivity=" + topTier);
  }

  private static Cause outpaced(RailPair pair, int bestMbps) {
    long ratio = (long) Math.ceil((double) bestMbps / pair.bandwidthMbps());
    return new Cause(Code.OUTRANKED, ratio + " times slower than the best rail")
        .unless("maxSpeedRatio=" + ratio);
  }

  private static Cause whyLeftOut(
      Rail rail, List<Rail> remote, RailPairing wiring, Set<RailPair> failed) {
    List<RailPair> own =
        wiring.candidates.stream()
            .filter(pair -> pair.local.name.equals(rail.name))
            .collect(toList());
    String peersRails = "the peer's " + rail.kind + " rails ";
    String why;
    if (remote.stream().noneMatch(far -> far.kind == rail.kind)) {
      why = "the peer has no " + rail.kind + " rail";
    } else if (remote.stream().allMatch(far -> RailPairing.ways(rail, far).isEmpty())) {
      why =
          rail.routed
              ? "the peer has no rail at the job's address"
              : peersRails + "have another address family, or only one end is loopback";
    } else if (own.isEmpty()) {
      why = "the pairs setting leaves it no " + rail.kind + " rail of the peer";
    } else if (own.stream().allMatch(RailPairing::isGuess)) {
      return PathSelection.NO_RAIL_ON_SUBNET;
    } else {
      why =
          own.stream()
              .filter(failed::contains)
              .findFirst()
              .map(pair -> "its path to " + pair.remote + " failed")
              .orElse(peersRails + "are paired with other ports");
    }
    return new Cause(Code.NO_PARTNER, why);
  }

  private static Stream<Rail> ends(RailPair pair) {
    return Stream.of(pair.local, pair.remote);
  }
}
