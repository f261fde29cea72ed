package io.multirail.cli.doctor;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.peers.SurveyedPeer;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.select.PathSelection;
import io.multirail.status.PathStatus;
import io.multirail.wire.Advertisement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Judges the probes of every path to a peer. */
final class PeerChecks {
  /** One path may be held far below its wire by a core, but not to less than this part. */
  private static final double OF_STATED_SPEED = 0.05;

  private PeerChecks() {}

  /** Where all rails are equally slow, no comparison shows it. */
  static Optional<Finding> farBelowStated(List<SurveyedPeer> peers) {
    ToDoubleFunction<Map.Entry<RailPair, Long>> part =
        path -> (double) path.getValue() / path.getKey().bandwidthMbps();
    String slow = "they carry far less than they state: at best ";
    String fix = "look for a rate limit or a slow link on the way, or state their bandwidth";
    return peers.stream()
        .flatMap(peer -> peer.overWires().entrySet().stream())
        .filter(path -> path.getKey().local.bandwidthSource != BandwidthSource.ASSUMED)
        .max(Comparator.comparingDouble(part))
        .filter(best -> part.applyAsDouble(best) < OF_STATED_SPEED)
        .map(best -> slow + best.getValue() + " of " + best.getKey().bandwidthMbps() + " Mbit/s")
        .map(detail -> Finding.warning("stated-speed", "all rails", detail, fix));
  }

  /** Among many peers each finding names its own, and a sound peer gets one line. */
  static List<Finding> run(HostRails host, SurveyedPeer peer, boolean oneOfMany) {
    if (peer.facts == null) {
      String fix =
          "run `multirail serve` there, and name an address that it prints; for a shuffle service, give its port";
      return List.of(Finding.problem("peer", peer.name, String.valueOf(peer.obstacle), fix));
    }
    List<Finding> findings = new ArrayList<>();
    Cause obstacle = peer.obstacle;
    if (obstacle != null) {
      findings.add(
          obstacle.isRefusal()
              ? Finding.warning("peer", peer.name, obstacle.detail, obstacle.fix)
              : Finding.problem("peer", peer.name, obstacle.detail, obstacle.fix));
      if (peer.paths.isEmpty()) {
        return findings;
      }
    }
    List<Finding> ofPaths = ofPaths(host, peer.facts.rails, peer.paths);
    if (!oneOfMany) {
      findings.addAll(ofPaths);
      return findings;
    }
    ofPaths.stream()
        .filter(each -> each.level != Finding.Level.OK)
        .forEach(each -> findings.add(each.about(peer.name)));
    return findings.isEmpty()
        ? List.of(Finding.ok("peer", peer.name, "rails that reach it: " + peer.used().size()))
        : findings;
  }

  private static List<Finding> ofPaths(HostRails host, Advertisement peer, List<PathStatus> paths) {
    PathSelection expected = host.pathsTo(peer);
    List<Finding> findings = new ArrayList<>();
    for (PathStatus path : paths) {
      RailPair pair = path.pair;
      String subject = pair + " (" + pair.local.kind + ")";
      boolean firstChoice = expected.includes(pair);
      if (path.works()) {
        findings.add(Finding.ok("path", subject, "works, " + path.state));
      } else if (firstChoice && path.state == RailState.IDLE) {
        findings.add(Finding.ok("path", path.localRail(), "no path: " + path.reason));
      } else if (firstChoice) {
        findings.add(failed(path, subject, paths));
      }
      if (pair.sameSubnet() && pair.local.mtu != pair.remote.mtu) {
        String detail = "MTU " + pair.local.mtu + " here, " + pair.remote.mtu + " there";
        findings.add(Finding.warning("mtu", subject, detail, "give both ends the same MTU"));
      }
    }
    expected.leftOut.forEach((rail, why) -> findings.add(leftOut(rail.name, why, peer)));
    if (paths.stream().noneMatch(PathStatus::works)) {
      findings.add(
          Finding.problem(
              "peer",
              peer.name,
              "no path works, so every fetch falls back to the stock transfer",
              "mend a path or add a route, and give `multirail serve` the same settings as this command"));
    }
    return findings;
  }

  private static Finding leftOut(String rail, Cause why, Advertisement peer) {
    if (why.code == Code.HELD_BACK) {
      return Finding.heldBack(rail, why);
    }
    String fix = "run `multirail rails` on " + peer + " to see its side";
    return why.code == Code.NO_RAIL_ON_SUBNET
        ? Finding.ok("path", rail, "no path: " + why)
        : Finding.warning("path", rail, "no path: " + why, fix);
  }

  private static Finding failed(PathStatus path, String subject, List<PathStatus> all) {
    RailPair pair = path.pair;
    for (PathStatus other : all) {
      if (other.works() && other.localRail().equals(path.localRail())) {
        return Finding.warning(
            "path",
            subject,
            "fails (" + path.reason + "), but " + other.pair + " works",
            "if that is the cabling, set pairs=" + other.localRail() + "=" + other.remoteRail());
      }
    }
    String causes =
        pair.sameSubnet()
            ? "check the cable, the firewall (see portRange) and that every switch takes MTU "
                + pair.local.mtu
            : "add a route from " + pair.local.subnet + " to " + pair.remote.subnet;
    return Finding.problem(
        "path",
        subject,
        "fails: " + path.reason,
        causes + "\nif it is not meant to work, set exclude=" + path.localRail());
  }
}
