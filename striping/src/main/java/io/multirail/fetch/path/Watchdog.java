package io.multirail.fetch.path;

import static java.util.stream.Collectors.toList;

import io.multirail.config.EngineOptions;
import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.connection.PendingRequest;
import io.multirail.fetch.connection.ReplyReader;
import io.multirail.fetch.connection.Silence;
import io.multirail.fetch.schedule.Flow;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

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

  private static final int MAX_ARRIVING_TICKS = EngineOptions.TICKS_PER_STALL_TIMEOUT / 2;

  static final Cause PEER_SLOW =
      new Cause(
          Code.PEER_SLOW,
          "the peer's host takes the connection, but the process is paused or busy");

  private final PeerContext peer;
  private final PathSet paths;

  /** Set in a tick in which a request has outwaited the peer timeout. */
  private @Nullable Cause timeout;

  Watchdog(PeerContext peer, PathSet paths) {
    this.peer = peer;
    this.paths = paths;
  }

  /** Notes which connections were heard, and returns whether a thread is stuck in reading one. */
  boolean look() {
    return paths.countLinks(link -> link.look() == ReplyReader.Activity.STUCK_IN_READ) > 0;
  }

  /**
   * {@code stuck} says that some thread reads nothing, so silence tells nothing of the wires.
   * Returns why the work must end, if it must.
   */
  @Nullable Cause tick(boolean stuck) {
    timeout = null;
    if (!stuck) {
      boolean answered = paths.countLinks(FetchConnection::wasHeard) > 0;
      paths.all().forEach(path -> path.links.forEach(link -> link.tick(answered)));
    }
    for (Path path : List.copyOf(paths.all())) {
      for (FetchConnection link : List.copyOf(path.links)) {
        if (!link.is(FetchConnection.State.CLOSED)) {
          judge(path, link);
        }
      }
    }
    if (paths.hasSuspect() || paths.countLinks(this::hasOldRequest) > 0) {
      paths.all().forEach(path -> path.links.forEach(FetchConnection::ping));
    }
    return timeout;
  }

  private void judge(Path path, FetchConnection link) {
    Silence silence = link.silence;
    boolean greeting = link.isInHandshake();
    boolean probesStandby = greeting && !path.health.hasFailed() && !paths.active().contains(path);
    int grace =
        probesStandby ? LIMIT_FOR_STANDBY : peer.coldStart.graceStallTimeouts(peer.nowNanos());
    if (silence.isWitnessed()
        && silence.hasLasted(grace)
        && silence.hasLasted(greeting ? LIMIT_WHILE_PROBING : LIMIT_IN_USE)) {
      if (path.hasLink(other -> other.isReady() && !other.lags())) {
        dropSilentLinks(path);
      } else {
        failAsSilent(path, link, ", though the peer answers on another path");
      }
    } else if (hasOutwaitedPeer(link)) {
      giveUpOnPeer(path);
    } else if (greeting && silence.hasLasted(Math.max(grace, LIMIT_TO_CONNECT))) {
      // The kernel of a paused peer accepts a connection, and then nothing greets it.
      boolean accepted = link.is(FetchConnection.State.GREETING) && !link.wasChallenged();
      if (path.health.hasFailed() || (!accepted && !path.health.proven)) {
        failAsSilent(path, link, "");
      } else {
        path.close(link); // To dial afresh, as the kernel's own retries grow far apart.
      }
    }
  }

  private boolean hasOldRequest(FetchConnection link) {
    return !link.pending.isEmpty()
        && peer.nowNanos() - link.pending.get(0).askedNanos
            > TICKS_TO_PING * peer.options.tickNanos;
  }

  private boolean hasOutwaitedPeer(FetchConnection link) {
    return link.nanosWithoutProgress() > peer.options.peerTimeoutNanos
        && (!link.pending.get(0).is(PendingRequest.State.ARRIVING) || link.silence.isSuspect());
  }

  private void giveUpOnPeer(Path late) {
    long seconds = TimeUnit.NANOSECONDS.toSeconds(peer.options.peerTimeoutNanos);
    timeout =
        new Cause(
            Code.PEER_SLOW, peer.address + " has not answered for " + seconds + " s, on " + late);
    for (Path path : List.copyOf(paths.all())) {
      FetchConnection silent = path.freestLink(link -> link.silence.hasLasted(LIMIT_IN_USE));
      if (silent != null) {
        failAsSilent(path, silent, " for " + seconds + " s");
      }
    }
    late.disconnect();
  }

  /** Its other connections answer, so the wire is whole. A firewall may have forgotten these. */
  private static void dropSilentLinks(Path path) {
    if (path.health.countLoss()) {
      path.fail(new Cause(Code.SILENT, "its connections keep going silent"));
    } else {
      path.links.stream()
          .filter(link -> link.silence.isSuspect())
          .collect(toList())
          .forEach(path::close);
    }
  }

  private static void failAsSilent(Path path, FetchConnection link, String circumstance) {
    // A path that has just been working was more likely cut in mid-handshake than given a bad MTU.
    if (!link.isInHandshake() || (path.health.proven && !path.health.hasFailed())) {
      path.fail(new Cause(Code.SILENT, "it went silent" + circumstance));
    } else if (link.wasChallenged()) {
      int mtu = Math.min(path.pair.local.mtu, path.pair.remote.mtu);
      String fix = "check that every switch and card on the way allows an MTU of " + mtu;
      path.fail(new Cause(Code.MTU, "small packets cross and large ones do not", fix));
    } else {
      path.fail(link.isAcceptedInSilence() ? PEER_SLOW : noAnswer(path, circumstance));
    }
  }

  static Cause noAnswer(Path path, String circumstance) {
    String port =
        path.pair.local.kind.isRdma() ? "" : ", which must allow TCP port " + path.remotePort;
    String fix = "check the cable, the routes and the firewall" + port;
    return new Cause(Code.SILENT, "no answer" + circumstance, fix);
  }

  /**
   * Takes work from paths that have slowed to a trickle, which never fall silent. Among many peers
   * only a quicker rail is a better place, and a capped one is quick only while idle.
   */
  void relieveLaggards(boolean oneOfMany) {
    for (Path path : paths.all()) {
      if (path.hasLinks()
          && PathSet.any(paths.active(), other -> isBetter(other, path, oneOfMany))) {
        path.links.forEach(this::repeatOverdueRequests);
        path.links.stream()
            .flatMap(link -> link.pending.stream())
            .filter(Watchdog::trickles)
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
            || (path.rail.isFarBehind(other.rail)
                && other.pair.local.maxRateMbps + other.pair.remote.maxRateMbps == 0)
            || path.hasLink(link -> link.silence.isSuspect()));
  }

  private void repeatOverdueRequests(FetchConnection link) {
    for (PendingRequest each : link.pending) {
      if (link.lags()
          && each.is(PendingRequest.State.WAITING)
          && peer.nowNanos() - each.askedNanos > peer.options.stallNanos / 2) {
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
    path.flow().onTrickle(slice.request.bytes(), slice.arrivingTicks() * peer.options.tickNanos);
    path.disconnect();
  }
}
