package io.multirail.fetch.path;

import io.multirail.config.EngineOptions;

/**
 * Whether a peer's work has a path, and for how long it has had none. Patience is counted in ticks,
 * so that a pause of our own process uses up none. Under the peer's lock.
 */
public final class PeerAvailability {
  public enum State {
    /** A path of the top tier carries its work, or it has none. */
    REACHED,
    WAITING,
    /** The top tier has had its wait, and a lower one carries the work. */
    ON_STANDBY,
    /** Its fetches fall back at once, until a path passes. */
    GIVEN_UP,
    STOPPED;

    boolean mayBecome(State next) {
      return this == next || (this != STOPPED && (next != GIVEN_UP || this == WAITING));
    }
  }

  /** In stall timeouts. */
  private static final int WAIT_FOR_TOP_TIER = 2;

  private final long stallNanos;
  private State state = State.REACHED;
  private long waitingSinceNanos;
  private int ticksInVain;

  PeerAvailability(long stallNanos) {
    this.stallNanos = stallNanos;
  }

  public boolean is(State asked) {
    return state == asked;
  }

  public boolean allowsStandbys(long nowNanos) {
    return state == State.WAITING
        ? nowNanos - waitingSinceNanos > WAIT_FOR_TOP_TIER * stallNanos
        : state != State.REACHED;
  }

  /** There is work and no path. */
  public void onNoPath(long nowNanos) {
    if (state == State.REACHED || state == State.ON_STANDBY) {
      moveTo(State.WAITING);
      waitingSinceNanos = nowNanos;
      ticksInVain = 0;
    }
  }

  /** A tick has passed in which nothing but the paths kept the work waiting. */
  public void onTickInVain() {
    ticksInVain += state == State.WAITING ? 1 : 0;
  }

  public boolean hasWaited(int stallTimeouts) {
    return state == State.GIVEN_UP
        || ticksInVain / EngineOptions.TICKS_PER_STALL_TIMEOUT >= stallTimeouts;
  }

  void onPathPassed(boolean active) {
    if (state != State.STOPPED && (active || state == State.GIVEN_UP)) {
      moveTo(State.REACHED);
    }
  }

  /** Later work may try them. Work that waits already gets no more time. */
  public void onNewPaths() {
    if (state == State.GIVEN_UP) {
      moveTo(State.REACHED);
    }
  }

  public void onNoWork() {
    if (state == State.WAITING || state == State.ON_STANDBY) {
      moveTo(State.REACHED);
    }
  }

  public void moveTo(State next) {
    if (!state.mayBecome(next)) {
      throw new IllegalStateException("A peer that is " + state + " cannot be " + next);
    }
    state = next;
  }
}
