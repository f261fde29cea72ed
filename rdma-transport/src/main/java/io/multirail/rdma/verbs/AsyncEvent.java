package io.multirail.rdma.verbs;

import java.util.Arrays;
import java.util.Optional;

/** What a card reports outside any request: a port that went down, or a queue that broke. */
public final class AsyncEvent {
  /** What an event ends. */
  public enum Scope {
    CONNECTION,
    LINK,
    QUEUE,
    DEVICE
  }

  /** The values of {@code ibv_event_type} that end something. */
  public enum Type {
    CQ_ERR(
        0, Scope.QUEUE, "a completion queue overran or broke; report this with the kernel's log"),
    QP_FATAL(1, Scope.CONNECTION, "the card gave up the queue pair; see the kernel's log"),
    QP_REQ_ERR(2, Scope.CONNECTION, "the peer's card sent an invalid request"),
    QP_ACCESS_ERR(3, Scope.CONNECTION, "the peer's card asked for access that is not allowed"),
    DEVICE_FATAL(8, Scope.DEVICE, "the card has failed or is being reset; see the kernel's log"),
    PORT_ERR(10, Scope.LINK, "the port's link is down; check its cable and switch port");

    private final int code;
    private final Scope scope;
    private final String meaning;

    Type(int code, Scope scope, String meaning) {
      this.code = code;
      this.scope = scope;
      this.meaning = meaning;
    }

    public static Optional<Type> of(int code) {
      return Arrays.stream(values()).filter(type -> type.code == code).findAny();
    }
  }

  private final Type type;

  /** By its scope, a connection's id, a port's number or a queue's handle. */
  public final long subject;

  public AsyncEvent(Type type, long subject) {
    this.type = type;
    this.subject = subject;
  }

  public Scope scope() {
    return type.scope;
  }

  @Override
  public String toString() {
    return "IBV_EVENT_" + type + ": " + type.meaning;
  }
}
