package io.multirail.cli.bench;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.multirail.cli.output.Output;
import io.multirail.cli.peers.PeerFault;
import io.multirail.cli.peers.PeerPathRow;
import io.multirail.cli.peers.SurveyedPeer;
import io.multirail.rail.RailState;
import io.multirail.status.PathStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What {@code bench} measured of several peers. The fields are the JSON members. */
final class ClusterReport {
  final boolean healthy;
  final List<PeerPathRow> paths;

  /** By peer, why it or some of its paths were not measured. */
  final Map<String, String> failures = new LinkedHashMap<>();

  final List<PeerFault> oddities;

  ClusterReport(List<SurveyedPeer> peers, List<PeerFault> oddities) {
    this.oddities = oddities;
    paths = PeerPathRow.of(peers);
    for (SurveyedPeer peer : peers) {
      if (peer.obstacle != null) {
        failures.put(peer.name, peer.obstacle.toString());
      } else if (peer.used().isEmpty() || !lostPaths(peer).isEmpty()) {
        failures.put(
            peer.name,
            peer.paths.isEmpty() ? "there is no path to it" : lostPaths(peer).toString());
      }
    }
    healthy = failures.isEmpty() && oddities.isEmpty();
  }

  /** Those that fail, unless their local rail works with another of the peer's. */
  static List<PathStatus> lostPaths(SurveyedPeer peer) {
    Set<String> working =
        peer.paths.stream().filter(PathStatus::works).map(PathStatus::localRail).collect(toSet());
    return peer.paths.stream()
        .filter(path -> path.state == RailState.FAILED && !working.contains(path.localRail()))
        .collect(toList());
  }

  void print(Output out) {
    out.table("PEER|PATH|KIND|STATE|MBIT/S", paths, PeerPathRow::cells);
    out.line("");
    failures.forEach((peer, why) -> out.line("Not measured: " + peer + ": " + why));
    oddities.forEach(odd -> out.line(odd.toString()));
    if (healthy) {
      out.line("No peer stands out.");
    }
  }
}
