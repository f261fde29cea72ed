package io.multirail.select;

import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The paths to one peer. Immutable. */
public final class PathSelection {
  /** Why a rail is left out, if only a route could have led from it to the peer. */
  public static final String NO_RAIL_ON_SUBNET = "the peer has no rail on this subnet";

  private final List<RailPair> active;
  private final Map<RailPair, Reason> standby;
  private final Map<Rail, String> leftOut;
  private final Map<Rail, Reason> heldBack;

  PathSelection(
      List<RailPair> active,
      Map<RailPair, Reason> standby,
      Map<Rail, String> leftOut,
      Map<Rail, Reason> heldBack) {
    this.heldBack = Collections.unmodifiableMap(heldBack);
    this.active = List.copyOf(active);
    this.standby = Collections.unmodifiableMap(standby);
    this.leftOut = Collections.unmodifiableMap(leftOut);
  }

  /** The paths that carry data, all of one tier. Empty only if there is no path at all. */
  public List<RailPair> active() {
    return active;
  }

  /** The paths to retreat to, best first. */
  public List<RailPair> standby() {
    return List.copyOf(standby.keySet());
  }

  /** Why each of {@link #standby} is not active. */
  public Map<RailPair, Reason> standbyReasons() {
    return standby;
  }

  /** The local rails that are in no path, and why. */
  public Map<Rail, String> leftOut() {
    return leftOut;
  }

  /** Those of {@link #leftOut} that {@link Protection} keeps from this peer. */
  public Map<Rail, Reason> heldBack() {
    return heldBack;
  }

  /** The part of the data, from 0 to 1, that a path carries if all run at their bandwidths. */
  public double expectedShare(RailPair pair) {
    return active.contains(pair)
        ? pair.bandwidthMbps() / active.stream().mapToDouble(RailPair::bandwidthMbps).sum()
        : 0;
  }
}
