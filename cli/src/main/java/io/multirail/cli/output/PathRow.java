package io.multirail.cli.output;

import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;

/** What every report says of a path. The fields are its JSON members. */
public class PathRow {
  public final String local;
  public final String remote;
  public final String kind;
  public final String state;
  public final String reason;

  public PathRow(RailPair pair, RailState state, Object reason) {
    this.local = pair.local.name;
    this.remote = pair.remote.name;
    this.kind = pair.local.kind.toString();
    this.state = state.toString();
    this.reason = reason.toString();
  }
}
