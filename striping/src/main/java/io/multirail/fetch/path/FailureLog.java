package io.multirail.fetch.path;

import io.multirail.config.EngineOptions;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.rail.Cause;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Counts and logs the failures of one peer's paths, once it is clear that they are the rails'
 * fault. The peer may instead have drained that rail, which it will say, or may have ended. Under
 * the peer's lock.
 */
final class FailureLog {
  private static final int MAX_TICKS = 3 * EngineOptions.TICKS_PER_STALL_TIMEOUT;

  /** A changed peer tells of its rails right after the handshake; a dead one drops all paths. */
  private static final int TICKS_FOR_NEWS = 2;

  private final PeerContext peer;
  private final PathSet paths;
  private final Set<Path> undecided = new LinkedHashSet<>();

  /** Those whose failure is put down to the peer's absence, until it answers on another. */
  private final Set<Path> excused = new LinkedHashSet<>();

  private int ticksLeft;
  private boolean returning;

  /** No work has waited for the peer since a check began. */
  boolean onlyChecked;

  FailureLog(PeerContext peer, PathSet paths) {
    this.peer = peer;
    this.paths = paths;
  }

  /** {@code inTouch} says that the peer had a connection on which to tell of a change. */
  void onFailed(Path path, boolean inTouch) {
    boolean railsKnown = inTouch || peer.address.revision == 0;
    if (railsKnown && !mayBeAbsence(path)) {
      lay(path);
    } else {
      ticksLeft = !undecided.isEmpty() ? ticksLeft : railsKnown ? TICKS_FOR_NEWS : MAX_TICKS;
      undecided.add(path);
    }
  }

  void onPassed(Path path, boolean readmitted) {
    ticksLeft = returning ? ticksLeft : Math.min(ticksLeft, TICKS_FOR_NEWS);
    if (readmitted && !undecided.remove(path) && !excused.contains(path)) {
      path.rail.onReadmitted(peer.nowNanos());
      PathLog.readmitted(path, peer.address);
    }
    if (!excused.isEmpty()) {
      PathLog.LOG.info("{} answers again", peer.address);
      excused.remove(path);
      undecided.addAll(excused);
      excused.clear();
      // Their next probes may be that far off.
      ticksLeft = 2 * MAX_TICKS;
      returning = true;
    }
  }

  /** The work has been given up, so the log has to say why. */
  void layAll() {
    for (Path path : undecided) {
      if (path.health.withdrawn) {
        continue;
      }
      if (paths.hasAnsweringPath() || !mayBeAbsence(path)) {
        lay(path);
      } else if (excused.add(path) && excused.size() == 1) {
        PathLog.absent(path, peer.address);
      }
    }
    undecided.clear();
    returning = false;
  }

  void tick() {
    if (!undecided.isEmpty() && --ticksLeft <= 0) {
      layAll();
    }
  }

  boolean needsTicks() {
    return !undecided.isEmpty();
  }

  boolean spares(Path path) {
    return undecided.contains(path) || excused.contains(path);
  }

  boolean isPeerAbsent() {
    return !excused.isEmpty();
  }

  /** A peer that nothing waits for may have left with its whole host, which refuses nothing. */
  private boolean mayBeAbsence(Path path) {
    return path.health.foundNobody() || (onlyChecked && !paths.hasAnsweringPath());
  }

  private void lay(Path path) {
    boolean blamed = !path.health.failedAs(Cause::isPeersLimit);
    if (blamed && path.health.proven) {
      long now = peer.nowNanos();
      path.rail.onFailover(
          path.whyDown().towards(peer.address), now - path.health.failedNanos, now);
    }
    if (blamed && path.shouldWork()) {
      path.rail.onFailedTowards(path.pair.remote.address());
    }
    PathLog.failed(path, peer.address, paths.active());
  }
}
