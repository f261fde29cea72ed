package io.multirail.fetch.shared;

import io.multirail.config.Settings;
import io.multirail.host.HostLimits;
import io.multirail.host.RouteLookup;
import io.multirail.rail.Rail;
import io.multirail.select.Protection;
import io.multirail.transport.Transport;
import java.net.InetAddress;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** All that the peers of one fetcher share. Any thread may call it. */
public final class FetcherContext {
  final Terms terms;
  public final ConnectionBudget budget;
  public final ProbeMemory probes = new ProbeMemory();
  public final RouteLookup routes;

  /** Rises when the way to any peer has changed, since those to the others probably have too. */
  public final AtomicInteger routeChanges = new AtomicInteger();

  public final Set<InetAddress> protectedPeers = ConcurrentHashMap.newKeySet();

  /** By name, every rail that the fetcher has had: a drained one still finishes what it carries. */
  private final Map<String, LocalRail> localRails = new ConcurrentHashMap<>();

  private final List<SharedResource> awaited = new CopyOnWriteArrayList<>();

  /** Calls of {@link #wakeWaiting} that the thread which does the waking has yet to cover. */
  private final AtomicInteger calls = new AtomicInteger();

  private volatile LocalEnd localEnd;

  /** {@code other} is one more thing that peers wait for. */
  public FetcherContext(
      Terms terms,
      Map<Rail, Transport> transports,
      RouteLookup routes,
      SharedResource other,
      long nowNanos) {
    this.routes = routes;
    this.terms = terms;
    budget = new ConnectionBudget(HostLimits.of(terms.settings).outgoingConnections());
    awaited.add(budget);
    awaited.add(other);
    localEnd = new LocalEnd(List.of(), terms.settings, Protection.NONE);
    use(transports, terms.settings, Protection.NONE, nowNanos);
  }

  /** One thread at a time. Each peer chooses its paths anew at its next change. */
  public void use(
      Map<Rail, Transport> transports, Settings settings, Protection protection, long nowNanos) {
    transports.forEach(
        (rail, transport) -> {
          if (!localRails.containsKey(rail.name())) {
            LocalRail added = new LocalRail(rail, transport, nowNanos);
            localRails.put(rail.name(), added);
            awaited.add(added.credit);
          }
          localRail(rail).become(rail, nowNanos);
        });
    localEnd = new LocalEnd(List.copyOf(transports.keySet()), settings, protection);
  }

  public List<InetAddress> takeProtectedPeers() {
    List<InetAddress> taken = List.copyOf(protectedPeers);
    taken.forEach(protectedPeers::remove);
    return taken;
  }

  public Collection<LocalRail> localRails() {
    return localRails.values();
  }

  /** Lets those go on that a rail's {@code maxRate} has held back. */
  public void refill(long nowNanos) {
    localRails.values().forEach(local -> local.allowance.refill(nowNanos));
    wakeWaiting();
  }

  public int connectionCount() {
    return budget.taken();
  }

  public void tick(long nowNanos) {
    budget.tick();
    localRails.values().forEach(local -> local.tick(terms.tickNanos, nowNanos));
    wakeWaiting();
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

  public LocalRail localRail(Rail rail) {
    return Objects.requireNonNull(localRails.get(rail.name()));
  }

  public LocalEnd localEnd() {
    return localEnd;
  }

  private @Nullable SharedResource firstDue() {
    for (int i = 0; i < awaited.size(); i++) {
      if (awaited.get(i).isDue()) {
        return awaited.get(i);
      }
    }
    return null;
  }
}
