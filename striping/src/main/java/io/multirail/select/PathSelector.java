package io.multirail.select;

import static java.util.stream.Collectors.toList;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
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

  /**
   * Whether a pair is only worth a try: no subnet, setting or use by the job says that it works.
   */
  public static boolean isGuess(RailPair pair, Settings settings) {
    return RailPairing.isGuess(pair)
        && settings.get(Keys.PAIRS).stream()
            .flatMap(cable -> Stream.of(cable.getKey(), cable.getValue()))
            .noneMatch(pair.local()::answersTo);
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
            .filter(p -> ends(p).noneMatch(r -> r.bandwidthSource() == BandwidthSource.ASSUMED))
            .mapToInt(RailPair::bandwidthMbps)
            .max()
            .orElse(0);

    List<RailPair> active = new ArrayList<>();
    Map<RailPair, Reason> standby = new LinkedHashMap<>();
    for (RailPair pair : wiring.candidates()) {
      RailPair verbs = matched.stream().filter(m -> drives(m, pair)).findFirst().orElse(null);
      boolean yieldsToVerbs =
          isSameTier(verbs, pair) && standby.keySet().stream().noneMatch(pair::joinsSameRails);
      if (failed.contains(pair) || (!matched.contains(pair) && !yieldsToVerbs)) {
        continue;
      }
      if (verbs != null && verbs.exclusivity() >= pair.exclusivity()) {
        standby.put(pair, new Reason("verbs drive this port, as " + verbs.local()));
      } else if (pair.exclusivity() < topTier) {
        standby.put(pair, outranked(pair, topTier));
      } else if (isTooSlow(pair, bestMbps / settings.get(Keys.MAX_SPEED_RATIO))) {
        standby.put(pair, outpaced(pair, bestMbps));
      } else {
        active.add(pair);
      }
    }
    // Some networks drop link-local packets, so the IPv4 addresses are tried beside them.
    for (RailPair pair : wiring.candidates()) {
      if (!failed.contains(pair) && active.stream().anyMatch(used -> standsFor(used, pair))) {
        standby.put(pair, new Reason("link-local addresses keep these NICs apart"));
      }
    }

    Map<Rail, String> leftOut = new LinkedHashMap<>();
    Map<Rail, Reason> heldBack = new LinkedHashMap<>();
    for (Rail rail : local) {
      if (Stream.concat(active.stream(), standby.keySet().stream())
          .noneMatch(pair -> pair.local().name().equals(rail.name()))) {
        Optional<Reason> held = passage.whyHeldBack(rail, remote);
        held.ifPresent(why -> heldBack.put(rail, why));
        leftOut.put(
            rail,
            held.map(Reason::toString).orElseGet(() -> whyLeftOut(rail, remote, wiring, failed)));
      }
    }
    return new PathSelection(active, standby, leftOut, heldBack);
  }

  private static boolean standsFor(RailPair linkLocal, RailPair other) {
    return linkLocal.local().standsFor().equals(Optional.of(other.local().subnet()))
        && linkLocal.remote().standsFor().equals(Optional.of(other.remote().subnet()));
  }

  /** Whether the first is a verbs path between the very ports that the second joins by TCP. */
  private static boolean drives(RailPair verbs, RailPair tcp) {
    return verbs.local().kind().isRdma()
        && !tcp.local().kind().isRdma()
        && verbs.local().port().equals(tcp.local().port())
        && verbs.remote().port().equals(tcp.remote().port());
  }

  private static boolean isSameTier(@Nullable RailPair a, RailPair b) {
    return a != null && a.exclusivity() == b.exclusivity();
  }

  private static boolean isTooSlow(RailPair pair, double leastMbps) {
    return ends(pair).noneMatch(r -> r.isRanked() || r.bandwidthSource() == BandwidthSource.STATED)
        && ends(pair)
            .anyMatch(
                r ->
                    r.bandwidthSource() == BandwidthSource.DETECTED
                        && r.bandwidthMbps() < leastMbps);
  }

  private static Reason outranked(RailPair pair, int topTier) {
    Rail rail = pair.local();
    String owner = rail.isRanked() ? "rail." + rail.name() : rail.kind().toString();
    return new Reason(
        "exclusivity " + pair.exclusivity() + " is below " + topTier,
        owner + ".exclusivity=" + topTier);
  }

  private static Reason outpaced(RailPair pair, int bestMbps) {
    long ratio = (long) Math.ceil((double) bestMbps / pair.bandwidthMbps());
    return new Reason(ratio + " times slower than the best rail", "maxSpeedRatio=" + ratio);
  }

  private static String whyLeftOut(
      Rail rail, List<Rail> remote, RailPairing wiring, Set<RailPair> failed) {
    if (remote.stream().noneMatch(far -> far.kind() == rail.kind())) {
      return "the peer has no " + rail.kind() + " rail";
    }
    if (remote.stream().allMatch(far -> RailPairing.ways(rail, far).isEmpty())) {
      return rail.isRouted()
          ? "the peer has no rail at the job's address"
          : "the peer's "
              + rail.kind()
              + " rails have another address family, or only one end is loopback";
    }
    List<RailPair> own =
        wiring.candidates().stream()
            .filter(pair -> pair.local().name().equals(rail.name()))
            .collect(toList());
    if (own.isEmpty()) {
      return "the pairs setting leaves it no " + rail.kind() + " rail of the peer";
    }
    if (own.stream().allMatch(RailPairing::isGuess)) {
      return PathSelection.NO_RAIL_ON_SUBNET;
    }
    return own.stream()
        .filter(failed::contains)
        .findFirst()
        .map(pair -> "its path to " + pair.remote() + " failed")
        .orElse("the peer's " + rail.kind() + " rails are paired with other ports");
  }

  private static Stream<Rail> ends(RailPair pair) {
    return Stream.of(pair.local(), pair.remote());
  }
}
