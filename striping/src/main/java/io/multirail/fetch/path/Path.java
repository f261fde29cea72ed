package io.multirail.fetch.path;

import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.connection.Request;
import io.multirail.fetch.schedule.Flow;
import io.multirail.fetch.schedule.Lane;
import io.multirail.fetch.shared.ConnectionBudget;
import io.multirail.fetch.shared.LocalRail;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.fetch.shared.ProbeMemory;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailPair;
import io.multirail.select.PathSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A local rail paired with a peer's: its connections and its traffic. Under the peer's lock. */
public final class Path implements Lane, FetchConnection.Owner {
  final RailPair pair;
  final LocalRail rail;
  final int remotePort;
  final PathHealth health;
  final List<FetchConnection> links = new ArrayList<>();

  /** A connection was lost with an answer owed, and has yet to be dialled again. */
  boolean lostConnection;

  private final PeerContext peer;
  private final PathSet owner;
  private final Flow flow;
  private int maxSliceBytes;

  Path(PeerContext peer, PathSet owner, RailPair pair, LocalRail rail, boolean firstChoice) {
    this.peer = peer;
    this.owner = owner;
    this.pair = pair;
    this.rail = rail;
    remotePort = peer.address.addressOf(pair.remote).getPort();
    flow = new Flow(pair.bandwidthMbps(), pair.latencyMicros(), peer.nowNanos());
    flow.limitTo(pair.local.maxRateMbps);
    flow.limitTo(pair.remote.maxRateMbps);
    long stallNanos = peer.options.stallNanos;
    ProbeMemory probes = peer.shared.probes;
    health = new PathHealth(stallNanos, firstChoice, probes.hasWorked(pair));
    probes.knownFailure(pair).ifPresent(why -> health.onFailure(why, peer.nowNanos() - stallNanos));
  }

  @Override
  public Flow flow() {
    return flow;
  }

  /** If only the rail's credit holds it back, the peer dispatches again in its turn. */
  @Override
  public boolean acceptsRequest() {
    return hasLink(FetchConnection::acceptsRequest) && rail.credit.admitsOrQueues(peer.lock);
  }

  @Override
  public int maxSliceBytes() {
    return maxSliceBytes;
  }

  @Override
  public int connections() {
    return links.size();
  }

  /** Only after {@link #acceptsRequest}. */
  public void ask(Request request) {
    Objects.requireNonNull(freestLink(FetchConnection::acceptsRequest)).ask(request);
  }

  /** How long its rail needs for what all peers have asked, and for that many more bytes. */
  public double nanosOnRail(int bytes) {
    return rail.nanosToFinish(bytes) + delayNanos();
  }

  @Override
  public void onLinkReady(int serversMaxSliceBytes) {
    maxSliceBytes = Math.min(peer.options.maxSliceBytes, serversMaxSliceBytes);
    peer.shared.probes.onPassed(pair);
    rail.setDoubted(false);
    rail.onHeard();
    if (isLinkLocal()) {
      rail.reachedByLinkLocal = true;
    }
    boolean readmitted = health.onProbePassed(peer.nowNanos());
    if (readmitted) {
      flow.restart(peer.nowNanos());
    }
    owner.onPassed(this, readmitted);
  }

  @Override
  public void onLinkLost(FetchConnection link, Cause cause) {
    PathHealth.Response response = health.onLost(link, cause, isUp(), peer.nowNanos());
    if (response == PathHealth.Response.FAIL) {
      fail(
          cause.isPathFailure() || cause.isPeersLimit()
              ? cause
              : new Cause(Code.CONNECTION_ERROR, cause.text()));
    } else if (response == PathHealth.Response.REDIAL_ALL) {
      lostConnection = true;
      disconnect();
    } else {
      boolean greeting = link.is(FetchConnection.State.GREETING);
      close(link);
      if (cause.code == Code.HOST_LIMIT) {
        peer.shared.budget.onHostLimit();
      } else if (cause.isPeersLimit()) {
        onServerFull();
      } else if (greeting) {
        peer.limits.onHandshakeDropped(peer.nowNanos());
      }
    }
  }

  @Override
  public void onServerFull() {
    peer.limits.onFull(owner.countLinks(FetchConnection::isReady), peer.nowNanos());
  }

  @Override
  public void close(FetchConnection link) {
    links.remove(link);
    rail.connections.decrementAndGet();
    peer.account.giveBack();
    link.close();
  }

  @Override
  public void onReply() {
    health.onReply();
  }

  /** What a small request would wait, by its own replies or by those of its whole rail. */
  double delayNanos() {
    return Math.max(flow.delayNanos(), rail.roundTripNanos());
  }

  boolean hasLinks() {
    return !links.isEmpty();
  }

  boolean hasLink(Predicate<FetchConnection> fit) {
    return freestLink(fit) != null;
  }

  boolean isUp() {
    return hasLink(FetchConnection::isReady);
  }

  boolean isPutOff() {
    return health.awaitsBusyPeer() && !health.mayDial(peer.nowNanos());
  }

  boolean keepsUp() {
    return !hasLink(FetchConnection::lags);
  }

  /** Many networks drop link-local packets, so such a path is not until one has passed. */
  boolean isExpected() {
    return health.isExpected() && (!isLinkLocal() || rail.reachedByLinkLocal);
  }

  boolean isLinkLocal() {
    return pair.local.standsFor().isPresent();
  }

  /** Whether its failure would tell of a fault, and not merely of a guess that was wrong. */
  boolean shouldWork() {
    return health.proven
        || (isExpected()
            && !isLinkLocal()
            && !PathSelector.isGuess(pair, peer.shared.localEnd.settings));
  }

  Cause whyDown() {
    Cause waiting =
        hasLink(FetchConnection::isAcceptedInSilence)
            ? Watchdog.PEER_SLOW
            : hasLinks()
                ? Watchdog.noAnswer(this, "")
                : new Cause(Code.HOST_LIMIT, "not connected", "maxConnections may be too low");
    return health.whyDown().orElse(waiting);
  }

  boolean connect(ConnectionBudget.Need need) {
    if (!health.mayDial(peer.nowNanos()) || !peer.account.tryTake(need)) {
      return false;
    }
    try {
      links.add(new FetchConnection(peer, this, pair, owner.egressOf(this), rail, flow));
    } catch (RuntimeException | Error e) {
      peer.account.giveBack();
      throw e;
    }
    rail.connections.incrementAndGet();
    return true;
  }

  /** Hangs up, and hands the unanswered requests back. */
  void disconnect() {
    List.copyOf(links).forEach(this::close);
  }

  void fail(Cause failure) {
    boolean wasUp = isUp();
    disconnect();
    if (health.withdrawn) {
      return;
    }
    peer.shared.probes.onFailed(pair, failure);
    if (health.onFailure(failure, peer.nowNanos())) {
      rail.setDoubted(failure.isSilence() && isExpected());
      owner.onFailed(this, wasUp);
    }
  }

  @Nullable FetchConnection freestLink(Predicate<FetchConnection> fit) {
    FetchConnection freest = null;
    for (int i = 0; i < links.size(); i++) {
      FetchConnection link = links.get(i);
      if (fit.test(link) && (freest == null || link.pending.size() < freest.pending.size())) {
        freest = link;
      }
    }
    return freest;
  }

  @Override
  public String toString() {
    String address = pair.remote.address().getHostAddress();
    return pair.local + " to " + pair.remote + " (" + address + ")";
  }
}
