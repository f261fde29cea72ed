package io.multirail.select;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.rail.RailState;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What becomes of one port, and why. Immutable. */
public final class Verdict {
  /** Its kind, speed, NUMA node and settings, which an idle port has too. */
  public final CandidatePort port;

  public final RailState state;
  public final Cause reason;

  /** From 0 to 1, with a peer that is equipped like this host. */
  public final double expectedShare;

  private final @Nullable Rail rail;

  Verdict(
      CandidatePort port,
      RailState state,
      Cause reason,
      @Nullable Rail rail,
      double expectedShare) {
    this.port = port;
    this.state = state;
    this.reason = reason;
    this.rail = rail;
    this.expectedShare = expectedShare;
  }

  static Verdict idle(CandidatePort port, Cause reason) {
    return new Verdict(port, RailState.IDLE, reason, null, 0);
  }

  public String name() {
    return port.name;
  }

  /** Absent if idle. */
  public Optional<Rail> rail() {
    return Optional.ofNullable(rail);
  }

  /** Whether the port is wanted and cabled, but something on this host needs mending. */
  public boolean isFault() {
    return reason.code == Code.UNUSABLE;
  }

  /** Whether the port is wanted, and has an address or is an RDMA port, but has no link. */
  public boolean isDown() {
    return reason.code == Code.LINK_DOWN;
  }

  /** Whether it is faulty, or is down though someone has given it an address. */
  public boolean losesCapacity() {
    return isFault() || (isDown() && port.address().isPresent());
  }

  @Override
  public String toString() {
    String kind = port.kind().map(known -> " (" + known + ")").orElse("");
    return name() + kind + " " + state + ": " + reason;
  }
}
