package io.multirail.fetch;

import io.multirail.block.FetchSession;
import io.multirail.config.EngineOptions;
import io.multirail.config.Settings;
import io.multirail.fetch.shared.FetcherContext;
import io.multirail.fetch.shared.LocalRail;
import io.multirail.host.RouteLookup;
import io.multirail.memory.Landings;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.select.Protection;
import io.multirail.status.PathStatus;
import io.multirail.status.RailSnapshot;
import io.multirail.transport.Transport;
import io.multirail.wire.Advertisement;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.LongSupplier;

/**
 * Pulls blocks from peers, in slices, over every path that works. It has no thread of its own:
 * callers, transports and {@link #tick} drive it. Any thread may call it.
 */
public final class Fetcher implements AutoCloseable {
  static final Cause STOPPED = new Cause(Code.LOCAL_FAULT, "The engine has stopped");
  private static final int SOUND_PEERS_PER_CHECK = 2;
  private static final int TROUBLED_PEERS_PER_CHECK = 16;

  /** Of two things that keep a rail from its peers, the greater is shown. */
  private static final Comparator<Cause> GRAVITY =
      Comparator.comparing(Cause::isPathFailure).thenComparing(why -> why.code == Code.HELD_BACK);

  public final FetcherContext context;
  final Deadlines deadlines;
  private final TickSchedule ticks = new TickSchedule();

  /** By process, or by advertisement where that fixes the rails. */
  private final Map<Object, Peer> peers = new ConcurrentHashMap<>();

  private volatile boolean closed;

  /** It has no rails until {@link #use}. */
  public Fetcher(EngineOptions options, Landings landings, RouteLookup routes, LongSupplier clock) {
    context = new FetcherContext(options, landings, routes, clock);
    deadlines = new Deadlines(options.peerTimeoutNanos, clock.getAsLong());
  }

  public FetchSession newSession() {
    return new Session(this);
  }

  /** Tries every chosen or failed path to the peer now, standbys too. */
  public CompletableFuture<List<PathStatus>> probe(Advertisement address) {
    return peerAt(address).probe();
  }

  /** Call it every {@link EngineOptions#tickNanos}, and never make up for a missed call. */
  public void tick() {
    Collection<LocalRail> rails = context.rails.values();
    long now = context.clock.getAsLong();
    deadlines.tick(rails.stream().mapToLong(rail -> rail.fetchedBytes.sum()).sum(), now);
    context.budget.tick();
    rails.forEach(rail -> rail.tick(context.options.tickNanos, now));
    context.wakeWaiting();
    ticks.run(context.clock.getAsLong());
  }

  /**
   * Tries the paths to a few known peers, so that the status stays true while nothing is fetched.
   * Successive calls go round all peers, and those with a failed path get turns of their own.
   */
  public void checkSomePeers() {
    check(Peer.Standing.SOUND, SOUND_PEERS_PER_CHECK);
    check(Peer.Standing.IN_TROUBLE, TROUBLED_PEERS_PER_CHECK);
  }

  /** Goes on with these rails. Paths on the others finish what they carry. One thread at a time. */
  public void use(Map<Rail, Transport> rails, Settings settings, Protection protection) {
    context.use(rails, settings, protection);
    peers.values().forEach(Peer::onLocalRailsChanged);
  }

  /** To be called every few milliseconds once a rail has had a {@code maxRate}. */
  public void pace() {
    context.rails.values().forEach(rail -> rail.allowance.refill(context.clock.getAsLong()));
    context.wakeWaiting();
  }

  /** Adds what fetching has shown to these snapshots, which are by the rails' names. */
  public void describe(Map<String, RailSnapshot> snapshots) {
    Map<String, Cause> problems = new HashMap<>();
    BiConsumer<Rail, Cause> worst =
        (rail, why) -> problems.merge(rail.name, why, BinaryOperator.maxBy(GRAVITY));
    peers.values().forEach(peer -> peer.report(snapshots, worst));
    for (LocalRail rail : context.rails.values()) {
      Optional.ofNullable(snapshots.get(rail.name))
          .ifPresent(snapshot -> rail.describe(snapshot, problems.get(rail.name)));
    }
  }

  public int connectionCount() {
    return context.budget.taken();
  }

  public int unfinishedBatchCount() {
    return peers.values().stream().mapToInt(Peer::batchCount).sum();
  }

  /** Fails all fetches, those still to come too, and hangs up. */
  @Override
  public void close() {
    closed = true;
    peers.values().forEach(Peer::stop);
    deadlines.failAll(STOPPED);
  }

  Peer peerAt(Advertisement address) {
    Object key = address.revision > 0 ? address.processId : address;
    Peer peer = peers.get(key);
    if (peer == null) {
      peer =
          peers.computeIfAbsent(
              key, any -> new Peer(context, ticks, address, old -> peers.remove(key, old)));
    }
    peer.learn(address);
    if (closed) {
      peer.stop();
    }
    return peer;
  }

  private void check(Peer.Standing standing, int count) {
    peers.values().stream()
        .filter(peer -> peer.standing() == standing)
        .sorted(Comparator.comparingLong(peer -> peer.checks.get()))
        .limit(count)
        .forEach(Peer::check);
  }
}
