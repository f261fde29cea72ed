package io.multirail.fetch;

import io.multirail.internal.connections.PeerConnections;
import io.multirail.memory.Landings;
import io.multirail.rail.Rail;
import io.multirail.status.PathStatus;
import io.multirail.transport.Transport;
import io.multirail.wire.Advertisement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * Pulls blocks from peers, in slices, over every path that works. It has no thread of its own:
 * callers, transports and {@link #tick} drive it. Any thread may call it.
 */
public final class Fetcher implements AutoCloseable {
  private final FetchContext context;
  private final Map<Advertisement, Peer> peers = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public Fetcher(
      FetchOptions options, Map<Rail, Transport> rails, Landings landings, LongSupplier clock) {
    context = new FetchContext(options, rails, landings, clock);
  }

  public FetchSession newSession() {
    return new Session(this::peerAt);
  }

  /** Tries every chosen or failed path to the peer now, standbys too. */
  public CompletableFuture<List<PathStatus>> probe(Advertisement address) {
    CompletableFuture<List<PathStatus>> result = new CompletableFuture<>();
    peerAt(address).probe(result);
    return result;
  }

  /**
   * To be called {@link io.multirail.health.Silence#TICKS_PER_STALL_TIMEOUT} times per stall
   * timeout, never making up for calls that were missed.
   */
  public void tick() {
    context.commons.tick();
    context.rounds.run(context.clock.getAsLong());
  }

  public Map<Rail, RailLoad> loads() {
    Map<Rail, RailLoad> loads = new HashMap<>();
    context.commons.localRails().forEach(local -> loads.put(local.rail(), new RailLoad(local)));
    PeerConnections.Tally tally =
        new PeerConnections.Tally() {
          @Override
          public void onWorkingPath(Rail local, boolean active) {
            Objects.requireNonNull(loads.get(local)).addWorkingPath(active);
          }

          @Override
          public void onFailedPath(Rail local, String why) {
            Objects.requireNonNull(loads.get(local)).addFailedPath(why);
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
  }

  private Peer peerAt(Advertisement address) {
    Peer peer = peers.get(address);
    if (peer == null) {
      peer =
          peers.computeIfAbsent(
              address, key -> new Peer(context, key, old -> peers.remove(key, old)));
    }
    if (closed) {
      peer.stop();
    }
    return peer;
  }
}
