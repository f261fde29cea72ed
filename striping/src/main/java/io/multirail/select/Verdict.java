package io.multirail.select;

import io.multirail.rail.Rail;
import io.multirail.rail.RailState;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What becomes of one port, and why. Immutable. */
public final class Verdict {
  private enum Trouble {
    NONE,
    DOWN,
    FAULT
  }

  private final CandidatePort port;
  private final RailState state;
  private final Reason reason;
  private final @Nullable Rail rail;
  private final double expectedShare;
  private final Trouble trouble;

  private Verdict(
      CandidatePort port,
      RailState state,
      Reason reason,
      @Nullable Rail rail,
      double expectedShare,
      Trouble trouble) {
    this.port = port;
    this.state = state;
    this.reason = reason;
    this.rail = rail;
    this.expectedShare = expectedShare;
    this.trouble = trouble;
  }

  static Verdict used(CandidatePort port, Rail rail, Reason reason, double expectedShare) {
    return new Verdict(port, RailState.USED, reason, rail, expectedShare, Trouble.NONE);
  }

  static Verdict standby(CandidatePort port, Rail rail, Reason reason) {
    return new Verdict(port, RailState.STANDBY, reason, rail, 0, Trouble.NONE);
  }

  static Verdict idle(CandidatePort port, Reason reason) {
    return new Verdict(port, RailState.IDLE, reason, null, 0, Trouble.NONE);
  }

  static Verdict down(CandidatePort port, String reason) {
    return new Verdict(port, RailState.IDLE, new Reason(reason), null, 0, Trouble.DOWN);
  }

  /** The reason reads "cause; fix". */
  static Verdict faulty(CandidatePort port, String reason) {
    return new Verdict(port, RailState.IDLE, new Reason(reason), null, 0, Trouble.FAULT);
  }

  public String name() {
    return port.name();
  }

  /** The port's kind, speed, NUMA node and settings, which an idle port has too. */
  public CandidatePort port() {
    return port;
  }

  public RailState state() {
    return state;
  }

  public Reason reason() {
    return reason;
  }

  /** Absent if idle. */
  public Optional<Rail> rail() {
    return Optional.ofNullable(rail);
  }

  /** From 0 to 1, with a peer that is equipped like this host. */
  public double expectedShare() {
    return expectedShare;
  }

  /** Whether the port is wanted and cabled, but something on this host needs mending. */
  public boolean isFault() {
    return trouble == Trouble.FAULT;
  }

  /** Whether the port is wanted, and has an address or is an RDMA port, but has no link. */
  public boolean isDown() {
    return trouble == Trouble.DOWN;
  }

  /** Whether it is faulty, or is down though someone has given it an address. */
  public boolean losesCapacity() {
    return isFault() || (isDown() && port.address().isPresent());
  }

  /** The same, in one line. */
  @Override
  public String toString() {
    String kind = port.kind().map(known -> " (" + known + ")").orElse("");
    return name() + kind + " " + state + ": " + reason;
  }
}
