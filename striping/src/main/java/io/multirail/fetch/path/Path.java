package io.multirail.fetch.path;

import static java.util.stream.Collectors.toList;

import io.multirail.fetch.connection.ClientHandshake;
import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.connection.Request;
import io.multirail.fetch.schedule.Flow;
import io.multirail.fetch.schedule.Lane;
import io.multirail.fetch.shared.ConnectionBudget;
import io.multirail.fetch.shared.LocalRail;
import io.multirail.fetch.shared.PathFailure;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.fetch.shared.ProbeMemory;
import io.multirail.rail.Egress;
import io.multirail.rail.RailPair;
import io.multirail.select.PathSelector;
import io.multirail.transport.HostLimitException;
import java.net.NoRouteToHostException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A local rail paired with a peer's: its connections, traffic and health. Under the peer's lock.
 */
public final class Path implements Lane {
  /** Hears of what concerns the peer's other paths too. */
  interface Owner {
    void onPassed(Path path, boolean readmitted);

    void onFailed(Path path, boolean wasUp);

    void onLinkClosed();

    void onServerFull();

    Egress egressOf(Path path);
  }

  private enum State {
    WORKING,
    /** A limit at either end has cost it a dial, so the next one waits a little. */
    BACKING_OFF,
    /** Only probes are dialled. */
    FAILED,
    /** One of its rails is drained or gone. It only finishes what it carries. */
    WITHDRAWN;

    boolean mayBecome(State next) {
      return this != WITHDRAWN && (this != FAILED || next != BACKING_OFF);
    }
  }

  /** A server that hangs up on so many handshakes in a row is not merely busy. */
  private static final int DROPPED_HANDSHAKES_TO_FAIL = 5;

  private static final int REDIALS_AT_ONCE = 2;

  /** In the words of TCP, of RDMA and of the handshake. */
  private static final Pattern NOBODY_THERE =
      Pattern.compile("Connection refused|RDMA_CM_EVENT_REJECTED|another process answers");

  final RailPair pair;
  final LocalRail rail;
  final int remotePort;
  private final PeerContext scope;
  private final Owner owner;
  private final PathHealth health;
  private final Flow flow;
  private final List<FetchConnection> links = new ArrayList<>();
  private final FetchConnection.Owner linkEvents = new LinkEvents();
  private State state = State.WORKING;
  private long backOffEndNanos;
  private String backOffCause = "";
  private int droppedHandshakes;
  private int maxSliceBytes;
  private boolean lostConnection;

  Path(PeerContext scope, Owner owner, RailPair pair, boolean firstChoice) {
    this.scope = scope;
    this.owner = owner;
    this.pair = pair;
    remotePort = scope.address.addressOf(pair.remote()).getPort();
    rail = scope.commons.localRail(pair.local());
    flow = new Flow(pair.bandwidthMbps(), pair.latencyMicros(), scope.nowNanos());
    flow.limitTo(pair.local().maxRateMbps());
    flow.limitTo(pair.remote().maxRateMbps());
    ProbeMemory probes = scope.commons.probes;
    health = new PathHealth(scope.terms.stallNanos, firstChoice, probes.hasWorked(pair));
    PathFailure known = probes.knownFailure(pair);
    if (known != null) {
      moveTo(State.FAILED);
      health.onFailure(known, scope.nowNanos() - scope.terms.stallNanos);
    }
  }

  @Override
  public Flow flow() {
    return flow;
  }

  /** If only the rail's credit holds it back, the peer dispatches again in its turn. */
  @Override
  public boolean acceptsRequest() {
    return freestLink(FetchConnection::acceptsRequest) != null
        && rail.credit.admitsOrQueues(scope.lock);
  }

  @Override
  public int maxSliceBytes() {
    return maxSliceBytes;
  }

  /** Only after {@link #acceptsRequest}. */
  public void ask(Request request) {
    Objects.requireNonNull(freestLink(FetchConnection::acceptsRequest)).ask(request);
  }

  /** How long its rail needs for what all peers have asked, and for that many more bytes. */
  public double nanosOnRail(int bytes) {
    return rail.nanosToFinish(bytes) + delayNanos();
  }

  /** What a small request would wait, by its own replies or by those of its whole rail. */
  double delayNanos() {
    return Math.max(flow.delayNanos(), rail.roundTripNanos());
  }

  List<FetchConnection> links() {
    return links;
  }

  boolean hasLinks() {
    return !links.isEmpty();
  }

  boolean isUp() {
    return freestLink(FetchConnection::isReady) != null;
  }

  boolean keepsUp() {
    return freestLink(FetchConnection::lags) == null;
  }

  boolean hasFailed() {
    return state == State.FAILED;
  }

  boolean isProven() {
    return health.isProven();
  }

  /** Many networks drop link-local packets, so such a path is not until one has passed. */
  boolean isExpected() {
    return health.isExpected() && (!isLinkLocal() || rail.reachedByLinkLocal);
  }

  boolean isCapped() {
    return pair.local().maxRateMbps() > 0 || pair.remote().maxRateMbps() > 0;
  }

  boolean isLinkLocal() {
    return pair.local().standsFor().isPresent();
  }

  /** Whether its failure would tell of a fault, and not merely of a guess that was wrong. */
  boolean shouldWork() {
    return isProven()
        || (isExpected()
            && !isLinkLocal()
            && !PathSelector.isGuess(pair, scope.commons.localEnd().settings));
  }

  boolean isWithdrawn() {
    return state == State.WITHDRAWN;
  }

  void withdraw() {
    moveTo(State.WITHDRAWN);
    List.copyOf(links).forEach(FetchConnection::retire);
  }

  boolean mayDial() {
    return state != State.BACKING_OFF || scope.nowNanos() - backOffEndNanos >= 0;
  }

  /** True once after a connection was lost with an answer owed. */
  boolean takeLoss() {
    boolean lost = lostConnection;
    lostConnection = false;
    return lost;
  }

  boolean isProbeDue(boolean needed) {
    return health.isProbeDue(needed, scope.nowNanos());
  }

  boolean failedAs(PathFailure.Kind kind) {
    PathFailure failure = health.failure();
    return failure != null && failure.kind == kind;
  }

  /** The network answered, and said that the peer's process is not there. */
  boolean foundNobody() {
    PathFailure failure = health.failure();
    return failure != null && NOBODY_THERE.matcher(failure.reason).find();
  }

  /** It has failed, yet nothing says that the peer is gone: few probes have met an error. */
  boolean mayAwaitPausedPeer() {
    boolean errorUnconfirmed =
        failedAs(PathFailure.Kind.ERROR) && (hasLinks() || !health.keepsFailingProbes());
    return health.isExpected() && (errorUnconfirmed || failedAs(PathFailure.Kind.SILENT));
  }

  String whyDown() {
    PathFailure failure = health.failure();
    if (failure != null) {
      return failure.reason;
    }
    if (state == State.BACKING_OFF) {
      return backOffCause;
    }
    return hasLinks() ? "no answer yet" : "not connected; maxConnections may be too low";
  }

  boolean connect(ConnectionBudget.Need need) {
    if (!mayDial() || !scope.account.tryTake(need)) {
      return false;
    }
    try {
      links.add(new FetchConnection(scope, linkEvents, pair, owner.egressOf(this), rail, flow));
    } catch (RuntimeException | Error e) {
      scope.account.giveBack();
      throw e;
    }
    rail.connections.incrementAndGet();
    return true;
  }

  /**
   * Others of its connections answer, so the wire is whole. A firewall may have forgotten these.
   */
  void dropSilentLinks() {
    if (health.onConnectionLost()) {
      fail(new PathFailure(PathFailure.Kind.SILENT, "its connections keep going silent"));
    } else {
      links.stream()
          .filter(link -> link.silence().isSuspect())
          .collect(toList())
          .forEach(this::close);
    }
  }

  /** Hangs up, and hands the unanswered requests back. */
  void disconnect() {
    List.copyOf(links).forEach(this::drop);
    owner.onLinkClosed();
  }

  void close(FetchConnection link) {
    drop(link);
    owner.onLinkClosed();
  }

  void fail(PathFailure failure) {
    boolean wasUp = isUp();
    disconnect();
    if (isWithdrawn()) {
      return;
    }
    moveTo(State.FAILED);
    scope.commons.probes.onFailed(pair, failure);
    if (health.onFailure(failure, scope.nowNanos())) {
      rail.setDoubted(failure.kind == PathFailure.Kind.SILENT && isExpected());
      owner.onFailed(this, wasUp);
    }
  }

  @Nullable FetchConnection freestLink(Predicate<FetchConnection> fit) {
    FetchConnection freest = null;
    for (int i = 0; i < links.size(); i++) {
      FetchConnection link = links.get(i);
      if (fit.test(link) && (freest == null || link.pending().size() < freest.pending().size())) {
        freest = link;
      }
    }
    return freest;
  }

  @Override
  public String toString() {
    return String.format(
        "%s to %s (%s)",
        pair.local().name(), pair.remote().name(), pair.remote().address().getHostAddress());
  }

  private void drop(FetchConnection link) {
    links.remove(link);
    rail.connections.decrementAndGet();
    scope.account.giveBack();
    link.close();
  }

  private void backOff(FetchConnection link, int ticks, String cause) {
    close(link);
    if (!hasFailed()) {
      moveTo(State.BACKING_OFF);
      backOffEndNanos = scope.nowNanos() + ticks * scope.terms.tickNanos;
      backOffCause = cause;
    }
  }

  private void moveTo(State next) {
    if (!state.mayBecome(next)) {
      throw new IllegalStateException("A path that is " + state + " cannot be " + next);
    }
    state = next;
  }

  private static String describe(@Nullable Throwable cause) {
    if (cause == null) {
      return "the peer closed the connection";
    }
    if (cause instanceof NoRouteToHostException) {
      return "no route to it, or the link is down";
    }
    return cause.getMessage() == null ? cause.toString() : cause.getMessage();
  }

  private final class LinkEvents implements FetchConnection.Owner {
    @Override
    public void onLinkReady(int serversMaxSliceBytes) {
      maxSliceBytes = Math.min(scope.terms.maxSliceBytes, serversMaxSliceBytes);
      moveTo(State.WORKING);
      droppedHandshakes = 0;
      scope.commons.probes.onPassed(pair);
      rail.setDoubted(false);
      rail.onHeard();
      if (isLinkLocal()) {
        rail.reachedByLinkLocal = true;
      }
      boolean readmitted = health.onProbePassed(scope.nowNanos());
      if (readmitted) {
        flow.restart(scope.nowNanos());
      }
      owner.onPassed(Path.this, readmitted);
    }

    /** A connection that had opened is redialled a few times before its path is blamed. */
    @Override
    public void onLinkLost(FetchConnection link, @Nullable Throwable cause) {
      String error = describe(cause);
      if (isWithdrawn()) {
        close(link);
      } else if (cause instanceof HostLimitException || cause instanceof OutOfMemoryError) {
        backOff(link, 1, error);
        scope.commons.budget.onHostLimit();
      } else if (cause instanceof ClientHandshake.RefusedException) {
        fail(new PathFailure(PathFailure.Kind.REFUSED, error));
      } else if (cause instanceof ProtocolException
          || hasFailed()
          || link.is(FetchConnection.State.DIALLING)) {
        fail(new PathFailure(PathFailure.Kind.ERROR, error));
      } else if (link.is(FetchConnection.State.GREETING)) {
        onHandshakeDropped(link, error);
      } else if (link.is(FetchConnection.State.RETIRING) || !link.isOwedAnswer()) {
        close(link);
      } else if (health.onConnectionLost()) {
        fail(new PathFailure(PathFailure.Kind.ERROR, error));
      } else {
        lostConnection = true;
        disconnect(); // What hit it hits its siblings too, and is to count once.
      }
    }

    @Override
    public void onServerFull() {
      owner.onServerFull();
    }

    @Override
    public void onLinkDrained(FetchConnection link) {
      close(link);
    }

    @Override
    public void onReply() {
      health.onReply();
    }

    private void onHandshakeDropped(FetchConnection link, String error) {
      scope.serverRoom.onHandshakeDropped(scope.nowNanos());
      droppedHandshakes += isUp() ? 0 : 1;
      if (droppedHandshakes < DROPPED_HANDSHAKES_TO_FAIL) {
        backOff(link, isUp() || droppedHandshakes > REDIALS_AT_ONCE ? 1 : 0, error);
      } else {
        fail(new PathFailure(PathFailure.Kind.ERROR, error));
      }
    }
  }
}
