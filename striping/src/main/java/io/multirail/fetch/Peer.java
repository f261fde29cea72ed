package io.multirail.fetch;

import io.multirail.config.SchedulerKind;
import io.multirail.fetch.connection.Request;
import io.multirail.fetch.connection.Silence;
import io.multirail.fetch.path.Path;
import io.multirail.fetch.path.PeerPaths;
import io.multirail.fetch.schedule.Scheduler;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.fetch.shared.Terms;
import io.multirail.fetch.transfer.Order;
import io.multirail.fetch.transfer.PeerTransfers;
import io.multirail.status.PathStatus;
import io.multirail.wire.Advertisement;
import io.multirail.wire.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One serving process: matches the transfers that wait for it with the connections that reach it.
 * Any thread may call it; all its state, and theirs, belongs to its {@link PeerLock}.
 */
final class Peer implements TickSchedule.Member {
  /** Failed paths are probed for this many stall timeouts after the last fetch. */
  private static final int PROBE_AFTER_USE = 10;

  /** What was learnt of a peer is kept for this many idle timeouts. */
  private static final int REMEMBER = 10;

  /** A check ends when each path has passed or failed, or after this many stall timeouts. */
  private static final int CHECK_LASTS = 5;

  enum Standing {
    SOUND,
    IN_TROUBLE,
    ABSENT
  }

  private final FetchOptions options;
  private final Terms terms;
  private final Advertisement address;
  private final TickSchedule rounds;
  private final Consumer<Peer> forget;
  private final PeerLock lock;
  private final PeerPaths connections;
  private final PeerTransfers transfers;
  private final Scheduler scheduler;
  private final PeerAvailability reach;
  private final List<CompletableFuture<List<PathStatus>>> probes = new ArrayList<>();
  private long lastUsedNanos;
  private long lastAnsweredCheckNanos;
  private long checkEndsNanos;
  private boolean checking;
  private final AtomicLong checks = new AtomicLong();
  private boolean inUse;
  private boolean inNextRound;
  private int ticksUnanswered;

  /** Of the peer's rails. Every fetch compares it, without the lock. */
  private volatile long knownRevision;

  Peer(FetchContext context, Advertisement address, Consumer<Peer> forget) {
    this.address = address;
    this.forget = forget;
    options = context.options;
    terms = options.terms;
    rounds = context.rounds;
    lock =
        new PeerLock(
            context.clock, this::dispatch, this::startAfresh, context.commons::wakeWaiting);
    connections = new PeerPaths(context.commons, lock, address, new ConnectionEvents());
    transfers =
        new PeerTransfers(
            terms,
            lock,
            address.name(),
            context.spilling,
            context.sizes,
            connections::releaseLease);
    scheduler = Scheduler.of(options.scheduler);
    reach = new PeerAvailability(terms.stallNanos);
    lastUsedNanos = lock.nowNanos();
    lastAnsweredCheckNanos = lastUsedNanos;
    knownRevision = address.revision();
  }

  void learn(Advertisement news) {
    if (news.revision() > knownRevision) {
      lock.change(() -> connections.learn(news));
    }
  }

  void onLocalRailsChanged() {
    lock.change(() -> {});
  }

  /** {@code wanted} is asked under the lock, so that a task's end cannot miss the order. */
  void fetch(Order order, List<String> blockIds, BooleanSupplier wanted) {
    lock.change(
        () -> {
          if (wanted.getAsBoolean()) {
            transfers.add(order, blockIds);
          }
        });
  }

  /** That time, or the peer's last delivery if that came later. It takes no lock. */
  long lastDeliveryAfter(long nanos) {
    return transfers.lastDeliveryAfter(nanos);
  }

  /** Whether a path works, and only this process's own limits keep anything from being asked. */
  boolean waitsForCredit() {
    return lock.read(
        () -> !transfers.isEmpty() && connections.hasAnsweringPath() && !connections.awaitsReply());
  }

  void expire(Order order, String silence) {
    lock.change(
        () -> {
          String why =
              reach.is(PeerAvailability.State.WAITING) ? whyUnreached() : address + " " + silence;
          transfers.fail(order, Order.Fault.PEER_UNREACHED, why);
        });
  }

  void cancel(Object task) {
    lock.change(() -> transfers.cancel(task));
  }

  void probe(CompletableFuture<List<PathStatus>> result) {
    lock.change(
        () -> {
          probes.add(result);
          if (!reach.is(PeerAvailability.State.STOPPED)) {
            connections.beginProbe();
          }
        });
  }

  Standing standing() {
    return lock.read(
        () ->
            connections.isAbsent()
                ? Standing.ABSENT
                : connections.hasFailedPaths() ? Standing.IN_TROUBLE : Standing.SOUND);
  }

  /** How many it has had. */
  long checks() {
    return checks.get();
  }

  void check() {
    lock.change(
        () -> {
          checks.incrementAndGet();
          if (!inUse && !reach.is(PeerAvailability.State.STOPPED)) {
            checking = true;
            checkEndsNanos = lock.nowNanos() + CHECK_LASTS * terms.stallNanos;
            connections.check();
          }
        });
  }

  void stop() {
    lock.change(() -> reach.moveTo(PeerAvailability.State.STOPPED));
  }

  int batchCount() {
    return lock.read(transfers::batchCount);
  }

  void report(PeerPaths.Tally tally) {
    lock.inspect(() -> connections.report(tally));
  }

  @Override
  public boolean look() {
    return lock.read(connections::look);
  }

  @Override
  public void tick(boolean stuck) {
    lock.change(
        () -> {
          inNextRound = false;
          connections.judge(stuck);
          if (checking && (!connections.needsTicks() || lock.nowNanos() - checkEndsNanos >= 0)) {
            checking = false;
            lastAnsweredCheckNanos =
                connections.hasAnsweringPath() ? lock.nowNanos() : lastAnsweredCheckNanos;
          }
          if (inUse) {
            checkPatience();
          } else if (!checking) {
            rest(lock.nowNanos() - lastUsedNanos);
          }
          if (probesFailedPaths()) {
            connections.probeFailedPaths();
          }
        });
  }

  /** A connected peer tells of its new rails itself; one that no path reaches cannot. */
  private void lookUpIfUnanswered() {
    ticksUnanswered = connections.hasAnsweringPath() ? 0 : ticksUnanswered + 1;
    Order order = transfers.oldestOrder();
    if (order != null && knownRevision > 0 && ticksUnanswered >= Silence.TICKS_PER_STALL_TIMEOUT) {
      ticksUnanswered = 0;
      lock.afterUnlock(() -> order.lookUpAgain(this::learn));
    }
  }

  private void checkPatience() {
    lookUpIfUnanswered();
    if (connections.prospect() != PeerPaths.Prospect.WAITING_FOR_ROOM) {
      reach.onTickInVain();
    }
    if (options.fallback && connections.isSilentFor(options.silenceBeforeFallback)) {
      transfers.failAll(Order.Fault.PEER_UNREACHED, address + " has gone silent on every path");
    }
  }

  /** Hangs up once the peer has been idle for long, and later has it forgotten. */
  private void rest(long idleNanos) {
    if (idleNanos <= terms.idleNanos) {
      rounds.includeAt(lastUsedNanos + terms.idleNanos, this);
      return;
    }
    connections.disconnect();
    long unheardNanos = Math.min(idleNanos, lock.nowNanos() - lastAnsweredCheckNanos);
    if (unheardNanos <= REMEMBER * terms.idleNanos) {
      rounds.includeAt(lock.nowNanos() - unheardNanos + REMEMBER * terms.idleNanos, this);
    } else {
      lock.afterUnlock(() -> forget.accept(this));
    }
  }

  /** Asks for all that the paths have credit for. It ends every change. */
  private void dispatch() {
    if (connections.followRails()) {
      reach.onNewPaths();
    }
    knownRevision = connections.address().revision();
    if (reach.is(PeerAvailability.State.STOPPED)) {
      transfers.failAll(Order.Fault.LOCAL, "The engine has stopped");
      connections.disconnect();
    }
    boolean used = inUse || !isIdle();
    if (!probes.isEmpty()) {
      finishProbes();
    }
    if (!transfers.isEmpty()) {
      match();
    }
    if (transfers.isEmpty()) {
      reach.onNoWork();
    }
    connections.settle();
    inUse = !isIdle();
    lastUsedNanos = used ? lock.nowNanos() : lastUsedNanos;
    if (!inNextRound && (used || checking || connections.needsTicks() || probesFailedPaths())) {
      inNextRound = true;
      rounds.include(this);
    }
  }

  private void match() {
    long now = lock.nowNanos();
    connections.connectFor(
        transfers.backlogBytes(connections.isOneOfMany() ? 0 : options.eagerBytes));
    List<Path> paths = connections.usablePaths(reach.allowsStandbys(now));
    if (paths.isEmpty()) {
      waitOrGiveUp(now);
      return;
    }
    reach.moveTo(
        connections.isActive(paths.get(0))
            ? PeerAvailability.State.REACHED
            : PeerAvailability.State.ON_STANDBY);
    for (int i = 0; i < paths.size(); i++) {
      paths.get(i).flow().age(now);
    }
    askForOpens(paths);
    askForSlices(paths, now);
  }

  private void askForOpens(List<Path> paths) {
    while (transfers.needsOpen()) {
      boolean many = connections.isOneOfMany();
      Path path =
          many && options.scheduler == SchedulerKind.ADAPTIVE
              ? onQuickestRail(paths)
              : scheduler.laneForOpen(paths, options.eagerBytes);
      if (path == null) {
        return;
      }
      // What one connection would carry anyway may as well come in one round trip.
      long hoped =
          many && options.eagerGrows
              ? Math.min(connections.unstripedBytes(), path.maxSliceBytes())
              : 0;
      path.ask(
          transfers.takeOpen(options.eagerBytes, (int) Math.min(hoped, Protocol.MAX_EAGER_BYTES)));
    }
  }

  /** Among many peers one path says little; it is the rail's queue that a reply waits in. */
  private @Nullable Path onQuickestRail(List<Path> paths) {
    Path best = null;
    for (int i = 0; i < paths.size(); i++) {
      Path path = paths.get(i);
      if (path.acceptsRequest()
          && (best == null
              || path.nanosOnRail(options.eagerBytes) < best.nanosOnRail(options.eagerBytes))) {
        best = path;
      }
    }
    return best;
  }

  private void askForSlices(List<Path> paths, long now) {
    long backlog = transfers.backlogBytes(0);
    while (backlog > 0 && transfers.needsSlice()) {
      Path path = scheduler.laneForSlice(paths, backlog, now);
      Request slice =
          path == null ? null : transfers.takeSlice(scheduler.sliceBytes(path, paths, backlog));
      if (path == null || slice == null) {
        return;
      }
      backlog -= slice.bytes();
      path.ask(slice);
    }
  }

  private void waitOrGiveUp(long now) {
    reach.onNoPath(now);
    if (reach.hasWaited(options.patience(connections.prospect()))) {
      // With a fallback at hand, later fetches need not wait again until a path passes.
      reach.moveTo(
          options.fallback ? PeerAvailability.State.GIVEN_UP : PeerAvailability.State.WAITING);
      transfers.failAll(Order.Fault.PEER_UNREACHED, whyUnreached());
    }
  }

  private String whyUnreached() {
    return "No rail reaches " + address + ": " + connections.giveUp();
  }

  /** A change has thrown halfway, so neither its transfers nor its connections can be trusted. */
  private void startAfresh(Throwable cause) {
    try {
      transfers.failAll(Order.Fault.LOCAL, "Fetching from " + address + " threw " + cause);
    } finally {
      rounds.include(this);
      connections.disconnect();
    }
  }

  private void finishProbes() {
    if (reach.is(PeerAvailability.State.STOPPED) || connections.continueProbe()) {
      List<PathStatus> status = connections.status();
      probes.forEach(probe -> lock.afterUnlock(() -> probe.complete(status)));
      probes.clear();
    }
  }

  private boolean isIdle() {
    return transfers.isEmpty() && probes.isEmpty();
  }

  private boolean probesFailedPaths() {
    long sinceUse = inUse ? 0 : lock.nowNanos() - lastUsedNanos;
    return connections.hasFailedPaths()
        && !reach.is(PeerAvailability.State.STOPPED)
        && sinceUse < Math.min(terms.idleNanos, PROBE_AFTER_USE * terms.stallNanos);
  }

  private final class ConnectionEvents implements PeerPaths.Owner {
    @Override
    public void onPathPassed(boolean active) {
      reach.onPathPassed(active);
    }

    @Override
    public void onTimeout(String why) {
      transfers.failAll(Order.Fault.PEER_UNREACHED, why);
    }

    @Override
    public boolean isIdle() {
      return Peer.this.isIdle();
    }
  }
}
