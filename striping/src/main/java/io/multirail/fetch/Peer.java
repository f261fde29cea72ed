package io.multirail.fetch;

import io.multirail.config.EngineOptions;
import io.multirail.config.SchedulerKind;
import io.multirail.fetch.connection.Request;
import io.multirail.fetch.path.Dialler;
import io.multirail.fetch.path.Path;
import io.multirail.fetch.path.PathSet;
import io.multirail.fetch.path.PeerAvailability;
import io.multirail.fetch.path.PeerAvailability.State;
import io.multirail.fetch.path.PeerPaths;
import io.multirail.fetch.schedule.Scheduler;
import io.multirail.fetch.shared.FetcherContext;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.fetch.transfer.Fetch;
import io.multirail.fetch.transfer.PeerTransfers;
import io.multirail.fetch.transfer.TaskTally;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.status.PathStatus;
import io.multirail.status.RailSnapshot;
import io.multirail.wire.Advertisement;
import io.multirail.wire.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One serving process: matches the transfers that wait for it with the connections that reach it.
 * Any thread may call it; all its state, and theirs, belongs to its {@link PeerLock}.
 */
final class Peer {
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

  private final EngineOptions options;
  private final PeerContext context;
  private final String name;
  private final TickSchedule ticks;
  private final Consumer<Peer> forget;
  private final PeerLock lock;
  private final PeerPaths network;
  private final PathSet pathSet;
  private final Dialler dialler;
  private final PeerTransfers transfers;
  private final Scheduler scheduler;
  private final PeerAvailability availability;
  private final List<CompletableFuture<List<PathStatus>>> probes = new ArrayList<>();
  private long lastUsedNanos;
  private long lastAnsweredCheckNanos;
  private long checkEndsNanos;
  private boolean checking;

  /** How many it has had. */
  final AtomicLong checks = new AtomicLong();

  private boolean inUse;
  private boolean inNextRound;
  private int ticksUnanswered;

  /** Of the peer's rails. Every fetch compares it, without the lock. */
  private volatile long knownRevision;

  Peer(FetcherContext shared, TickSchedule ticks, Advertisement address, Consumer<Peer> forget) {
    this.ticks = ticks;
    this.forget = forget;
    name = address.name;
    options = shared.options;
    lock = new PeerLock(shared.clock, this::dispatch, this::startAfresh, shared::wakeWaiting);
    context = new PeerContext(shared, lock, address, this::giveUpOffer);
    network = new PeerPaths(context);
    transfers = new PeerTransfers(context);
    scheduler = Scheduler.of(options.scheduler);
    availability = network.availability;
    pathSet = network.paths;
    dialler = network.dialler;
    lastUsedNanos = lock.nowNanos();
    lastAnsweredCheckNanos = lastUsedNanos;
    knownRevision = address.revision;
  }

  void learn(Advertisement news) {
    if (news.revision > knownRevision) {
      lock.change(() -> context.learn(news));
    }
  }

  void onLocalRailsChanged() {
    lock.change(() -> {});
  }

  void fetch(Fetch fetch, List<String> blockIds) {
    lock.change(() -> transfers.add(fetch, blockIds));
  }

  /** Whether a path works, and only this process's own limits keep anything from being asked. */
  boolean waitsForCredit() {
    return lock.read(
        () -> !transfers.isEmpty() && pathSet.hasAnsweringPath() && !network.awaitsReply());
  }

  void expire(Fetch fetch, Cause silence) {
    lock.change(
        () -> transfers.fail(fetch, availability.is(State.WAITING) ? network.giveUp() : silence));
  }

  void cancel(TaskTally task) {
    lock.change(() -> transfers.cancel(task));
  }

  CompletableFuture<List<PathStatus>> probe() {
    CompletableFuture<List<PathStatus>> result = new CompletableFuture<>();
    lock.change(
        () -> {
          probes.add(result);
          if (!isStopped()) {
            network.beginProbe();
          }
        });
    return result;
  }

  Standing standing() {
    return lock.read(
        () ->
            network.isAbsent()
                ? Standing.ABSENT
                : !pathSet.failed().isEmpty() ? Standing.IN_TROUBLE : Standing.SOUND);
  }

  void check() {
    lock.change(
        () -> {
          checks.incrementAndGet();
          if (!inUse && !isStopped()) {
            checking = true;
            checkEndsNanos = lock.nowNanos() + CHECK_LASTS * options.stallNanos;
            network.check();
          }
        });
  }

  void stop() {
    lock.change(() -> availability.moveTo(State.STOPPED));
  }

  int batchCount() {
    return lock.read(transfers::batchCount);
  }

  void report(Map<String, RailSnapshot> rails, BiConsumer<Rail, Cause> problems) {
    synchronized (lock) {
      network.report(rails, problems);
    }
  }

  boolean look() {
    return lock.read(network::look);
  }

  void tick(boolean stuck) {
    lock.change(
        () -> {
          inNextRound = false;
          network.judge(stuck).ifPresent(transfers::failAll);
          if (checking && (!network.needsTicks() || lock.nowNanos() - checkEndsNanos >= 0)) {
            checking = false;
            lastAnsweredCheckNanos =
                pathSet.hasAnsweringPath() ? lock.nowNanos() : lastAnsweredCheckNanos;
          }
          if (inUse) {
            checkPatience();
          } else if (!checking) {
            rest(lock.nowNanos() - lastUsedNanos);
          }
          if (probesFailedPaths()) {
            network.probeFailedPaths();
          }
        });
  }

  /** A connected peer tells of its new rails itself; one that no path reaches cannot. */
  private void lookUpIfUnanswered() {
    ticksUnanswered = pathSet.hasAnsweringPath() ? 0 : ticksUnanswered + 1;
    Fetch fetch = transfers.oldestFetch();
    if (fetch != null
        && knownRevision > 0
        && ticksUnanswered >= EngineOptions.TICKS_PER_STALL_TIMEOUT) {
      ticksUnanswered = 0;
      lock.afterUnlock(() -> fetch.listener.lookUpAgain(this::learn));
    }
  }

  private void checkPatience() {
    lookUpIfUnanswered();
    if (!network.waitsForRoom()) {
      availability.onTickInVain();
    }
    if (options.fallback && network.isSilentForTooLong()) {
      transfers.failAll(new Cause(Code.PEER_SLOW, name + " has gone silent on every path"));
    }
  }

  /** Hangs up once the peer has been idle for long, and later has it forgotten. */
  private void rest(long idleNanos) {
    if (idleNanos <= options.idleNanos) {
      ticks.includeAt(lastUsedNanos + options.idleNanos, this);
      return;
    }
    pathSet.disconnect();
    long unheardNanos = Math.min(idleNanos, lock.nowNanos() - lastAnsweredCheckNanos);
    if (unheardNanos <= REMEMBER * options.idleNanos) {
      ticks.includeAt(lock.nowNanos() - unheardNanos + REMEMBER * options.idleNanos, this);
    } else {
      lock.afterUnlock(() -> forget.accept(this));
    }
  }

  /** Asks for all that the paths have credit for. It ends every change. */
  private void dispatch() {
    if (pathSet.followRails()) {
      availability.onNewPaths();
    }
    knownRevision = context.address.revision;
    if (isStopped()) {
      transfers.failAll(Fetcher.STOPPED);
      pathSet.disconnect();
    }
    boolean used = inUse || !isIdle();
    if (!probes.isEmpty()) {
      finishProbes();
    }
    if (!transfers.isEmpty()) {
      match();
    }
    if (transfers.isEmpty()) {
      availability.onNoWork();
    }
    network.settle(isIdle());
    inUse = !isIdle();
    lastUsedNanos = used ? lock.nowNanos() : lastUsedNanos;
    if (!inNextRound && (used || checking || network.needsTicks() || probesFailedPaths())) {
      inNextRound = true;
      ticks.include(this);
    }
  }

  private void match() {
    long now = lock.nowNanos();
    dialler.connectFor(transfers.backlogBytes(dialler.isOneOfMany() ? 0 : options.eagerBytes));
    List<Path> paths = pathSet.usable(availability.allowsStandbys(now));
    if (paths.isEmpty()) {
      waitOrGiveUp(now);
      return;
    }
    availability.moveTo(pathSet.active().contains(paths.get(0)) ? State.REACHED : State.ON_STANDBY);
    for (int i = 0; i < paths.size(); i++) {
      paths.get(i).flow().age(now);
    }
    askForOpens(paths);
    askForSlices(paths, now);
  }

  private void askForOpens(List<Path> paths) {
    while (transfers.needsOpen()) {
      boolean many = dialler.isOneOfMany();
      Path path =
          many && options.scheduler == SchedulerKind.ADAPTIVE
              ? onQuickestRail(paths)
              : scheduler.laneForOpen(paths, options.eagerBytes);
      if (path == null) {
        return;
      }
      // What one connection would carry anyway may as well come in one round trip.
      long hoped =
          many && options.eagerGrows ? Math.min(dialler.unstripedBytes(), path.maxSliceBytes()) : 0;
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
    availability.onNoPath(now);
    if (availability.hasWaited(network.patience())) {
      // With a fallback at hand, later fetches need not wait again until a path passes.
      availability.moveTo(options.fallback ? State.GIVEN_UP : State.WAITING);
      transfers.failAll(network.giveUp());
    }
  }

  private void giveUpOffer() {
    network.giveUpOffer();
  }

  private boolean isStopped() {
    return availability.is(State.STOPPED);
  }

  /** A change has thrown halfway, so neither its transfers nor its connections can be trusted. */
  private void startAfresh(Throwable cause) {
    try {
      transfers.failAll(new Cause(Code.LOCAL_FAULT, "Fetching from " + name + " threw " + cause));
    } finally {
      ticks.include(this);
      pathSet.disconnect();
    }
  }

  private void finishProbes() {
    if (isStopped() || network.continueProbe()) {
      List<PathStatus> status = pathSet.status();
      probes.forEach(probe -> lock.afterUnlock(() -> probe.complete(status)));
      probes.clear();
    }
  }

  private boolean isIdle() {
    return transfers.isEmpty() && probes.isEmpty();
  }

  private boolean probesFailedPaths() {
    long sinceUse = inUse ? 0 : lock.nowNanos() - lastUsedNanos;
    return !pathSet.failed().isEmpty()
        && !isStopped()
        && sinceUse < Math.min(options.idleNanos, PROBE_AFTER_USE * options.stallNanos);
  }

  @Override
  public String toString() {
    return name;
  }
}
