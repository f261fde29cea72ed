package io.multirail.status;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One local port at one moment, as it is sent, summed, logged and drawn. Bytes are block payload,
 * counted since the engine started. Whoever asked for it owns it. Spark's JSON and event log show
 * the public fields, so each keeps its name.
 */
public class RailSnapshot implements Serializable {
  public String name = "";
  public String kind = "";
  public RailState state = RailState.IDLE;
  public Cause reason = Cause.recorded("");

  /** The settings want this port, and the host cannot give it or it has no link. */
  public boolean faulty;

  /** It is faulty, or it fails towards some or all peers. */
  public boolean inTrouble;

  /** What the NIC or a setting says, and its {@code maxRate} or 0. */
  public int statedMbps;

  public int maxRateMbps;

  /** From 0 to 1, by the stated speeds. */
  public double expectedShare;

  /** Its payload rate while it had work, or 0 if it has had too little. */
  public double measuredMbps;

  /** What it fetched in the last seconds. */
  public double nowMbps;

  /** The paths on it that are known to work. */
  public int workingPaths;

  public long fetchedBytes;
  public long servedBytes;

  /** Summed over its paths: the time in which nothing came, since a peer was reading its disk. */
  public long diskWaitMillis;

  /** The rest of the time in which they were owed a reply. */
  public long wireWaitMillis;

  /** How often a path on it failed after it had worked. */
  public long failovers;

  /** The latest of those: why, from when, and until when or 0. */
  public @Nullable Cause failover;

  public long failoverStartMillis;
  public long failoverEndMillis;

  private boolean jobsOnlyWay;

  public RailSnapshot() {}

  public RailSnapshot(String name, String kind, RailState state, Cause reason) {
    this.name = name;
    this.kind = kind;
    this.state = state;
    this.reason = reason;
  }

  /** False if it was never meant to carry anything, like hundreds on a container host. */
  public boolean matters() {
    return state != RailState.IDLE
        || faulty
        || reason.code == Code.HELD_BACK
        || fetchedBytes + servedBytes > 0;
  }

  /** Whether the job's own RPC has no other cable than this port's. It is not logged. */
  public boolean carriesJobAlone() {
    return jobsOnlyWay;
  }

  public void carriesJobAlone(boolean value) {
    jobsOnlyWay = value;
  }

  /** Adds what a rail has counted between two snapshots. */
  public void addCounters(RailSnapshot later, RailSnapshot earlier) {
    fetchedBytes += Math.max(0, later.fetchedBytes - earlier.fetchedBytes);
    servedBytes += Math.max(0, later.servedBytes - earlier.servedBytes);
    diskWaitMillis += Math.max(0, later.diskWaitMillis - earlier.diskWaitMillis);
    wireWaitMillis += Math.max(0, later.wireWaitMillis - earlier.wireWaitMillis);
    failovers += Math.max(0, later.failovers - earlier.failovers);
  }

  @Override
  public String toString() {
    return String.format(
        "%s (%s) %s: fetched %d, served %d, %d failovers; %s",
        name, kind, state, fetchedBytes, servedBytes, failovers, reason);
  }
}
