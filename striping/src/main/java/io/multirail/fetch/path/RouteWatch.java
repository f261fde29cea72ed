package io.multirail.fetch.path;

import io.multirail.fetch.shared.PeerContext;
import io.multirail.select.PeerProtection;
import io.multirail.select.Protection;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps what may carry one peer's data in step with the routes. Under the peer's lock. */
final class RouteWatch {
  /** A look-up takes tens of microseconds, so among very many peers each has one less often. */
  private static final long NANOS_PER_PEER = 5_000_000;

  private final PeerContext peer;
  private @Nullable InetSocketAddress jobAddress;
  private PeerProtection passage = PeerProtection.OPEN;
  private long askedNanos;
  private int routeChanges = -1;

  RouteWatch(PeerContext peer) {
    this.peer = peer;
  }

  PeerProtection passage() {
    return passage;
  }

  boolean isDue() {
    return routeChanges != peer.shared.routeChanges.get()
        || peer.nowNanos() - askedNanos
            > Math.max(
                TimeUnit.SECONDS.toNanos(1), NANOS_PER_PEER * peer.shared.budget.connectedPeers());
  }

  /** Asks the kernel, and returns whether the job's own traffic now goes another way. */
  boolean refresh(Protection protection) {
    // The first is kept: for a service it is where the job dials, which the service may not know.
    jobAddress = jobAddress != null ? jobAddress : peer.address.jobAddress().orElse(null);
    PeerProtection before = passage;
    passage = protection.towards(jobAddress, peer.address::tcpPortAt, peer.shared.routes, before);
    askedNanos = peer.nowNanos();
    boolean changed = !passage.leadsLike(before);
    if (changed && routeChanges >= 0) {
      peer.shared.routeChanges.incrementAndGet();
    }
    routeChanges = peer.shared.routeChanges.get();
    if (changed && jobAddress != null && passage.isGuarded()) {
      peer.shared.protectedPeers.add(jobAddress.getAddress());
    }
    return changed;
  }
}
