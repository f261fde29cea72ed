package io.multirail.internal.connections;

import io.multirail.health.ProbeMemory;
import io.multirail.internal.host.HostLimits;
import io.multirail.rail.Rail;
import io.multirail.transport.Transport;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** All that the peers of one fetcher share. Any thread may call it. */
public final class Commons {
  final Terms terms;
  final ConnectionBudget budget;
  final ProbeMemory probes = new ProbeMemory();
  final List<Rail> rails;
  private final Map<Rail, LocalRail> localRails = new LinkedHashMap<>();
  private final List<Shared> awaited = new ArrayList<>();

  /** Calls of {@link #wakeWaiting} that the thread which does the waking has yet to cover. */
  private final AtomicInteger calls = new AtomicInteger();

  /** {@code other} is one more thing that peers wait for. */
  public Commons(Terms terms, Map<Rail, Transport> transports, Shared other, long nowNanos) {
    this.terms = terms;
    budget = new ConnectionBudget(HostLimits.of(terms.settings).outgoingConnections());
    transports.forEach(
        (rail, transport) -> localRails.put(rail, new LocalRail(rail, transport, nowNanos)));
    rails = List.copyOf(localRails.keySet());
    awaited.add(budget);
    awaited.add(other);
    localRails.values().forEach(local -> awaited.add(local.credit));
  }

  public Collection<LocalRail> localRails() {
    return localRails.values();
  }

  public int connectionCount() {
    return budget.taken();
  }

  public void tick() {
    budget.tick();
    localRails.values().forEach(local -> local.tick(terms.tickNanos));
    wakeWaiting();
  }

  /** Holds no peer's lock. One thread at a time does the waking, so that it never nests. */
  public void wakeWaiting() {
    if (firstDue() == null || calls.getAndIncrement() > 0) {
      return;
    }
    for (int covered = 1; covered > 0; covered = calls.addAndGet(-covered)) {
      for (Shared due; (due = firstDue()) != null; ) {
        PeerLock.runAlone(due::serveNext);
      }
    }
  }

  LocalRail localRail(Rail rail) {
    return Objects.requireNonNull(localRails.get(rail));
  }

  private @Nullable Shared firstDue() {
    for (int i = 0; i < awaited.size(); i++) {
      if (awaited.get(i).isDue()) {
        return awaited.get(i);
      }
    }
    return null;
  }
}
