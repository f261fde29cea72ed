package io.multirail.fetch.shared;

import io.multirail.block.Destination;
import io.multirail.config.EngineOptions;
import io.multirail.config.Settings;
import io.multirail.host.HostLimits;
import io.multirail.host.RouteLookup;
import io.multirail.memory.Landings;
import io.multirail.rail.Rail;
import io.multirail.rail.RateLimiter;
import io.multirail.select.Protection;
import io.multirail.transport.Transport;
import io.multirail.wire.BatchLayout;
import io.multirail.wire.Protocol;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** All that the peers of one fetcher share. Any thread may call it. */
public final class FetcherContext {
  /** The heap that replies may take on their way to spill files. */
  private static final long SPILL_CREDIT_BYTES = 16 << 20;

  private static final int BATCHES_IN_MEAN = 8;

  public final EngineOptions options;
  public final LongSupplier clock;
  public final RouteLookup routes;
  public final Landings landings;
  public final ConnectionBudget budget;
  public final ProbeMemory probes = new ProbeMemory();

  /** With this a slow disk holds back the requests for spilled batches, and no transport thread. */
  public final Credit spillCredit = new Credit(SPILL_CREDIT_BYTES, new RateLimiter());

  /** Rises when the way to any peer has changed, since those to the others probably have too. */
  public final AtomicInteger routeChanges = new AtomicInteger();

  /** The job's addresses to which its traffic has lately been found protected. */
  public final Set<InetAddress> protectedPeers = ConcurrentHashMap.newKeySet();

  /** By name. A drained rail stays, since it finishes what it carries and keeps its counters. */
  public final Map<String, LocalRail> rails = new ConcurrentHashMap<>();

  public volatile LocalEnd localEnd;

  /** Over all peers, lately. A hint, so updates that race may be lost. */
  public volatile long meanBlockBytes = 64 << 10;

  private final List<SharedResource> awaited = new CopyOnWriteArrayList<>();

  /** Calls of {@link #wakeWaiting} that the thread which does the waking has yet to cover. */
  private final AtomicInteger calls = new AtomicInteger();

  public FetcherContext(
      EngineOptions options, Landings landings, RouteLookup routes, LongSupplier clock) {
    this.options = options;
    this.landings = landings;
    this.routes = routes;
    this.clock = clock;
    budget = new ConnectionBudget(HostLimits.of(options.settings).outgoingConnections());
    awaited.addAll(List.of(budget, spillCredit));
    localEnd = new LocalEnd(List.of(), rails, options.settings, Protection.NONE);
  }

  /** One thread at a time. Each peer chooses its paths anew at its next change. */
  public void use(Map<Rail, Transport> transports, Settings settings, Protection protection) {
    long now = clock.getAsLong();
    for (Map.Entry<Rail, Transport> driven : transports.entrySet()) {
      Rail rail = driven.getKey();
      LocalRail load = rails.get(rail.name);
      if (load == null) {
        load = new LocalRail(rail, driven.getValue(), now);
        rails.put(rail.name, load);
        awaited.add(load.credit);
      }
      load.become(rail, now);
    }
    localEnd = new LocalEnd(List.copyOf(transports.keySet()), rails, settings, protection);
  }

  /** For a rail that is no longer in use. */
  public void forget(String railName) {
    Optional.ofNullable(rails.remove(railName)).ifPresent(load -> awaited.remove(load.credit));
  }

  public void noteSizes(BatchLayout layout) {
    long sample = Math.min(Protocol.MAX_EAGER_BYTES, layout.totalBytes() / layout.blockCount());
    long before = meanBlockBytes;
    meanBlockBytes = before + (sample - before) / BATCHES_IN_MEAN;
  }

  /** Whether bytes that hold no credit, such as an open's, have a place. They may overdraw it. */
  public boolean hasPlaceFor(long bytes, Destination destination) {
    return spillCredit.usedBytes() < 2 * SPILL_CREDIT_BYTES
        || destination == Destination.HEAP
        || (destination == Destination.PAGES && landings.roomBytes() > bytes);
  }

  /** Holds no peer's lock. One thread at a time does the waking, so that it never nests. */
  public void wakeWaiting() {
    if (firstDue() == null || calls.getAndIncrement() > 0) {
      return;
    }
    for (int covered = 1; covered > 0; covered = calls.addAndGet(-covered)) {
      for (SharedResource due; (due = firstDue()) != null; ) {
        PeerLock.runAlone(due::serveNext);
      }
    }
  }

  private @Nullable SharedResource firstDue() {
    for (SharedResource resource : awaited) {
      if (resource.isDue()) {
        return resource;
      }
    }
    return null;
  }
}
