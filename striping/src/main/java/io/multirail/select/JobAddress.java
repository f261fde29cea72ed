package io.multirail.select;

import io.multirail.host.HostDescription;
import io.multirail.host.NetInterface;
import io.multirail.rail.Cidr;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The way that Spark's or Hadoop's own traffic takes out of a host. */
final class JobAddress {
  final NetInterface holder;
  final Cidr cidr;

  /** The routing table, and not the holder, decides which NIC it leaves by. */
  final boolean routed;

  /** Those NICs, or the one under a tunnel that does not name it; empty if unknown. */
  final List<NetInterface> uplinks;

  /** The uplink is only that of the default route, which a routing rule may override. */
  final boolean uplinkIsGuess;

  /** It is routed, and its connections with one peer may each leave by another wire. */
  final boolean spreadsFlows;

  private JobAddress(HostDescription host, NetInterface holder, Cidr cidr) {
    this.holder = holder;
    this.cidr = cidr;
    InetAddress address = cidr.address;
    boolean tunnel = holder.isTunnel();
    boolean hostOnly = !tunnel && !address.isLoopbackAddress() && holder.whyHostOnly().isPresent();
    List<NetInterface> near =
        hostOnly || (!tunnel && !address.isLoopbackAddress() && cidr.isSingleAddress())
            ? host.routes().towardsNeighboursOf(address)
            : List.of();
    routed = hostOnly || (!near.isEmpty() && !near.contains(holder));
    List<NetInterface> named =
        near.stream().filter(nic -> routed && !nic.equals(holder)).collect(Collectors.toList());
    uplinkIsGuess = named.isEmpty() && (routed || (tunnel && holder.stack().size() == 1));
    uplinks =
        uplinkIsGuess
            ? host.routes().byDefault(address).filter(nic -> !nic.equals(holder)).stream()
                .collect(Collectors.toList())
            : named;
    spreadsFlows =
        routed
            && (host.routesSpreadFlows(address)
                || uplinks.stream().anyMatch(nic -> nic.physical().spreadsFlows()));
  }

  /** Absent if no interface has the address, as behind a NAT. */
  static Optional<JobAddress> find(HostDescription host, InetAddress address) {
    for (NetInterface nic : host.interfaces()) {
      if (address.isLoopbackAddress() && nic.isLoopback()) {
        return Optional.of(new JobAddress(host, nic, loopback(address)));
      }
      for (Cidr cidr : nic.addresses()) {
        if (cidr.address.equals(address)) {
          return Optional.of(new JobAddress(host, nic, cidr));
        }
      }
    }
    return Optional.empty();
  }

  static Cidr loopback(InetAddress address) {
    return new Cidr(address, address instanceof Inet4Address ? 8 : 128);
  }

  /** The tunnel that the address lies on, or is routed over. */
  Optional<NetInterface> tunnel() {
    return Stream.concat(Stream.of(holder), uplinks.stream())
        .filter(NetInterface::isTunnel)
        .findFirst();
  }

  @Override
  public String toString() {
    return "the job's address " + cidr.address.getHostAddress();
  }
}
