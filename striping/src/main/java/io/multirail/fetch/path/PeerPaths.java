package io.multirail.fetch.path;

import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.shared.ConnectionBudget;
import io.multirail.fetch.shared.ConnectionBudget.Need;
import io.multirail.fetch.shared.FetcherContext;
import io.multirail.fetch.shared.PathFailure;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.rail.Rail;
import io.multirail.select.PathSelection;
import io.multirail.status.PathStatus;
import io.multirail.wire.Advertisement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The connections to one peer: dials them, keeps them within the budget, probes them and judges
 * them. It knows requests, and nothing of blocks. Under the peer's lock.
 */
public final class PeerPaths {
  /** The peer's ear. */
  public interface Owner {
    /** A handshake has ended well, on a path of the top tier or on a standby. */
    void onPathPassed(boolean active);

    /** A request has had no answer for the peer timeout. */
    void onTimeout(String why);

    boolean isIdle();
  }

  /** What the rails' status is made from. */
  public interface Tally {
    void onWorkingPath(Rail local, boolean active);

    void onFailedPath(Rail local, String why);

    /** Only a route could have joined the rail to the peer, and there is none. */
    void onWrongGuess(Rail local, String why);

    void onHeldBack(Rail local, String why);
  }

  /** What may be expected of the paths, while none can be used. */
  public enum Prospect {
    /** A limit on connections, at either end, holds it back. */
    WAITING_FOR_ROOM,
    CONNECTING,
    /** All have failed, but the peer may only be paused. */
    MAYBE_PAUSED,
    /** All have failed with errors or are withdrawn, which may pass. */
    ERRORS,
    NONE
  }

  private final PeerContext scope;
  private final Owner owner;
  private final PathSet paths;
  private final Dialler dialler;
  private final Watchdog watchdog;
  private final Laggards laggards;

  /** Those that have been up since the present probe began. */
  private final Set<Path> probed = new HashSet<>();

  /** No work has waited for it since a check began. */
  private boolean onlyChecked;

  public PeerPaths(FetcherContext commons, PeerLock lock, Advertisement address, Owner owner) {
    this.owner = owner;
    scope = new PeerContext(commons, lock, address, this::giveUpOffer);
    paths = new PathSet(scope, this::onPassed, () -> onlyChecked);
    dialler = new Dialler(scope, paths);
    watchdog = new Watchdog(scope, paths, owner::onTimeout);
    laggards = new Laggards(scope, paths);
  }

  public Advertisement address() {
    return scope.address;
  }

  /** Takes note of a later revision of the peer's rails. */
  public void learn(Advertisement news) {
    scope.learn(news);
  }

  /**
   * Catches up with the routes and with the rails of both ends. Returns whether there are new
   * paths.
   */
  public boolean followRails() {
    return paths.followRails();
  }

  public boolean hasAnsweringPath() {
    return paths.hasAnsweringPath();
  }

  public void connectFor(long backlogBytes) {
    dialler.connectFor(backlogBytes);
  }

  /** Whether there are so many peers that no single one needs all rails. */
  public boolean isOneOfMany() {
    return dialler.isOneOfMany();
  }

  /** A backlog up to this size is left to one connection. */
  public long unstripedBytes() {
    return dialler.unstripedBytes();
  }

  /** The paths to schedule over, valid until the next call. */
  public List<Path> usablePaths(boolean orStandbys) {
    return paths.usable(orStandbys);
  }

  public boolean isActive(Path path) {
    return paths.active().contains(path);
  }

  public Prospect prospect() {
    if (!paths.active().isEmpty() && !paths.seemsGone()) {
      boolean heldBack =
          scope.account.waits()
              || paths.countLinks(link -> link.is(FetchConnection.State.RETIRING) && !link.lags())
                  > 0;
      return heldBack ? Prospect.WAITING_FOR_ROOM : Prospect.CONNECTING;
    }
    if (PathSet.any(paths.failed(), Path::mayAwaitPausedPeer)) {
      return Prospect.MAYBE_PAUSED;
    }
    // Two hosts take up a change a moment apart, and may have no rail in common meanwhile.
    return (paths.failed().isEmpty() && paths.hasChanged())
            || PathSet.any(paths.failed(), path -> path.failedAs(PathFailure.Kind.ERROR))
        ? Prospect.ERRORS
        : Prospect.NONE;
  }

  /** To be called as the work fails for want of a path. Returns why there is none. */
  public String giveUp() {
    paths.blame().layAll();
    return paths.explain();
  }

  /** Whether it has connections, and all have been silent for that many stall timeouts. */
  public boolean isSilentFor(int stallTimeouts) {
    int ready = paths.countLinks(FetchConnection::isReady);
    return ready > 0
        && ready
            == paths.countLinks(link -> link.isReady() && link.silence().hasLasted(stallTimeouts));
  }

  public boolean awaitsReply() {
    return paths.countLinks(link -> !link.pending().isEmpty()) > 0;
  }

  public boolean needsTicks() {
    return paths.countLinks(FetchConnection::isOwedAnswer) > 0 || paths.blame().needsTicks();
  }

  /** Whether it is taken to have ended. */
  public boolean isAbsent() {
    return paths.blame().isPeerAbsent();
  }

  /** Tries each path of the top tier and each failed one once, though no work waits. */
  public void check() {
    onlyChecked = true;
    paths.all().forEach(path -> path.links().forEach(FetchConnection::ping));
    paths.active().stream()
        .filter(path -> !path.hasLinks())
        .forEach(path -> path.connect(Need.EXTRA));
    dialler.probeFailed(Path::shouldWork, Need.EXTRA);
  }

  public boolean hasFailedPaths() {
    return !paths.failed().isEmpty();
  }

  public void releaseLease(long leaseId) {
    scope.unsentReleases.add(leaseId);
    paths.sendReleases();
  }

  /** Begins to try every chosen or failed path. */
  public void beginProbe() {
    probed.clear();
    dialler.probeFailed(path -> true, Need.CHECK);
  }

  /** Goes on with the probe, and returns whether every path has passed or failed. */
  public boolean continueProbe() {
    paths.all().stream().filter(Path::isUp).forEach(probed::add);
    dialler.connectChosen(path -> !probed.contains(path));
    return probed.containsAll(paths.chosen()) && !PathSet.any(paths.failed(), Path::hasLinks);
  }

  public List<PathStatus> status() {
    return paths.status();
  }

  /** Probes the failed paths whose time has come. */
  public void probeFailedPaths() {
    boolean needed = !paths.hasAnsweringPath();
    dialler.probeFailed(
        path -> path.isProbeDue(needed), needed && !owner.isIdle() ? Need.CHECK : Need.EXTRA);
  }

  /** The first half of a tick. Returns whether a transport thread is stuck. */
  public boolean look() {
    return watchdog.look();
  }

  /** The second half. {@code stuck} is what the first found, for any peer. */
  public void judge(boolean stuck) {
    watchdog.tick(stuck);
    paths.blame().tick();
    laggards.relieve(dialler.isOneOfMany());
  }

  /** Redials what was lost, and tells the budget what it could take. It ends each change. */
  public void settle() {
    dialler.redialLost();
    boolean idle = owner.isIdle();
    onlyChecked &= idle;
    if (idle) {
      scope.account.stopWaiting();
    }
    scope.account.offer(dialler.offer(idle));
  }

  public void disconnect() {
    paths.disconnect();
  }

  public void report(Tally tally) {
    paths.heldBack().forEach((rail, why) -> tally.onHeldBack(rail, why.toString()));
    for (Path path : paths.all()) {
      if (!path.hasFailed()) {
        if (path.isProven() && !path.isWithdrawn()) {
          tally.onWorkingPath(path.pair.local(), isActive(path));
        }
      } else if (!paths.blame().spares(path) && !worksAtOtherAddress(path)) {
        if (path.shouldWork()) {
          tally.onFailedPath(path.pair.local(), "to " + scope.address + ": " + path.whyDown());
        } else if (path.isExpected() && !path.isLinkLocal()) {
          tally.onWrongGuess(
              path.pair.local(), "to " + scope.address + ": " + PathSelection.NO_RAIL_ON_SUBNET);
        }
      }
    }
  }

  private boolean worksAtOtherAddress(Path failed) {
    return PathSet.any(
        paths.chosen(), path -> path.isProven() && path.pair.joinsSameRails(failed.pair));
  }

  private void onPassed(Path path) {
    probed.add(path);
    owner.onPathPassed(isActive(path));
  }

  private void giveUpOffer() {
    ConnectionBudget.Offer offer = dialler.offer(owner.isIdle());
    if (offer == ConnectionBudget.Offer.A_SPARE) {
      dialler.closeSpare();
    } else if (offer == ConnectionBudget.Offer.ALL) {
      paths.disconnect();
    }
  }
}
