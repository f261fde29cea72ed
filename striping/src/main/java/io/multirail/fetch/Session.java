package io.multirail.fetch;

import static java.util.stream.Collectors.partitioningBy;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.block.Destination;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.fetch.transfer.Fetch;
import io.multirail.fetch.transfer.TaskTally;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.wire.Advertisement;
import io.multirail.wire.Protocol;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's fetches. */
final class Session implements FetchSession {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final Cause ID_TOO_LONG =
      new Cause(
          Code.BLOCK_UNAVAILABLE, "A block id has more than " + Protocol.MAX_ID_BYTES + " bytes");

  private final Fetcher fetcher;
  private final TaskTally task = new TaskTally();

  @GuardedBy("this")
  private final Map<Fetch, Peer> unfinished = new LinkedHashMap<>();

  @GuardedBy("this")
  private boolean closed;

  Session(Fetcher fetcher) {
    this.fetcher = fetcher;
  }

  @Override
  public void fetch(
      Advertisement address,
      List<String> blockIds,
      Destination destination,
      FetchListener listener) {
    long arrived = listener.waitingSinceNanos().orElseGet(fetcher.context.clock);
    Fetch fetch = new Fetch(task, blockIds, destination, listener, arrived, this::forget);
    try {
      Peer peer = fetcher.peerAt(address);
      if (!blockIds.isEmpty() && admit(fetch, peer)) {
        Map<Boolean, List<String>> byFit =
            blockIds.stream().collect(partitioningBy(Session::fitsTheWire));
        fetch.fail(byFit.getOrDefault(false, List.of()), ID_TOO_LONG);
        peer.fetch(fetch, byFit.getOrDefault(true, List.of()));
      }
    } catch (Throwable e) {
      fetch.failRest(new Cause(Code.LOCAL_FAULT, "Could not fetch from " + address + ": " + e));
      LOG.error("Could not start a fetch from {}", address, e);
    }
  }

  @Override
  public Map<String, Long> fetchedBytes() {
    return task.bytesByRail();
  }

  @Override
  public void close() {
    Map<Fetch, Peer> cancelled;
    synchronized (this) {
      closed = true;
      cancelled = new LinkedHashMap<>(unfinished);
    }
    cancelled.keySet().forEach(Fetch::cancel);
    cancelled.values().stream().distinct().forEach(peer -> peer.cancel(task));
  }

  private synchronized boolean admit(Fetch fetch, Peer peer) {
    if (!closed) {
      fetcher.deadlines.unfinished.put(fetch, peer);
      unfinished.put(fetch, peer);
    }
    return !closed;
  }

  private synchronized void forget(Fetch fetch) {
    unfinished.remove(fetch);
    fetcher.deadlines.unfinished.remove(fetch);
  }

  private static boolean fitsTheWire(String id) {
    return id.length() <= Protocol.MAX_ID_BYTES / 3
        || id.getBytes(StandardCharsets.UTF_8).length <= Protocol.MAX_ID_BYTES;
  }
}
