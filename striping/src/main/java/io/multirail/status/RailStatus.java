package io.multirail.status;

import io.multirail.rail.RailKind;
import io.multirail.rail.RailState;

/** One local port, at one moment. Bytes are block payload, counted since the engine started. */
public final class RailStatus {
  private final String name;
  private final RailKind kind;
  private final RailState state;
  private final String reason;
  private final int bandwidthMbps;
  private final double expectedShare;
  private final long fetchedBytes;
  private final long servedBytes;
  private final long failovers;
  private final double measuredMbps;
  private final boolean faulty;
  private final boolean heldBack;

  public RailStatus(
      String name,
      RailKind kind,
      RailState state,
      String reason,
      int bandwidthMbps,
      double expectedShare,
      long fetchedBytes,
      long servedBytes,
      long failovers) {
    this(
        name,
        kind,
        state,
        reason,
        bandwidthMbps,
        expectedShare,
        fetchedBytes,
        servedBytes,
        failovers,
        0,
        false,
        false);
  }

  public RailStatus(
      String name,
      RailKind kind,
      RailState state,
      String reason,
      int bandwidthMbps,
      double expectedShare,
      long fetchedBytes,
      long servedBytes,
      long failovers,
      double measuredMbps,
      boolean faulty,
      boolean heldBack) {
    this.heldBack = heldBack;
    this.measuredMbps = measuredMbps;
    this.faulty = faulty;
    this.name = name;
    this.kind = kind;
    this.state = state;
    this.reason = reason;
    this.bandwidthMbps = bandwidthMbps;
    this.expectedShare = expectedShare;
    this.fetchedBytes = fetchedBytes;
    this.servedBytes = servedBytes;
    this.failovers = failovers;
  }

  public String name() {
    return name;
  }

  public RailKind kind() {
    return kind;
  }

  public RailState state() {
    return state;
  }

  /** Why it is in that state. */
  public String reason() {
    return reason;
  }

  public int bandwidthMbps() {
    return bandwidthMbps;
  }

  /** Its payload rate while it had work, or 0 if it has had too little. */
  public double measuredMbps() {
    return measuredMbps;
  }

  /** Whether the settings want this port, and the host cannot give it or it has no link. */
  public boolean isFaulty() {
    return faulty;
  }

  /** Whether it is kept from some or all peers, since the job's own traffic is better protected. */
  public boolean isHeldBack() {
    return heldBack;
  }

  /** From 0 to 1, by the bandwidths. */
  public double expectedShare() {
    return expectedShare;
  }

  public long fetchedBytes() {
    return fetchedBytes;
  }

  public long servedBytes() {
    return servedBytes;
  }

  /** How often a path on this rail failed after it had worked. */
  public long failovers() {
    return failovers;
  }

  @Override
  public String toString() {
    return String.format(
        "%s (%s) %s: fetched %d, served %d, %d failovers; %s",
        name, kind, state, fetchedBytes, servedBytes, failovers, reason);
  }
}
