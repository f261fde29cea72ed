package io.multirail.select;

import static java.util.stream.Collectors.toList;

import io.multirail.config.Keys;
import io.multirail.config.RailPattern;
import io.multirail.config.Settings;
import io.multirail.config.Values;
import io.multirail.host.HostDescription;
import io.multirail.host.JobRoute;
import io.multirail.host.NeighbourRoutes;
import io.multirail.host.NetInterface;
import io.multirail.host.RouteLookup;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The one rule for what may carry data. Unless the rails are encrypted or {@code include} names a
 * port, payload gets at least the protection of the job's own traffic to that peer, and nothing
 * listens where that would be lost. Immutable.
 */
public final class Protection {
  /** For rails that the caller has named. */
  public static final Protection NONE =
      new Protection(new HostDescription(Map.of(), Map.of()), List.of(), null, true);

  private static final String PRIVATE_RANGES =
      "10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16"
          + " 198.18.0.0/15 240.0.0.0/4 ::1 fc00::/7 fe80::/9";
  private static final List<Cidr> PRIVATE =
      Values.list(PRIVATE_RANGES).stream().map(Cidr::parse).collect(toList());

  public final HostDescription host;
  private final List<RailPattern> include;
  private final @Nullable JobAddress way;
  private final boolean waived;

  /** The addresses that {@code include} names, each with whether for verbs. */
  private final Set<Map.Entry<InetAddress, Boolean>> named = new HashSet<>();

  private Optional<String> confinement = Optional.empty();

  private Protection(
      HostDescription host, List<RailPattern> include, @Nullable JobAddress way, boolean waived) {
    this.host = host;
    this.include = include;
    this.way = way;
    this.waived = waived;
  }

  /** Also marks those addresses of the ports that the process must leave alone. */
  static Protection over(
      List<CandidatePort> ports,
      HostDescription host,
      Settings settings,
      ProcessFacts process,
      @Nullable JobAddress way) {
    Protection rule = new Protection(host, settings.get(Keys.INCLUDE), way, process.encrypted);
    // While a tunnel is made anew its address is gone, and nothing may open outside it.
    rule.confinement =
        rule.findConfinement().or(() -> process.formerConfinement.filter(why -> way == null));
    boolean keepsPrivate =
        process.ownAddress.map(Protection::isPrivate).orElseGet(() -> hasPrivateNic(host));
    for (CandidatePort port : ports) {
      for (PortAddress address : port.addresses) {
        InetAddress ip = address.cidr.address;
        if (rule.names(address)) {
          rule.named.add(Map.entry(ip, port.verbsPort().isPresent()));
        } else if (!address.isOwn() && !ip.isLoopbackAddress()) {
          boolean exposed = keepsPrivate && !rule.waived && !isPrivate(ip);
          rule.confinement
              .or(() -> Optional.of(whyExposed(ip)).filter(why -> exposed))
              .ifPresent(why -> address.holdBack(rule.heldBack(why, port.name)));
        }
      }
    }
    return rule;
  }

  /**
   * What may carry data from one peer, by the kernel's routes as they are now.
   *
   * @param peer the job's address there, if it is known
   * @param railPorts the TCP port of the peer's rail at an address; 0 if it has none there
   * @param before stays in force while the kernel has no route, or no time to answer
   */
  public PeerProtection towards(
      @Nullable InetSocketAddress peer,
      ToIntFunction<InetAddress> railPorts,
      RouteLookup routes,
      PeerProtection before) {
    if (peer == null || peer.getAddress().isLoopbackAddress()) {
      return new PeerProtection(this, null, null, "", true);
    }
    InetAddress address = peer.getAddress();
    String subject = "the job's traffic to " + address.getHostAddress();
    try {
      JobRoute found = wayTo(peer, routes);
      if (found.interfaceNames.isEmpty() && !found.forbidden) {
        return before.under(this, address);
      }
      Optional<String> guard = guardOf(found);
      int portOnIt = railPorts.applyAsInt(address);
      // A rule or a policy may cover only the job's own TCP port.
      boolean coversRails =
          guard.isEmpty()
              || portOnIt == 0
              || guardOf(wayTo(new InetSocketAddress(address, portOnIt), routes)).isPresent();
      String words = guard.map(how -> subject + " " + how).orElse("");
      return new PeerProtection(this, address, found.source, words, coversRails);
    } catch (IOException e) {
      String unknown = "it is unknown how " + subject + " is protected, since " + e.getMessage();
      return before.isKnown() && !(e instanceof RouteLookup.UnavailableException)
          ? before.under(this, address)
          : new PeerProtection(this, address, null, unknown, true);
    }
  }

  /** Why only the job's own address may be used with any peer, if so. */
  Optional<String> confinement() {
    return confinement;
  }

  /** For a port whose addresses do not tell, as when it has none. */
  Optional<Cause> whyHeldBack(CandidatePort port) {
    boolean allowed =
        port.hasOwnAddress()
            || port.addresses.stream().anyMatch(this::names)
            || include.stream()
                .anyMatch(p -> !p.matchesEverything() && p.matchesName(port.names()));
    return confinement.filter(why -> !allowed).map(why -> heldBack(why, port.name));
  }

  /** Whether the rail may be used at this address, however the job's own traffic goes. */
  boolean isFree(Rail rail) {
    return waived
        || named.contains(
            Map.entry(
                rail.standsFor().map(each -> each.address).orElse(rail.address()),
                rail.kind.isRdma()));
  }

  /** An interface that has come since the last scan may be one. */
  boolean mayBeTunnel(String interfaceName) {
    return host.findInterface(interfaceName)
        .map(NetInterface::isTunnel)
        .orElse(!host.interfaces().isEmpty());
  }

  Cause heldBack(String why, String portName) {

    // A job on loopback has no other host to miss a NIC for.
    return new Cause(isOnLoopback() ? Code.HOST_ONLY : Code.HELD_BACK, why)
        .unless(PortAddress.includeAlso(portName, include));
  }

  static boolean isPrivate(InetAddress address) {
    return PRIVATE.stream().anyMatch(range -> range.contains(address));
  }

  private JobRoute wayTo(InetSocketAddress peer, RouteLookup routes) throws IOException {
    InetSocketAddress target =
        peer.getPort() > 0 ? peer : new InetSocketAddress(peer.getAddress(), RouteLookup.ANY_PORT);
    return JobRoute.to(target, Optional.ofNullable(way).map(own -> own.cidr.address), routes);
  }

  private Optional<String> guardOf(JobRoute found) {
    if (found.underIpsec) {
      return Optional.of("is under an IPsec policy");
    }
    if (found.forbidden) {
      return Optional.of("is forbidden by a route");
    }
    return found.interfaceNames.stream()
        .filter(this::mayBeTunnel)
        .findFirst()
        .map(tunnel -> "goes through the tunnel " + tunnel);
  }

  private Optional<String> findConfinement() {
    if (way != null && isOnLoopback()) {
      return Optional.of(way + " is loopback, so the data stays on this host");
    }
    if (waived) {
      return Optional.empty();
    }
    if (way != null && way.tunnel().isPresent()) {
      return Optional.of(
          way + " lies on the tunnel " + way.tunnel().get() + ", so the data stays in it");
    }
    if (host.isKubernetesPod()) {
      return Optional.of(
          "a pod cannot see whether Kubernetes encrypts its first network, so the data stays on that");
    }
    for (Map.Entry<String, JobRoute> neighbour : NeighbourRoutes.of(host).entrySet()) {
      Optional<String> guard = guardOf(neighbour.getValue());
      if (guard.isPresent()) {
        return Optional.of(
            "the job's traffic to "
                + neighbour.getKey()
                + " "
                + guard.get()
                + ", so the data goes the same way");
      }
    }
    return NeighbourRoutes.whyUnknown(host)
        .map(
            why ->
                "routes cannot be looked up ("
                    + why
                    + "), so the data goes the way that the job's own traffic does");
  }

  private boolean isOnLoopback() {
    return way != null && way.cidr.address.isLoopbackAddress();
  }

  /** A range around the job's address says where the job is, and not how to get there. */
  private boolean names(PortAddress address) {
    return include.stream()
        .filter(pattern -> !pattern.matchesEverything() && address.matches(pattern))
        .anyMatch(
            pattern ->
                way == null
                    || !pattern.matchesAddress(way.cidr.address)
                    || !way.cidr.contains(address.cidr.address));
  }

  /** Where the job's address is unknown, it may be on any NIC. */
  private static boolean hasPrivateNic(HostDescription host) {
    return host.interfaces().stream()
        .filter(nic -> nic.whyHostOnly().isEmpty())
        .flatMap(nic -> nic.addresses().stream())
        .map(each -> each.address)
        .anyMatch(address -> !address.isLinkLocalAddress() && isPrivate(address));
  }

  static String whyExposed(InetAddress address) {
    return address.getHostAddress() + " is a public address, and the job keeps to private ones";
  }
}
