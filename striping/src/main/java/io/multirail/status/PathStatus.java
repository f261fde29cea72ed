package io.multirail.status;

import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;

/** One path to one peer, at one moment. */
public final class PathStatus {
  private final RailPair pair;
  private final RailState state;
  private final String reason;

  public PathStatus(RailPair pair, RailState state, String reason) {
    this.pair = pair;
    this.state = state;
    this.reason = reason;
  }

  public String localRail() {
    return pair.local().name();
  }

  public String remoteRail() {
    return pair.remote().name();
  }

  public RailPair pair() {
    return pair;
  }

  public RailState state() {
    return state;
  }

  /** Why it has failed; otherwise empty. */
  public String reason() {
    return reason;
  }

  @Override
  public String toString() {
    return localRail()
        + " to "
        + remoteRail()
        + ": "
        + state
        + (reason.isEmpty() ? "" : ", " + reason);
  }
}
