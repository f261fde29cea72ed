package io.multirail.fetch.connection;

import io.multirail.fetch.shared.Credit;

/** A request on one connection, from its sending to its end. Under the peer's lock. */
public final class PendingRequest {
  public enum State {
    WAITING,
    /** Its request has been told that it is overdue. */
    OVERDUE,
    ARRIVING,
    ENDED;

    boolean mayBecome(State next) {
      return next.compareTo(this) > 0;
    }
  }

  public final Request request;
  final int id;
  public final long askedNanos;

  /** What its rail had yet to bring, from all peers, when it was asked. */
  final long aheadBytes;

  private final Credit railCredit;
  private State state = State.WAITING;
  private int creditBytes;
  private int arrivingTicks;

  PendingRequest(Request request, int id, long askedNanos, Credit railCredit) {
    this.request = request;
    this.id = id;
    this.askedNanos = askedNanos;
    this.railCredit = railCredit;
    aheadBytes = railCredit.usedBytes();
    creditBytes = request.bytes();
    railCredit.take(creditBytes);
  }

  public boolean is(State asked) {
    return state == asked;
  }

  public void moveTo(State next) {
    if (!state.mayBecome(next)) {
      throw new IllegalStateException("A request that is " + state + " cannot be " + next);
    }
    state = next;
  }

  /** Only ticks in which bytes came count, so a pause at either end does not. */
  void onBytesCame() {
    arrivingTicks += state == State.ARRIVING ? 1 : 0;
  }

  public int arrivingTicks() {
    return arrivingTicks;
  }

  void returnRailCredit() {
    railCredit.take(-creditBytes);
    creditBytes = 0;
  }
}
