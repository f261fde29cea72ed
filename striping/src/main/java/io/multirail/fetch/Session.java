package io.multirail.fetch;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.block.Destination;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.fetch.transfer.Order;
import io.multirail.wire.Advertisement;
import io.multirail.wire.Protocol;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's fetches. */
final class Session implements FetchSession {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  private final FetchContext context;
  private final Function<Advertisement, Peer> peers;

  @GuardedBy("this")
  private final Set<Fetch> unfinished = new LinkedHashSet<>();

  @GuardedBy("this")
  private boolean closed;

  Session(FetchContext context, Function<Advertisement, Peer> peers) {
    this.context = context;
    this.peers = peers;
  }

  @Override
  public void fetch(
      Advertisement peer, List<String> blockIds, Destination destination, FetchListener listener) {
    long arrived = listener.waitingSinceNanos().orElseGet(context.clock);
    Fetch fetch = new Fetch(this, blockIds, destination, listener, arrived, this::forget);
    try {
      if (!blockIds.isEmpty() && admit(fetch)) {
        start(fetch, peer, blockIds);
      }
    } catch (Throwable e) {
      fetch.failRest(Order.Fault.LOCAL, "Could not start a fetch from " + peer + ": " + e);
      LOG.error("Could not start a fetch from {}", peer, e);
    }
  }

  @Override
  public void close() {
    List<Fetch> cancelled;
    synchronized (this) {
      closed = true;
      cancelled = List.copyOf(unfinished);
    }
    Set<Peer> busy = new LinkedHashSet<>();
    cancelled.forEach(fetch -> fetch.cancel().ifPresent(busy::add));
    busy.forEach(peer -> peer.cancel(this));
  }

  private void start(Fetch fetch, Advertisement peer, List<String> blockIds) {
    List<String> fitting = new ArrayList<>(blockIds.size());
    for (String id : blockIds) {
      if (fitsTheWire(id)) {
        fitting.add(id);
      } else {
        fetch.fail(
            List.of(id),
            Order.Fault.BLOCK_UNAVAILABLE,
            "A block id has more than " + Protocol.MAX_ID_BYTES + " bytes");
      }
    }
    if (!fitting.isEmpty()) {
      fetch.start(peers.apply(peer), fitting);
    }
  }

  private synchronized boolean admit(Fetch fetch) {
    if (!closed) {
      context.deadlines.add(fetch);
      unfinished.add(fetch);
    }
    return !closed;
  }

  private synchronized void forget(Fetch fetch) {
    unfinished.remove(fetch);
    context.deadlines.remove(fetch);
  }

  private static boolean fitsTheWire(String id) {
    return id.length() <= Protocol.MAX_ID_BYTES / 3
        || id.getBytes(StandardCharsets.UTF_8).length <= Protocol.MAX_ID_BYTES;
  }
}
