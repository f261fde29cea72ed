package io.multirail.fetch.path;

import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.shared.ConnectionBudget;
import io.multirail.fetch.shared.ConnectionBudget.Need;
import io.multirail.fetch.shared.PeerContext;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which connections one peer gets. With few peers, each needs all rails to fill them. With
 * many, they are spread over the rails with one connection each, and get more only for a large
 * backlog, or to leave a rail that is far behind. Under the peer's lock.
 */
public final class Dialler {
  /** Up to this many peers for each rail count as few. */
  private static final int FEW_PEERS_PER_RAIL = 2;

  // The backlog that is worth a second connection grows with the peers, between these.
  private static final long MIN_STRIPED_BYTES = 128 << 10;
  private static final long MAX_STRIPED_BYTES = 4 << 20;

  /** Among many peers, several connections on one path take a backlog this many times larger. */
  private static final int STRIPES_FOR_ALL_LINKS = 8;

  /** A smaller difference in the paths' round trips is not worth a connection. */
  private static final double NOTABLE_DELAY_NANOS = 2_000_000;

  private static final Comparator<Path> BY_LOAD =
      Comparator.comparingDouble(
          path -> (path.rail.connections.get() + 1.0) / path.pair.bandwidthMbps());
  private static final Comparator<Path> BEST_AMONG_FEW =
      Comparator.<Path, Boolean>comparing(path -> !path.health.proven)
          .thenComparingDouble(path -> 1000.0 * path.pair.latencyMicros() + path.delayNanos())
          .thenComparing(BY_LOAD);
  private static final Comparator<Path> BEST_AMONG_MANY =
      Comparator.<Path, Boolean>comparing(path -> !path.isExpected())
          .thenComparing(path -> path.rail.isDoubted())
          .thenComparing(BY_LOAD);

  private final PeerContext peer;
  private final PathSet paths;

  Dialler(PeerContext peer, PathSet paths) {
    this.peer = peer;
    this.paths = paths;
  }

  /** Whether there are so many peers that no single one needs all rails. */
  public boolean isOneOfMany() {
    return peer.shared.budget.connectedPeers() > fewPeers();
  }

  /** A backlog up to this size is left to one connection. */
  public long unstripedBytes() {
    long grown = MIN_STRIPED_BYTES * peer.shared.budget.connectedPeers() / fewPeers();
    return Math.max(MIN_STRIPED_BYTES, Math.min(MAX_STRIPED_BYTES, grown));
  }

  public void connectFor(long backlogBytes) {
    List<Path> active = paths.active();
    // A peer that has put off its only dial is as busy on its other rails.
    if (active.isEmpty()
        || (!PathSet.any(active, Path::hasLinks) && PathSet.any(active, Path::isPutOff))) {
      return;
    }
    if (!PathSet.any(active, Path::hasLinks)) {
      bestUnconnected(active).ifPresent(path -> path.connect(Need.FIRST));
    }
    boolean many = isOneOfMany();
    long unstriped = unstripedBytes();
    if (backlogBytes > unstriped) {
      boolean allLinks = !many || backlogBytes > STRIPES_FOR_ALL_LINKS * unstriped;
      for (int i = 0; i < active.size(); i++) {
        Path path = active.get(i);
        connectUpTo(path, allLinks && path.isUp() ? path.pair.links() : 1);
      }
    } else if (many) {
      leaveSlowRail(active);
    } else if (!PathSet.any(active, each -> each.health.proven)
        || PathSet.any(active, Dialler::waitsForCap)) {
      active.forEach(path -> connectUpTo(path, 1));
    }
    leaveDelayedPath(active, many);
    if (paths.isTopTierGuesswork()) {
      paths.standby().forEach(path -> connectUpTo(path, 1));
    }
    if (paths.hasSuspect()) {
      connectToCheck();
      redialSilent();
    }
  }

  /**
   * Even if no work is left for them. An RDMA card ends a connection on a cut cable before the
   * watchdog has judged it, and only a new one tells whether the path works.
   */
  void redialLost() {
    List<Path> all = paths.all();
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).lostConnection) {
        all.get(i).lostConnection = false;
        connectUpTo(all.get(i), 1);
      }
    }
  }

  /** Connects the chosen paths that match, standbys too, whatever the server has room for. */
  void connectChosen(Predicate<Path> wanted) {
    for (Path path : paths.chosen()) {
      if (!path.hasLinks() && wanted.test(path)) {
        path.connect(Need.CHECK);
      }
    }
  }

  void probeFailed(Predicate<Path> due, Need need) {
    for (Path path : paths.failed()) {
      if (!path.hasLinks() && due.test(path)) {
        path.connect(need);
      }
    }
  }

  /** Says what the budget may take, for a peer that needs its first connection. */
  ConnectionBudget.Offer offer(boolean idle) {
    int held = peer.account.held();
    // Not while it is finding out which paths work, or it would dial the same again at once.
    if (held > 1
        && paths.hasAnsweringPath()
        && !paths.hasSuspect()
        && !PathSet.any(paths.all(), Dialler::isConnecting)) {
      return ConnectionBudget.Offer.A_SPARE;
    }
    return idle && held > 0 ? ConnectionBudget.Offer.ALL : ConnectionBudget.Offer.NOTHING;
  }

  /** Closes the connection that would be missed least, keeping the rails evenly loaded. */
  void closeSpare() {
    Comparator<Map.Entry<Path, FetchConnection>> missedLeast =
        Comparator.<Map.Entry<Path, FetchConnection>, Boolean>comparing(
                each -> each.getValue().isReady())
            .thenComparing(each -> paths.active().contains(each.getKey()))
            .thenComparing(each -> each.getKey().links.size() == 1)
            .thenComparing(Map.Entry::getKey, BY_LOAD.reversed())
            .thenComparingInt(each -> each.getValue().pending.size());
    paths.all().stream()
        .flatMap(path -> path.links.stream().map(link -> Map.entry(path, link)))
        .min(missedLeast)
        .ifPresent(spare -> spare.getKey().close(spare.getValue()));
  }

  /** A second path tells a dead one from a paused peer. Many peers try theirs one at a time. */
  private void connectToCheck() {
    if (!isOneOfMany()) {
      connectChosen(path -> true);
    } else if (!PathSet.any(paths.chosen(), path -> path.hasLinks() && path.keepsUp())) {
      bestUnconnected(paths.active())
          .or(() -> bestUnconnected(paths.standby()))
          .ifPresent(path -> path.connect(Need.CHECK));
    }
  }

  /** A new connection tells a paused peer from a firewall that has forgotten the old ones. */
  private void redialSilent() {
    if (!paths.hasAnsweringPath()) {
      for (Path path : paths.chosen()) {
        if (path.isUp()
            && path.freestLink(link -> link.isInHandshake() || !link.silence.hasLasted(1))
                == null) {
          path.connect(Need.CHECK);
        }
      }
    }
  }

  /** Small requests can avoid a distant or lossy path only if another is connected. */
  private void leaveDelayedPath(List<Path> active, boolean many) {
    double connected = Double.MAX_VALUE;
    Path from = null;
    for (int i = 0; i < active.size(); i++) {
      Path path = active.get(i);
      if (path.hasLinks() && path.flow().delayNanos() < connected) {
        connected = path.flow().delayNanos();
        from = path;
      }
    }
    if (from == null || connected < NOTABLE_DELAY_NANOS) {
      return;
    }
    // Among many peers, one that is slow itself is no reason to hold more connections.
    double delay = many ? Math.min(connected, from.rail.roundTripNanos()) : connected;
    for (Path to : active) {
      if (!to.hasLinks()
          && to.isExpected()
          && delay > 2 * to.delayNanos() + NOTABLE_DELAY_NANOS
          && (!many || from.rail.tryLetPeerMove())) {
        connectUpTo(to, 1);
        return;
      }
    }
  }

  /** Stated speeds spread the peers, and are often wrong. */
  private void leaveSlowRail(List<Path> active) {
    Path from = null;
    Path to = null;
    for (int i = 0; i < active.size(); i++) {
      Path path = active.get(i);
      if (path.hasLinks()) {
        from = quicker(from, path);
      } else if (path.isExpected()) {
        to = quicker(to, path);
      }
    }
    if (from != null
        && to != null
        && from.rail.isFarBehind(to.rail)
        && !to.rail.isDoubted()
        && from.rail.tryLetPeerMove()) {
      connectUpTo(to, 1);
    }
  }

  private static boolean waitsForCap(Path path) {
    return path.hasLinks() && !path.rail.allowance.hasRoom();
  }

  private static boolean isConnecting(Path path) {
    return !path.health.hasFailed() && path.hasLink(FetchConnection::isInHandshake);
  }

  private static Path quicker(@Nullable Path best, Path path) {
    return best == null || path.rail.delayNanos() < best.rail.delayNanos() ? path : best;
  }

  private void connectUpTo(Path path, int count) {
    boolean granted = true;
    while (granted && path.links.size() < count) {
      granted =
          peer.limits.allowsAnother(
                  peer.account.held(),
                  paths.countLinks(link -> link.isInHandshake() && !link.lags()),
                  peer.nowNanos())
              && path.connect(Need.EXTRA);
    }
  }

  private Optional<Path> bestUnconnected(List<Path> among) {
    return among.stream()
        .filter(path -> !path.hasLinks() && path.health.mayDial(peer.nowNanos()))
        .min(isOneOfMany() ? BEST_AMONG_MANY : BEST_AMONG_FEW);
  }

  private int fewPeers() {
    return FEW_PEERS_PER_RAIL * Math.max(1, paths.active().size());
  }
}
