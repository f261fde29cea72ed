package io.multirail.fetch.path;

import io.multirail.fetch.shared.PathFailure;
import org.jspecify.annotations.Nullable;

/**
 * Whether one path works and, if not, when to probe it again. All delays are multiples of the stall
 * timeout. Not thread-safe.
 */
public final class PathHealth {
  private static final int LOSSES_TO_FAIL = 3;

  /** Short, so that a mended cable is back in use within ten stall timeouts. */
  private static final int MAX_BACKOFF = 4;

  /** For a path that was only ever a guess, and for one that flaps. */
  private static final int MAX_LONG_BACKOFF = 60;

  /** A path that fails again within this time of its readmission is flapping. */
  private static final int FLAP_WINDOW = 30;

  private final long stallNanos;
  private final boolean firstChoice;
  private boolean proven;
  private boolean readmitted;
  private @Nullable PathFailure failure;
  private int losses;
  private int failedProbes;
  private int flaps;
  private long changedNanos;

  /**
   * Starts out as working.
   *
   * @param firstChoice the path would be chosen if none had failed
   * @param proven it has worked for another process on the same host
   */
  public PathHealth(long stallNanos, boolean firstChoice, boolean proven) {
    this.stallNanos = stallNanos;
    this.firstChoice = firstChoice;
    this.proven = proven;
  }

  public @Nullable PathFailure failure() {
    return failure;
  }

  /** It has passed a handshake at some time. */
  public boolean isProven() {
    return proven;
  }

  /** An operator would expect it to work. */
  public boolean isExpected() {
    return proven || firstChoice;
  }

  /**
   * A probe has failed since the failure that took it out of use.
   *
   * @deprecated one failed probe says little; see {@link #keepsFailingProbes}
   */
  @Deprecated
  public boolean hasFailedProbe() {
    return failedProbes > 0;
  }

  /** So many have that it is no run of bad luck, nor the work of a pause of our own. */
  public boolean keepsFailingProbes() {
    return failedProbes >= LOSSES_TO_FAIL;
  }

  /** Returns whether this readmits a failed path. */
  public boolean onProbePassed(long nowNanos) {
    proven = true;
    if (failure == null) {
      return false;
    }
    failure = null;
    readmitted = true;
    losses = 0;
    changedNanos = nowNanos;
    return true;
  }

  public void onReply() {
    losses = 0;
  }

  /** Returns whether so many connections in a row were lost that redialling is pointless. */
  public boolean onConnectionLost() {
    return ++losses >= LOSSES_TO_FAIL;
  }

  /** Returns whether the path was in use until now, as opposed to failing another probe. */
  public boolean onFailure(PathFailure cause, long nowNanos) {
    boolean wasInUse = failure == null;
    if (wasInUse) {
      boolean flapped = readmitted && nowNanos - changedNanos < FLAP_WINDOW * stallNanos;
      flaps = flapped ? flaps + 1 : 0;
    }
    failedProbes = wasInUse ? 0 : failedProbes + 1;
    failure = cause;
    changedNanos = nowNanos;
    return wasInUse;
  }

  /** {@code needed} says that no other path answers, which waives the penalty for flapping. */
  public boolean isProbeDue(boolean needed, long nowNanos) {
    long delay = doubled(failedProbes, isExpected() ? MAX_BACKOFF : MAX_LONG_BACKOFF);
    if (!needed && failedProbes == 0) {
      delay = doubled(flaps, MAX_LONG_BACKOFF);
    }
    return failure != null && nowNanos - changedNanos >= delay;
  }

  private long doubled(int times, int maxStallTimeouts) {
    return Math.min(maxStallTimeouts * stallNanos, (stallNanos / 2) << Math.min(times, 8));
  }
}
