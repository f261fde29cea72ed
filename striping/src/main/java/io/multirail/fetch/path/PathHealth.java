package io.multirail.fetch.path;

import io.multirail.config.EngineOptions;
import io.multirail.fetch.connection.FetchConnection;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one place that says whether a path is good: what a lost connection means, whether the path
 * has failed and why, and when to dial or probe it again. Delays are multiples of the stall
 * timeout. Not thread-safe.
 */
final class PathHealth {
  /** What to do about a connection that the transport has closed. */
  enum Response {
    CLOSE,
    /** What hit it hits its siblings too, and is to count once. */
    REDIAL_ALL,
    FAIL
  }

  private static final int LOSSES_TO_FAIL = 3;

  /** A server that hangs up on so many handshakes in a row is not merely busy. */
  private static final int DROPPED_HANDSHAKES_TO_FAIL = 5;

  /** About 40 stall timeouts, after which another path had better take the work. */
  private static final int BUSY_DIALS_TO_FAIL = 40;

  private static final int MAX_TICKS_WHILE_BUSY = EngineOptions.TICKS_PER_STALL_TIMEOUT;

  private static final int REDIALS_AT_ONCE = 2;

  /** Short, so that a mended cable is back in use within ten stall timeouts. */
  private static final int MAX_BACKOFF = 4;

  /** For a path that was only ever a guess, and for one that flaps. */
  private static final int MAX_LONG_BACKOFF = 60;

  /** A path that fails again within this time of its readmission is flapping. */
  private static final int FLAP_WINDOW = 30;

  private final long stallNanos;
  private final boolean firstChoice;

  /** It has passed a handshake at some time, perhaps with another process on the same host. */
  boolean proven;

  /** One of its rails is drained or gone. It only finishes what it carries. */
  boolean withdrawn;

  /** While this is set, only probes are dialled. */
  @Nullable Cause failure;

  /** When it stopped working, as far as that can be told. */
  long failedNanos;

  /** A limit at either end has cost it a dial, so the next one waits a little. */
  private @Nullable Cause backOff;

  private long backOffEndNanos;
  private boolean readmitted;
  private int losses;
  private int droppedHandshakes;
  private int busyDials;
  private int failedProbes;
  private int flaps;
  private long changedNanos;

  /** Starts out as working. A first choice would be chosen if no path had failed. */
  PathHealth(long stallNanos, boolean firstChoice, boolean proven) {
    this.stallNanos = stallNanos;
    this.firstChoice = firstChoice;
    this.proven = proven;
  }

  boolean hasFailed() {
    return failure != null && !withdrawn;
  }

  boolean failedAs(Predicate<Cause> kind) {
    return failure != null && kind.test(failure);
  }

  /** An operator would expect it to work. */
  boolean isExpected() {
    return proven || firstChoice;
  }

  /** The peer's host answered, and its process is gone. Release 0.1.0 refuses without a code. */
  boolean foundNobody() {
    return failedAs(
        why ->
            why.code == Code.NOBODY_LISTENS
                || why.code == Code.OTHER_PROCESS
                || (why.code == Code.REFUSED && proven));
  }

  /** It has failed, yet nothing says that the peer is gone: few probes have met an error. */
  boolean mayAwaitPausedPeer(boolean probing) {
    boolean unconfirmed = probing || failedProbes < LOSSES_TO_FAIL;
    return isExpected()
        && failedAs(why -> why.isSilence() || why.isPeersLimit() || (why.isError() && unconfirmed));
  }

  Optional<Cause> whyDown() {
    return Optional.ofNullable(failure != null ? failure : backOff);
  }

  boolean awaitsBusyPeer() {
    return backOff != null && backOff.isPeersLimit();
  }

  boolean mayDial(long nowNanos) {
    return backOff == null || nowNanos - backOffEndNanos >= 0;
  }

  /** {@code needed} says that no other path answers, which waives the penalty for flapping. */
  boolean isProbeDue(boolean needed, long nowNanos) {
    long delay = doubled(failedProbes, isExpected() ? MAX_BACKOFF : MAX_LONG_BACKOFF);
    if (!needed && failedProbes == 0) {
      delay = doubled(flaps, MAX_LONG_BACKOFF);
    }
    return failure != null && nowNanos - changedNanos >= delay;
  }

  /** Returns whether this readmits a failed path. */
  boolean onProbePassed(long nowNanos) {
    proven = true;
    backOff = null;
    droppedHandshakes = 0;
    busyDials = 0;
    if (failure == null) {
      return false;
    }
    failure = null;
    readmitted = true;
    losses = 0;
    changedNanos = nowNanos;
    return true;
  }

  void onReply() {
    losses = 0;
  }

  /** Returns whether so many connections in a row were lost that redialling is pointless. */
  boolean countLoss() {
    return ++losses >= LOSSES_TO_FAIL;
  }

  /**
   * A connection that had opened is redialled a few times before its path is blamed.
   *
   * @param up another connection of the path is ready
   */
  Response onLost(FetchConnection lost, Cause cause, boolean up, long nowNanos) {
    if (withdrawn) {
      return Response.CLOSE;
    }
    if (cause.code == Code.HOST_LIMIT) {
      return backOff(cause, 1, nowNanos);
    }
    if (cause.isPeersLimit()) {
      busyDials++;
      boolean mayPass =
          cause.code == Code.PEER_BUSY && !hasFailed() && busyDials < BUSY_DIALS_TO_FAIL;
      return up || mayPass
          ? backOff(cause, Math.min(2 * busyDials, MAX_TICKS_WHILE_BUSY), nowNanos)
          : Response.FAIL;
    }
    if (cause.isRefusal()
        || cause.code == Code.BAD_BYTES
        || hasFailed()
        || lost.is(FetchConnection.State.DIALLING)) {
      return Response.FAIL;
    }
    if (lost.is(FetchConnection.State.GREETING)) {
      droppedHandshakes += up ? 0 : 1;
      int ticks = up || droppedHandshakes > REDIALS_AT_ONCE ? 1 : 0;
      return droppedHandshakes < DROPPED_HANDSHAKES_TO_FAIL
          ? backOff(cause, ticks, nowNanos)
          : Response.FAIL;
    }
    if (lost.is(FetchConnection.State.RETIRING) || !lost.isOwedAnswer()) {
      return Response.CLOSE;
    }
    return countLoss() ? Response.FAIL : Response.REDIAL_ALL;
  }

  /** Returns whether the path was in use until now, as opposed to failing another probe. */
  boolean onFailure(Cause cause, long nowNanos) {
    boolean wasInUse = failure == null;
    if (wasInUse) {
      boolean flapped = readmitted && nowNanos - changedNanos < FLAP_WINDOW * stallNanos;
      flaps = flapped ? flaps + 1 : 0;
      failedNanos = nowNanos - (cause.isSilence() ? stallNanos : 0);
    }
    failedProbes = wasInUse ? 0 : failedProbes + 1;
    failure = cause;
    backOff = null;
    changedNanos = nowNanos;
    return wasInUse;
  }

  private Response backOff(Cause cause, int ticks, long nowNanos) {
    backOff = failure == null ? cause : null;
    backOffEndNanos = nowNanos + ticks * stallNanos / EngineOptions.TICKS_PER_STALL_TIMEOUT;
    return Response.CLOSE;
  }

  private long doubled(int times, int maxStallTimeouts) {
    return Math.min(maxStallTimeouts * stallNanos, (stallNanos / 2) << Math.min(times, 8));
  }
}
