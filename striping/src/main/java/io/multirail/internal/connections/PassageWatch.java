package io.multirail.internal.connections;

import io.multirail.select.Passage;
import io.multirail.select.Protection;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what {@link Protection} allows with one peer in step with the routes. Under the peer's
 * lock.
 */
final class PassageWatch {
  /** A look-up takes tens of microseconds, so among very many peers each has one less often. */
  private static final long NANOS_PER_PEER = 5_000_000;

  private final PeerScope scope;
  private @Nullable InetSocketAddress jobAddress;
  private Passage passage = Passage.OPEN;
  private long askedNanos;
  private int routeChanges = -1;

  PassageWatch(PeerScope scope) {
    this.scope = scope;
  }

  Passage passage() {
    return passage;
  }

  boolean isDue() {
    return routeChanges != scope.commons.routeChanges.get()
        || scope.nowNanos() - askedNanos
            > Math.max(
                TimeUnit.SECONDS.toNanos(1),
                NANOS_PER_PEER * scope.commons.budget.connectedPeers());
  }

  /** Asks the kernel, and returns whether the job's own traffic now goes another way. */
  boolean refresh(Protection protection) {
    // The first is kept: for a service it is where the job dials, which the service may not know.
    jobAddress = jobAddress != null ? jobAddress : scope.address.jobAddress().orElse(null);
    Passage before = passage;
    passage =
        protection.towards(jobAddress, scope.address::tcpPortAt, scope.commons.routes, before);
    askedNanos = scope.nowNanos();
    boolean changed = !passage.leadsLike(before);
    if (changed && routeChanges >= 0) {
      scope.commons.routeChanges.incrementAndGet();
    }
    routeChanges = scope.commons.routeChanges.get();
    if (changed && jobAddress != null && passage.isGuarded()) {
      scope.commons.protectedPeers.add(jobAddress.getAddress());
    }
    return changed;
  }
}
