package io.multirail.fetch.transfer;

/**
 * A batch's open, or one range of it. It may be asked for twice, and the first reply wins. Under
 * the peer's lock.
 */
final class Piece {
  static final long OPEN = -1;

  enum State {
    /** In its batch's queue, perhaps with an overdue request still out. */
    WANTED,
    ASKED,
    /** A reply is being written, so any other is dropped. */
    LANDING,
    LANDED;

    boolean mayBecome(State next) {
      return this != LANDED && next != this && (next != LANDED || this == LANDING);
    }
  }

  /** Where the range starts, or {@link #OPEN}. */
  final long offset;

  final int bytes;
  private State state = State.WANTED;

  /** Its requests to which no reply has begun. */
  private int unanswered;

  Piece(long offset, int bytes) {
    this.offset = offset;
    this.bytes = bytes;
  }

  boolean isOpen() {
    return offset == OPEN;
  }

  boolean is(State asked) {
    return state == asked;
  }

  int unanswered() {
    return unanswered;
  }

  void onAsked() {
    moveTo(State.ASKED);
    unanswered++;
  }

  void onNoLongerAwaited() {
    unanswered--;
  }

  void moveTo(State next) {
    if (!state.mayBecome(next)) {
      throw new IllegalStateException("A slice that is " + state + " cannot be " + next);
    }
    state = next;
  }
}
