package io.multirail.fetch;

import static java.util.stream.Collectors.groupingBy;

import io.multirail.block.FetchSession;
import io.multirail.config.Settings;
import io.multirail.fetch.path.PeerPaths;
import io.multirail.fetch.shared.LocalRail;
import io.multirail.host.RouteLookup;
import io.multirail.memory.Landings;
import io.multirail.rail.Rail;
import io.multirail.select.Protection;
import io.multirail.status.PathStatus;
import io.multirail.transport.Transport;
import io.multirail.wire.Advertisement;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * Pulls blocks from peers, in slices, over every path that works. It has no thread of its own:
 * callers, transports and {@link #tick} drive it. Any thread may call it.
 */
public final class Fetcher implements AutoCloseable {
  private static final int SOUND_PEERS_PER_CHECK = 2;
  private static final int TROUBLED_PEERS_PER_CHECK = 16;

  private final FetchContext context;

  /** By process, or by advertisement where that fixes the rails. */
  private final Map<Object, Peer> peers = new ConcurrentHashMap<>();

  private volatile boolean closed;

  public Fetcher(
      FetchOptions options,
      Map<Rail, Transport> rails,
      Landings landings,
      RouteLookup routes,
      LongSupplier clock) {
    context = new FetchContext(options, rails, landings, routes, clock);
  }

  public FetchSession newSession() {
    return new Session(context, this::peerAt);
  }

  /** Tries every chosen or failed path to the peer now, standbys too. */
  public CompletableFuture<List<PathStatus>> probe(Advertisement address) {
    CompletableFuture<List<PathStatus>> result = new CompletableFuture<>();
    peerAt(address).probe(result);
    return result;
  }

  /**
   * To be called {@link io.multirail.fetch.connection.Silence#TICKS_PER_STALL_TIMEOUT} times per
   * stall timeout, never making up for calls that were missed.
   */
  public void tick() {
    context.deadlines.tick(
        context.commons.localRails().stream().mapToLong(LocalRail::fetchedBytes).sum(),
        context.clock.getAsLong());
    context.commons.tick(context.clock.getAsLong());
    context.rounds.run(context.clock.getAsLong());
  }

  /**
   * Tries the paths to a few known peers, so that the status stays true while nothing is fetched.
   * Successive calls go round all peers, and those with a failed path get turns of their own.
   */
  public void checkSomePeers() {
    Map<Peer.Standing, List<Peer>> byStanding =
        peers.values().stream().collect(groupingBy(Peer::standing));
    Map.of(
            Peer.Standing.SOUND,
            SOUND_PEERS_PER_CHECK,
            Peer.Standing.IN_TROUBLE,
            TROUBLED_PEERS_PER_CHECK)
        .forEach(
            (standing, count) ->
                byStanding.getOrDefault(standing, List.of()).stream()
                    .sorted(Comparator.comparingLong(Peer::checks))
                    .limit(count)
                    .forEach(Peer::check));
  }

  /** Goes on with these rails. Paths on the others finish what they carry. One thread at a time. */
  public void use(Map<Rail, Transport> rails, Settings settings, Protection protection) {
    context.commons.use(rails, settings, protection, context.clock.getAsLong());
    peers.values().forEach(Peer::onLocalRailsChanged);
  }

  /** The job's addresses to which its traffic has been found protected since the last call. */
  public List<InetAddress> takeProtectedPeers() {
    return context.commons.takeProtectedPeers();
  }

  /** To be called every few milliseconds once a rail has had a {@code maxRate}. */
  public void pace() {
    context.commons.refill(context.clock.getAsLong());
  }

  /** Of every rail that it has had, as that last was. */
  public Map<Rail, RailLoad> loads() {
    Map<Rail, RailLoad> loads = new HashMap<>();
    Map<String, RailLoad> byName = new HashMap<>();
    for (LocalRail local : context.commons.localRails()) {
      RailLoad load = new RailLoad(local);
      loads.put(local.rail(), load);
      byName.put(local.rail().name(), load);
    }
    PeerPaths.Tally tally =
        new PeerPaths.Tally() {
          @Override
          public void onWorkingPath(Rail local, boolean active) {
            loadOf(local).ifPresent(load -> load.addWorkingPath(active));
          }

          @Override
          public void onFailedPath(Rail local, String why) {
            loadOf(local).ifPresent(load -> load.addFailedPath(why));
          }

          @Override
          public void onWrongGuess(Rail local, String why) {
            loadOf(local).ifPresent(load -> load.addWrongGuess(why));
          }

          @Override
          public void onHeldBack(Rail local, String why) {
            loadOf(local).ifPresent(load -> load.addHeldBack(why));
          }

          /** Absent for a rail that has been added meanwhile. */
          private Optional<RailLoad> loadOf(Rail local) {
            return Optional.ofNullable(byName.get(local.name()));
          }
        };
    peers.values().forEach(peer -> peer.report(tally));
    return loads;
  }

  public int connectionCount() {
    return context.commons.connectionCount();
  }

  public int unfinishedBatchCount() {
    return peers.values().stream().mapToInt(Peer::batchCount).sum();
  }

  /** Fails all fetches, those still to come too, and hangs up. */
  @Override
  public void close() {
    closed = true;
    peers.values().forEach(Peer::stop);
    context.deadlines.failAll("The engine has stopped");
  }

  private Peer peerAt(Advertisement address) {
    Object key = address.revision() > 0 ? address.processId() : address;
    Peer peer = peers.get(key);
    if (peer == null) {
      peer =
          peers.computeIfAbsent(
              key, any -> new Peer(context, address, old -> peers.remove(key, old)));
    }
    peer.learn(address);
    if (closed) {
      peer.stop();
    }
    return peer;
  }
}
