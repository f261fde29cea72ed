package io.multirail.fetch.path;

import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.shared.ConnectionBudget;
import io.multirail.fetch.shared.ConnectionBudget.Need;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.rail.RailState;
import io.multirail.select.PathSelection;
import io.multirail.status.RailSnapshot;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * The paths to one peer: dials them, keeps them within the budget, probes them and judges them. It
 * knows requests, and nothing of blocks. Under the peer's lock.
 */
public final class PeerPaths {
  // In stall timeouts.
  private static final int WAIT_BEFORE_FALLBACK = 4;
  private static final int WAIT_AFTER_ERRORS = 5;

  /** The other transfer waits out its own timeout afterwards, so ours adds only this part of it. */
  private static final int SILENCES_PER_PEER_TIMEOUT = 8;

  public final PeerAvailability availability;
  public final PathSet paths;
  public final Dialler dialler;
  private final PeerContext peer;
  private final Watchdog watchdog;

  private boolean idle = true;

  public PeerPaths(PeerContext peer) {
    this.peer = peer;
    availability = new PeerAvailability(peer.options.stallNanos);
    paths = new PathSet(peer, availability);
    dialler = new Dialler(peer, paths);
    watchdog = new Watchdog(peer, paths);
  }

  /** While no path can be used: the stall timeouts for which work may wait for one. */
  public int patience() {
    boolean fallback = peer.options.fallback;
    if (isConnecting()) {
      return fallback ? WAIT_BEFORE_FALLBACK : Integer.MAX_VALUE;
    }
    if (fallback) {
      return 0;
    }
    if (PathSet.any(paths.failed(), path -> path.health.mayAwaitPausedPeer(path.hasLinks()))) {
      return Integer.MAX_VALUE;
    }
    // Two hosts take up a change a moment apart, and may have no rail in common meanwhile.
    boolean mayPass =
        (paths.failed().isEmpty() && paths.hasChanged())
            || PathSet.any(paths.failed(), path -> path.health.failedAs(Cause::isError));
    return mayPass ? WAIT_AFTER_ERRORS : 0;
  }

  /** Whether a limit on connections, at either end, holds it back. */
  public boolean waitsForRoom() {
    return isConnecting()
        && (peer.account.waits()
            || PathSet.any(paths.active(), path -> path.health.awaitsBusyPeer())
            || paths.countLinks(FetchConnection::awaitsTurn) > 0
            || paths.countLinks(link -> link.is(FetchConnection.State.RETIRING) && !link.lags())
                > 0);
  }

  /** To be called as the work fails for want of a path. Returns why there is none. */
  public Cause giveUp() {
    paths.failures.layAll();
    return paths.explain().after("No rail reaches " + peer.address + ": ");
  }

  /** Whether it has connections, and all have been silent for so long that fetches fall back. */
  public boolean isSilentForTooLong() {
    long part = peer.options.peerTimeoutNanos / SILENCES_PER_PEER_TIMEOUT / peer.options.stallNanos;
    int limit = (int) Math.max(WAIT_BEFORE_FALLBACK, Math.min(part, 1 << 24));
    int ready = paths.countLinks(FetchConnection::isReady);
    return ready > 0
        && ready == paths.countLinks(link -> link.isReady() && link.silence.hasLasted(limit));
  }

  public boolean awaitsReply() {
    return paths.countLinks(link -> !link.pending.isEmpty()) > 0;
  }

  public boolean needsTicks() {
    return paths.countLinks(FetchConnection::isOwedAnswer) > 0 || paths.failures.needsTicks();
  }

  /** Whether it is taken to have ended. */
  public boolean isAbsent() {
    return paths.failures.isPeerAbsent();
  }

  /** Tries each path of the top tier and each failed one once, though no work waits. */
  public void check() {
    paths.failures.onlyChecked = true;
    paths.all().forEach(path -> path.links.forEach(FetchConnection::ping));
    paths.active().stream()
        .filter(path -> !path.hasLinks())
        .forEach(path -> path.connect(Need.EXTRA));
    dialler.probeFailed(Path::shouldWork, Need.EXTRA);
  }

  /** Begins to try every chosen or failed path. */
  public void beginProbe() {
    paths.probed.clear();
    dialler.probeFailed(path -> true, Need.CHECK);
  }

  /** Goes on with the probe, and returns whether every path has passed or failed. */
  public boolean continueProbe() {
    paths.all().stream().filter(Path::isUp).forEach(paths.probed::add);
    dialler.connectChosen(path -> !paths.probed.contains(path));
    return paths.probed.containsAll(paths.chosen()) && !PathSet.any(paths.failed(), Path::hasLinks);
  }

  /** Probes the failed paths whose time has come. */
  public void probeFailedPaths() {
    boolean needed = !paths.hasAnsweringPath();
    dialler.probeFailed(
        path -> path.health.isProbeDue(needed, peer.nowNanos()),
        needed && !idle ? Need.CHECK : Need.EXTRA);
  }

  /** The first half of a tick. Returns whether a transport thread is stuck. */
  public boolean look() {
    return watchdog.look();
  }

  /** The second half, told what the first found for any peer. Returns why the work must end. */
  public Optional<Cause> judge(boolean stuck) {
    Cause timeout = watchdog.tick(stuck);
    paths.failures.tick();
    watchdog.relieveLaggards(dialler.isOneOfMany());
    return Optional.ofNullable(timeout);
  }

  /** Ends each change: releases leases, redials, and tells the budget what it could take. */
  public void settle(boolean isIdle) {
    idle = isIdle;
    paths.sendReleases();
    dialler.redialLost();
    paths.failures.onlyChecked &= idle;
    if (idle) {
      peer.account.stopWaiting();
    }
    peer.account.offer(dialler.offer(idle));
  }

  /** Another peer needs a connection. */
  public void giveUpOffer() {
    ConnectionBudget.Offer offer = dialler.offer(idle);
    if (offer == ConnectionBudget.Offer.A_SPARE) {
      dialler.closeSpare();
    } else if (offer == ConnectionBudget.Offer.ALL) {
      paths.disconnect();
    }
  }

  /** Counts its working paths into the snapshots, and hands over what keeps any rail from it. */
  public void report(Map<String, RailSnapshot> rails, BiConsumer<Rail, Cause> problems) {
    paths.leftOut.entrySet().stream()
        .filter(rail -> rail.getValue().code == Code.HELD_BACK)
        .forEach(rail -> problems.accept(rail.getKey(), rail.getValue()));
    for (Path path : paths.all()) {
      RailSnapshot rail = rails.get(path.rail.name);
      if (!path.health.hasFailed()) {
        if (rail != null && path.health.proven && !path.health.withdrawn) {
          rail.workingPaths++;
          if (rail.state == RailState.STANDBY && paths.active().contains(path)) {
            rail.state = RailState.USED;
            rail.reason = new Cause(Code.CHOSEN, "it stands in where no better rail works");
          }
        }
      } else if (!paths.failures.spares(path) && !worksAtOtherAddress(path)) {
        if (path.shouldWork()) {
          problems.accept(path.pair.local, path.whyDown().towards(peer.address));
        } else if (path.isExpected() && !path.isLinkLocal()) {
          problems.accept(path.pair.local, PathSelection.NO_RAIL_ON_SUBNET.towards(peer.address));
        }
      }
    }
  }

  private boolean isConnecting() {
    return !paths.active().isEmpty() && !paths.seemsGone();
  }

  private boolean worksAtOtherAddress(Path failed) {
    return PathSet.any(
        paths.chosen(), path -> path.health.proven && path.pair.joinsSameRails(failed.pair));
  }
}
