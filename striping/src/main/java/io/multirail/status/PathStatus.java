package io.multirail.status;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;

/** One path to one peer, at one moment. */
public final class PathStatus {
  public final RailPair pair;
  public final RailState state;

  /** Without words while the path works. */
  public final Cause reason;

  public PathStatus(RailPair pair, RailState state, Cause reason) {
    this.pair = pair;
    this.state = state;
    this.reason = reason;
  }

  public static PathStatus working(RailPair pair, boolean active) {
    return new PathStatus(
        pair, active ? RailState.USED : RailState.STANDBY, new Cause(Code.CHOSEN, ""));
  }

  public boolean works() {
    return state == RailState.USED || state == RailState.STANDBY;
  }

  public String localRail() {
    return pair.local.name;
  }

  public String remoteRail() {
    return pair.remote.name;
  }

  @Override
  public String toString() {
    return localRail() + " to " + remoteRail() + ": " + state + (works() ? "" : ", " + reason);
  }
}
