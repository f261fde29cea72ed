package io.multirail.select;

import io.multirail.host.Route;
import io.multirail.host.RouteLookup;
import io.multirail.rail.Cidr;
import io.multirail.rail.Egress;
import io.multirail.rail.Rail;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Ties a TCP socket to its rail's NIC only where the kernel's routes would take another. */
public final class NicBinding {
  /** Enough that some hash onto another NIC, where a route has several. */
  private static final int FAR_ADDRESSES = 16;

  private final Protection rule;
  private final RouteLookup routes;

  public NicBinding(Protection rule, RouteLookup routes) {
    this.rule = rule;
    this.routes = routes;
  }

  /** The connections that a listener accepts send the payload, and inherit its tie. */
  public Egress ofListener(Rail rail) {
    boolean keepsToJobsWay = rail.own && rule.confinement().isPresent();
    return !keepsToJobsWay
            && mayBeTied(rail)
            && (sharesSubnet(rail) || hasRouterThatRoutesPassOver(rail))
        ? Egress.TIED_OR_ROUTED
        : Egress.ROUTED;
  }

  /** {@code jobsOwn} says that the job itself connects these two addresses. */
  Egress ofDialler(Rail rail, InetSocketAddress to, boolean jobsOwn) {
    if (!mayBeTied(rail)) {
      return Egress.ROUTED;
    }
    boolean onLink = rail.subnet.contains(to.getAddress());
    try {
      Route usual = routes.route(rail.address(), to, 0);
      if (usual.kind == Route.Kind.LOCAL
          || usual.kind == Route.Kind.FORBIDDEN
          || usual.interfaceName.equals(rail.interfaceName)
          || (usual.leavesTheHost() && rule.mayBeTunnel(usual.interfaceName))) {
        return Egress.ROUTED;
      }
      if (!onLink
          && routes.route(rail.address(), to, indexOf(rail)).kind != Route.Kind.BY_GATEWAY) {
        return jobsOwn ? Egress.ORDINARY : Egress.NONE;
      }
    } catch (IOException e) {
      // Only a rail that include names, or the job's own, is dialled without an answer.
    }
    // Routed, a path between other subnets would borrow a NIC that may be excluded.
    return onLink || jobsOwn ? Egress.TIED_OR_ROUTED : Egress.TIED;
  }

  /** A link-local address names its NIC by itself. */
  private boolean mayBeTied(Rail rail) {
    return !rail.kind.isRdma()
        && !rail.routed
        && !rail.address().isLoopbackAddress()
        && !(rail.address() instanceof Inet6Address && rail.address().isLinkLocalAddress())
        && rule.host.findInterface(rail.interfaceName).isPresent();
  }

  private boolean sharesSubnet(Rail rail) {
    return rule.host.interfaces().stream()
        .filter(nic -> !nic.name.equals(rail.interfaceName))
        .flatMap(nic -> nic.addresses().stream())
        .anyMatch(cidr -> rail.subnet.contains(cidr.address));
  }

  /** Peers in other racks have subnets next to the rail's, or ones that its router is named for. */
  private boolean hasRouterThatRoutesPassOver(Rail rail) {
    int bits = Byte.SIZE * rail.address().getAddress().length;
    InetAddress nextDoor =
        Cidr.flipBit(
            rail.address(), Math.min(bits - 1, Math.max(Byte.SIZE, bits - rail.prefixLength())));
    return Stream.concat(
            IntStream.range(0, FAR_ADDRESSES)
                .mapToObj(i -> Cidr.flipBit(Cidr.flipBit(nextDoor, i % 4), 4 + i / 4)),
            rule.host
                .routes()
                .behindRouterOn(rail.interfaceName, rail.address())
                .limit(FAR_ADDRESSES))
        .anyMatch(
            far ->
                ofDialler(rail, new InetSocketAddress(far, RouteLookup.ANY_PORT), false)
                    == Egress.TIED);
  }

  private int indexOf(Rail rail) {
    return rule.host.findInterface(rail.interfaceName).orElseThrow().index();
  }
}
