package io.multirail.cli.peers;

import static java.util.stream.Collectors.toList;

import io.multirail.locate.ServerFacts;
import io.multirail.rail.Cause;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.status.PathStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What was learnt of one peer. */
public final class SurveyedPeer {
  /** As the user typed it. */
  public final String name;

  /** Null if it did not answer. */
  public final @Nullable ServerFacts facts;

  /** Why it did not answer, or why its paths could not be tried or measured. */
  public @Nullable Cause obstacle;

  public List<PathStatus> paths = List.of();

  /** Each path alone, in Mbit/s. */
  public final Map<RailPair, Long> mbps = new LinkedHashMap<>();

  /** The used paths at once, where that was measured. */
  public OptionalLong togetherMbps = OptionalLong.empty();

  SurveyedPeer(String name, @Nullable ServerFacts facts) {
    this.name = name;
    this.facts = facts;
  }

  /** The measured paths, but for those to this very host, which cross no wire. */
  public Map<RailPair, Long> overWires() {
    Map<RailPair, Long> wired = new LinkedHashMap<>(mbps);
    wired
        .keySet()
        .removeIf(
            pair ->
                pair.local.address().equals(pair.remote.address())
                    && !pair.local.address().isLoopbackAddress());
    return wired;
  }

  public List<PathStatus> used() {
    return paths.stream().filter(path -> path.state == RailState.USED).collect(toList());
  }

  long totalMbps() {
    return togetherMbps.orElse(
        used().stream().mapToLong(path -> mbps.getOrDefault(path.pair, 0L)).sum());
  }
}
