package io.multirail.cli.peers;

import static java.util.stream.Collectors.toList;

import io.multirail.cli.output.PathRow;
import io.multirail.status.PathStatus;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A path to one of several peers. The fields are its JSON members. */
public final class PeerPathRow extends PathRow {
  public final String peer;

  /** Null if it was not measured. */
  public final @Nullable Long mbps;

  private PeerPathRow(SurveyedPeer to, PathStatus path) {
    super(path.pair, path.state, path.reason);
    peer = to.name;
    mbps = to.mbps.get(path.pair);
  }

  public static List<PeerPathRow> of(List<SurveyedPeer> peers) {
    return peers.stream()
        .flatMap(to -> to.paths.stream().map(path -> new PeerPathRow(to, path)))
        .collect(toList());
  }

  public List<?> cells() {
    return List.of(peer, local + " -> " + remote, kind, state, Objects.toString(mbps, "-"));
  }
}
