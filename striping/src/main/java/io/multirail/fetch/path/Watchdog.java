package io.multirail.fetch.path;

import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.connection.PendingRequest;
import io.multirail.fetch.connection.ReplyReader;
import io.multirail.fetch.connection.Silence;
import io.multirail.fetch.shared.PathFailure;
import io.multirail.fetch.shared.PeerContext;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Judges one peer's silence, once a tick and under its lock. A path that is silent while another
 * answers has failed. If all are silent the peer may be paused, and gets the peer timeout.
 */
final class Watchdog {
  // In stall timeouts.
  private static final int LIMIT_IN_USE = 1;
  private static final int LIMIT_WHILE_PROBING = 2;
  private static final int LIMIT_TO_CONNECT = 3;

  /** Nothing waits for a standby's probe, and a transport's first use in a busy JVM is slow. */
  private static final int LIMIT_FOR_STANDBY = 10;

  /** A request this old has the peer pinged, which tells a slow wire from a slow disk. */
  private static final int TICKS_TO_PING = 2;

  private final PeerContext scope;
  private final PathSet paths;
  private final Consumer<String> onTimeout;

  Watchdog(PeerContext scope, PathSet paths, Consumer<String> onTimeout) {
    this.scope = scope;
    this.paths = paths;
    this.onTimeout = onTimeout;
  }

  /** Notes which connections were heard, and returns whether a thread is stuck in reading one. */
  boolean look() {
    return paths.countLinks(link -> link.look() == ReplyReader.Activity.STUCK_IN_READ) > 0;
  }

  /** {@code stuck} says that some thread reads nothing, so silence tells nothing of the wires. */
  void tick(boolean stuck) {
    if (!stuck) {
      boolean answered = paths.countLinks(FetchConnection::wasHeard) > 0;
      paths.all().forEach(path -> path.links().forEach(link -> link.tick(answered)));
    }
    for (Path path : List.copyOf(paths.all())) {
      for (FetchConnection link : List.copyOf(path.links())) {
        if (!link.is(FetchConnection.State.CLOSED)) {
          judge(path, link);
        }
      }
    }
    if (paths.hasSuspect() || paths.countLinks(this::hasOldRequest) > 0) {
      paths.all().forEach(path -> path.links().forEach(FetchConnection::ping));
    }
  }

  private void judge(Path path, FetchConnection link) {
    Silence silence = link.silence();
    boolean greeting = link.isInHandshake();
    boolean probesStandby = greeting && !path.hasFailed() && !paths.active().contains(path);
    int grace =
        probesStandby ? LIMIT_FOR_STANDBY : scope.coldStart.graceStallTimeouts(scope.nowNanos());
    if (silence.isWitnessed()
        && silence.hasLasted(grace)
        && silence.hasLasted(greeting ? LIMIT_WHILE_PROBING : LIMIT_IN_USE)) {
      if (path.freestLink(other -> other.isReady() && !other.lags()) != null) {
        path.dropSilentLinks();
      } else {
        failAsSilent(path, link, ", though the peer answers on another path");
      }
    } else if (hasOutwaitedPeer(link)) {
      giveUpOnPeer(path);
    } else if (greeting && silence.hasLasted(Math.max(grace, LIMIT_TO_CONNECT))) {
      // The kernel of a paused peer accepts a connection, and then nothing greets it.
      boolean accepted = link.is(FetchConnection.State.GREETING) && !link.wasChallenged();
      if (path.hasFailed() || (!accepted && !path.isProven())) {
        failAsSilent(path, link, "");
      } else {
        path.close(link); // To dial afresh, as the kernel's own retries grow far apart.
      }
    }
  }

  private boolean hasOldRequest(FetchConnection link) {
    return !link.pending().isEmpty()
        && scope.nowNanos() - link.pending().get(0).askedNanos
            > TICKS_TO_PING * scope.terms.tickNanos;
  }

  private boolean hasOutwaitedPeer(FetchConnection link) {
    return link.nanosWithoutProgress() > scope.terms.peerTimeoutNanos
        && (!link.pending().get(0).is(PendingRequest.State.ARRIVING) || link.silence().isSuspect());
  }

  private void giveUpOnPeer(Path late) {
    long seconds = TimeUnit.NANOSECONDS.toSeconds(scope.terms.peerTimeoutNanos);
    onTimeout.accept(scope.address + " has not answered for " + seconds + " s, on " + late);
    for (Path path : List.copyOf(paths.all())) {
      FetchConnection silent = path.freestLink(link -> link.silence().hasLasted(LIMIT_IN_USE));
      if (silent != null) {
        failAsSilent(path, silent, " for " + seconds + " s");
      }
    }
    late.disconnect();
  }

  private void failAsSilent(Path path, FetchConnection link, String circumstance) {
    String reason;
    // A path that has just been working was more likely cut in mid-handshake than given a bad MTU.
    if (!link.isInHandshake() || (path.isProven() && !path.hasFailed())) {
      reason = "it went silent" + circumstance;
    } else if (link.wasChallenged()) {
      reason =
          String.format(
              "small packets cross and large ones do not; check that every switch and card on the"
                  + " way allows an MTU of %d",
              Math.min(path.pair.local().mtu(), path.pair.remote().mtu()));
    } else {
      reason = "no answer" + circumstance + "; check the cable, the routes and the firewall";
      if (!path.pair.local().kind().isRdma()) {
        reason += ", which must allow TCP port " + path.remotePort;
      }
    }
    path.fail(new PathFailure(PathFailure.Kind.SILENT, reason));
  }
}
