package io.multirail.cli.doctor;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.peers.SurveyedPeer;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.select.PathSelection;
import io.multirail.status.PathStatus;
import io.multirail.wire.Advertisement;
import java.util.ArrayList;
import java.util.List;

/** Judges the probes of every path to a peer. */
final class PeerChecks {
  private PeerChecks() {}

  /** Among many peers each finding names its own, and a sound peer gets one line. */
  static List<Finding> run(HostRails host, SurveyedPeer peer, boolean oneOfMany) {
    if (peer.facts == null) {
      String fix =
          "run `multirail serve` there, and name an address that it prints; for a shuffle service, give its port";
      return List.of(Finding.problem("peer", peer.name, peer.obstacle, fix));
    }
    List<Finding> findings = new ArrayList<>();
    if (!peer.obstacle.isEmpty()) {
      findings.add(
          Finding.warning(
              "peer",
              peer.name,
              peer.obstacle,
              "run `multirail serve` there, or give a standalone service's secret in --secret-file"));
    }
    if (!peer.obstacle.isEmpty() && peer.paths.isEmpty()) {
      return findings;
    }
    List<Finding> ofPaths = ofPaths(host, peer.facts.rails(), peer.paths);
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
      RailPair pair = path.pair();
      String subject = pair + " (" + pair.local().kind() + ")";
      boolean firstChoice = expected.active().contains(pair) || expected.standby().contains(pair);
      if (SurveyedPeer.works(path)) {
        findings.add(Finding.ok("path", subject, "works, " + path.state()));
      } else if (firstChoice && path.state() == RailState.IDLE) {
        findings.add(Finding.ok("path", path.localRail(), "no path: " + path.reason()));
      } else if (firstChoice) {
        findings.add(failed(path, subject, paths));
      }
      if (pair.sameSubnet() && pair.local().mtu() != pair.remote().mtu()) {
        String detail = "MTU " + pair.local().mtu() + " here, " + pair.remote().mtu() + " there";
        findings.add(Finding.warning("mtu", subject, detail, "give both ends the same MTU"));
      }
    }
    expected
        .leftOut()
        .forEach(
            (rail, why) ->
                findings.add(
                    expected.heldBack().containsKey(rail)
                        ? Finding.heldBack(rail.name(), expected.heldBack().get(rail))
                        : why.equals(PathSelection.NO_RAIL_ON_SUBNET)
                            ? Finding.ok("path", rail.name(), "no path: " + why)
                            : Finding.warning(
                                "path",
                                rail.name(),
                                "no path: " + why,
                                "run `multirail rails` on " + peer.name() + " to see its side")));
    if (paths.stream().noneMatch(SurveyedPeer::works)) {
      findings.add(
          Finding.problem(
              "peer",
              peer.name(),
              "no path works, so every fetch falls back to the stock transfer",
              "mend a path or add a route, and give `multirail serve` the same settings as this command"));
    }
    return findings;
  }

  private static Finding failed(PathStatus path, String subject, List<PathStatus> all) {
    RailPair pair = path.pair();
    for (PathStatus other : all) {
      if (SurveyedPeer.works(other) && other.localRail().equals(path.localRail())) {
        return Finding.warning(
            "path",
            subject,
            "fails (" + path.reason() + "), but " + other.pair() + " works",
            "if that is the cabling, set pairs=" + other.localRail() + "=" + other.remoteRail());
      }
    }
    String causes =
        pair.sameSubnet()
            ? "check the cable, the firewall (see portRange) and that every switch takes MTU "
                + pair.local().mtu()
            : "add a route from " + pair.local().subnet() + " to " + pair.remote().subnet();
    return Finding.problem(
        "path",
        subject,
        "fails: " + path.reason(),
        causes + "\nif it is not meant to work, set exclude=" + path.localRail());
  }
}
