package io.multirail.spark.report;

import io.multirail.rail.RailState;
import io.multirail.status.EngineStatus;
import io.multirail.status.RailStatus;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One rail of one executor, as the driver hears of it. Immutable. */
public final class RailReport implements Serializable {
  private static final long serialVersionUID = 956249203620862062L;

  private static final int MAX_IDLE = 16;

  private final String name;
  private final String kind;
  private final RailState state;
  private final String reason;
  private final double expectedShare;
  private final Traffic traffic;

  private final int statedMbps;
  private final double measuredMbps;
  private final boolean faulty;
  private final boolean heldBack;

  public RailReport(
      String name,
      String kind,
      RailState state,
      String reason,
      double expectedShare,
      Traffic traffic) {
    this(name, kind, state, reason, expectedShare, traffic, 0, 0, false, false);
  }

  private RailReport(
      String name,
      String kind,
      RailState state,
      String reason,
      double expectedShare,
      Traffic traffic,
      int statedMbps,
      double measuredMbps,
      boolean faulty,
      boolean heldBack) {
    this.heldBack = heldBack;
    this.statedMbps = statedMbps;
    this.measuredMbps = measuredMbps;
    this.faulty = faulty;
    this.name = name;
    this.kind = kind;
    this.state = state;
    this.reason = reason;
    this.expectedShare = expectedShare;
    this.traffic = traffic;
  }

  /** The open rails, and the first idle ones: a container host may have hundreds of those. */
  public static List<RailReport> of(EngineStatus engine) {
    return Stream.concat(
            engine.rails().stream().filter(RailReport::matters),
            engine.rails().stream().filter(rail -> !matters(rail)).limit(MAX_IDLE))
        .map(RailReport::of)
        .collect(Collectors.toList());
  }

  private static boolean matters(RailStatus rail) {
    return rail.state() != RailState.IDLE
        || rail.isFaulty()
        || rail.isHeldBack()
        || rail.fetchedBytes() + rail.servedBytes() > 0;
  }

  private static RailReport of(RailStatus rail) {
    return new RailReport(
        rail.name(),
        rail.kind().toString(),
        rail.state(),
        rail.reason(),
        rail.expectedShare(),
        new Traffic(rail.fetchedBytes(), rail.servedBytes(), rail.failovers()),
        rail.bandwidthMbps(),
        rail.measuredMbps(),
        rail.isFaulty(),
        rail.isHeldBack());
  }

  public String name() {
    return name;
  }

  public String kind() {
    return kind;
  }

  public RailState state() {
    return state;
  }

  /** Why it is in that state. */
  public String reason() {
    return reason;
  }

  /** Of this executor's fetched bytes, from 0 to 1. */
  public double expectedShare() {
    return expectedShare;
  }

  public Traffic traffic() {
    return traffic;
  }

  /** What the NIC or a setting says; 0 if unknown. */
  public int statedMbps() {
    return statedMbps;
  }

  /** Its payload rate while it had work; 0 if unknown. */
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
}
