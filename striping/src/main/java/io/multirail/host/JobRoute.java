package io.multirail.host;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How the job's own traffic with one peer leaves this host. Immutable. */
public final class JobRoute {
  /** Empty if the peer is on this host, or if there is no route. */
  public final List<String> interfaceNames;

  public final boolean underIpsec;
  public final boolean forbidden;

  /** The address that the kernel gives a socket which is bound to none. */
  public final @Nullable InetAddress source;

  JobRoute(
      List<String> interfaceNames,
      boolean underIpsec,
      boolean forbidden,
      @Nullable InetAddress source) {
    this.interfaceNames = interfaceNames;
    this.underIpsec = underIpsec;
    this.forbidden = forbidden;
    this.source = source;
  }

  /** The job asks from whichever address the kernel chooses, and serves from its own. */
  public static JobRoute to(InetSocketAddress peer, Optional<InetAddress> own, RouteLookup routes)
      throws IOException {
    Route unbound = routes.route(null, peer, 0);
    Set<InetAddress> sources = new LinkedHashSet<>();
    if (unbound.leavesTheHost() && unbound.source != null) {
      sources.add(unbound.source);
    }
    own.filter(
            address ->
                address.getClass() == peer.getAddress().getClass() && !address.isLoopbackAddress())
        .ifPresent(sources::add);
    Set<String> names = new LinkedHashSet<>();
    boolean underIpsec = false;
    boolean forbidden = unbound.kind == Route.Kind.FORBIDDEN;
    for (InetAddress source : sources) {
      Route route = routes.route(source, peer, 0);
      forbidden |= route.kind == Route.Kind.FORBIDDEN;
      if (route.leavesTheHost()) {
        names.add(route.interfaceName);
        underIpsec = underIpsec || routes.isUnderIpsec(route, peer);
      }
    }
    return new JobRoute(List.copyOf(names), underIpsec, forbidden, unbound.source);
  }
}
