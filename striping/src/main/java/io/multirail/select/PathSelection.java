package io.multirail.select;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The paths to one peer. Only its {@link PathSelector} changes it. */
public final class PathSelection {
  /** Only a route could have led from the rail to the peer. */
  public static final Cause NO_RAIL_ON_SUBNET =
      new Cause(Code.NO_RAIL_ON_SUBNET, "the peer has no rail on this subnet");

  /** The paths that carry data, all of one tier. Empty only if there is no path at all. */
  public final List<RailPair> active = new ArrayList<>();

  /** The paths to retreat to, best first, and why each is not active. */
  public final Map<RailPair, Cause> standbyReasons = new LinkedHashMap<>();

  /** The local rails that are in no path, and why. */
  public final Map<Rail, Cause> leftOut = new LinkedHashMap<>();

  PathSelection() {}

  public List<RailPair> standby() {
    return List.copyOf(standbyReasons.keySet());
  }

  public boolean includes(RailPair pair) {
    return active.contains(pair) || standbyReasons.containsKey(pair);
  }

  /** The part of the data, from 0 to 1, that a path carries if all run at their bandwidths. */
  public double expectedShare(RailPair pair) {
    return active.contains(pair)
        ? pair.bandwidthMbps() / active.stream().mapToDouble(RailPair::bandwidthMbps).sum()
        : 0;
  }
}
