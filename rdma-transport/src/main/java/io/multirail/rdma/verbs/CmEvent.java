package io.multirail.rdma.verbs;

import io.multirail.rail.Cause.Code;
import java.util.Set;

/** An event of the RDMA connection manager. */
public final class CmEvent {
  /** In the order of {@code rdma_cm_event_type}. */
  public enum Type {
    ADDR_RESOLVED,
    ADDR_ERROR,
    ROUTE_RESOLVED,
    ROUTE_ERROR,
    CONNECT_REQUEST,
    CONNECT_RESPONSE,
    CONNECT_ERROR,
    UNREACHABLE,
    REJECTED,
    ESTABLISHED,
    DISCONNECTED,
    DEVICE_REMOVAL,
    MULTICAST_JOIN,
    MULTICAST_ERROR,
    ADDR_CHANGE,
    TIMEWAIT_EXIT;

    public static Type of(int code) {
      return values()[code];
    }
  }

  /** The reason of a reject that a process made, on InfiniBand and RoCE, and on iWARP. */
  private static final Set<Integer> BY_LISTENER = Set.of(28, -104);

  public final Type type;

  /** The other end can put a dial off, or be put off: it is no older release, and not on DiSNI. */
  public final boolean isPatient;

  private final int status;
  public final long id;
  public final long listenerId;

  /**
   * @param status 0 if the binding does not tell
   * @param listenerId for a connect request, whose {@code id} is new
   */
  public CmEvent(Type type, int status, long id, long listenerId, boolean isPatient) {
    this.isPatient = isPatient;
    this.type = type;
    this.status = status;
    this.id = id;
    this.listenerId = listenerId;
  }

  /** Of a reject. */
  public Code code() {
    if (isPatient) {
      return Code.PEER_BUSY;
    }
    return BY_LISTENER.contains(status) ? Code.PEER_FULL : Code.NOBODY_LISTENS;
  }

  /** The name that operators search for, and what to check. */
  @Override
  public String toString() {
    return "RDMA_CM_EVENT_" + type + (status == 0 ? "" : " (status " + status + ")") + advice();
  }

  private String advice() {
    switch (type) {
      case ADDR_ERROR:
        return ": the address does not resolve through this port; check its cable, VLAN and route";
      case ROUTE_ERROR:
        return ": the fabric has no path; check the subnet manager and the partition";
      case UNREACHABLE:
      case CONNECT_ERROR:
        return ": the peer does not answer; check the cable, switch and firewall";
      case REJECTED:
        if (code() != Code.NOBODY_LISTENS) {
          return ": the peer takes no more connections now; its log names the limit";
        }
        return status == 0
            ? ": nothing listens there, or the peer has run out of pinned memory"
            : ": nothing listens there";
      case DEVICE_REMOVAL:
        return ": the card or its driver has gone";
      case ADDR_CHANGE:
        return ": the address has moved to another card, as when a bond fails over";
      default:
        return "";
    }
  }
}
