package io.multirail.fetch.path;

import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.connection.PendingRequest;
import io.multirail.fetch.connection.Silence;
import io.multirail.fetch.schedule.Flow;
import io.multirail.fetch.shared.PeerContext;

/**
 * Takes work from paths that have slowed to a trickle. They never fall silent, and so never fail,
 * yet must not hold up a block. Called once a tick, under the peer's lock.
 */
final class Laggards {
  private static final int MAX_ARRIVING_TICKS = Silence.TICKS_PER_STALL_TIMEOUT / 2;

  private final PeerContext scope;
  private final PathSet paths;

  Laggards(PeerContext scope, PathSet paths) {
    this.scope = scope;
    this.paths = paths;
  }

  /**
   * Among many peers every reply shares its rail, so only a quicker rail is a better place. One
   * that is capped is quick only while it is idle.
   */
  void relieve(boolean oneOfMany) {
    for (Path path : paths.all()) {
      if (path.hasLinks()
          && PathSet.any(paths.active(), other -> isBetter(other, path, oneOfMany))) {
        path.links().forEach(this::repeatOverdueRequests);
        path.links().stream()
            .flatMap(link -> link.pending().stream())
            .filter(Laggards::trickles)
            .findAny()
            .ifPresent(slice -> hangUp(path, slice));
      }
    }
  }

  private static boolean isBetter(Path other, Path path, boolean oneOfMany) {
    return !other.equals(path)
        && other.isUp()
        && other.keepsUp()
        && (!oneOfMany
            || (path.rail.isFarBehind(other.rail) && !other.isCapped())
            || path.freestLink(link -> link.silence().isSuspect()) != null);
  }

  private void repeatOverdueRequests(FetchConnection link) {
    for (PendingRequest each : link.pending()) {
      if (link.lags()
          && each.is(PendingRequest.State.WAITING)
          && scope.nowNanos() - each.askedNanos > scope.terms.stallNanos / 2) {
        each.moveTo(PendingRequest.State.OVERDUE);
        each.request.onOverdue();
      }
    }
  }

  /** Nothing is gained on a slice that could be no smaller: its path is simply that slow. */
  private static boolean trickles(PendingRequest slice) {
    return slice.arrivingTicks() > MAX_ARRIVING_TICKS
        && slice.request.bytes() > 4 * Flow.MIN_SLICE_BYTES;
  }

  /** The one way to take back a slice that is arriving. The path dials again, for small slices. */
  private void hangUp(Path path, PendingRequest slice) {
    path.flow().onTrickle(slice.request.bytes(), slice.arrivingTicks() * scope.terms.tickNanos);
    path.disconnect();
  }
}
