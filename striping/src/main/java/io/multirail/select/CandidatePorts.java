package io.multirail.select;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toList;

import io.multirail.config.Keys;
import io.multirail.config.RailPattern;
import io.multirail.config.Settings;
import io.multirail.host.HostDescription;
import io.multirail.host.NetInterface;
import io.multirail.host.RdmaPort;
import io.multirail.rail.Cidr;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists what a host has that may become a rail. */
final class CandidatePorts {
  /** A pod has a few as its NICs. A host with more has them for its containers. */
  private static final int MAX_VIRTUAL_CABLES = 16;

  private final Settings settings;
  private final List<RdmaPort> rdmaPorts;
  private final List<NetInterface> nics;
  private final @Nullable JobAddress way;
  private final Comparator<PortAddress> bestFirst;

  CandidatePorts(
      HostDescription host, Settings settings, ProcessFacts process, @Nullable JobAddress way) {
    this.settings = settings;
    this.way = way;
    rdmaPorts = host.rdmaPorts();
    nics = host.interfaces();
    bestFirst =
        comparing((PortAddress address) -> !address.isOwn())
            .thenComparingInt(address -> process.seniorityOf(address.cidr.address))
            .thenComparing(PortAddress.BEST_FIRST);
  }

  /** RDMA ports, then interfaces, then the loopback addresses that are asked for. */
  List<CandidatePort> all() {
    List<CandidatePort> ports = new ArrayList<>();
    rdmaPorts.forEach(rdma -> ports.add(verbsOn(rdma)));
    for (NetInterface nic : nics) {
      JobAddress routed = way != null && way.routed && way.holder.equals(nic) ? way : null;
      if (routed == null || nic.whyHostOnly().isEmpty()) {
        ports.add(tcpOn(nic));
      }
      if (routed != null) {
        ports.add(routedPort(routed));
      }
    }
    nics.stream()
        .filter(NetInterface::isLoopback)
        .findFirst()
        .ifPresent(lo -> loopbackAddresses().forEach(address -> ports.add(loopback(lo, address))));
    ports.forEach(port -> port.addresses.sort(bestFirst));
    doubtContainersCables(ports);
    return ports;
  }

  private static void doubtContainersCables(List<CandidatePort> ports) {
    List<PortAddress> onCables =
        ports.stream()
            .flatMap(port -> port.addresses.stream())
            .filter(address -> !address.isAutomatic() && address.holder.isVirtualCable())
            .collect(toList());
    if (onCables.stream().map(each -> each.holder).distinct().count() > MAX_VIRTUAL_CABLES) {
      onCables.forEach(
          address -> address.doubt("one of many veth interfaces, which lead to containers"));
    }
  }

  private CandidatePort verbsOn(RdmaPort rdma) {
    NetInterface own = rdma.netInterface.orElse(null);
    String capacity = own == null ? rdma.name() : capacityOf(own);
    CandidatePort port =
        new CandidatePort(rdma.name(), settings, true, rdma, own, capacity, List.of());
    nics.stream()
        .filter(rdma::carries)
        .forEach(nic -> nic.addresses().forEach(cidr -> port.add(nic, cidr, null)));
    return port;
  }

  private CandidatePort tcpOn(NetInterface nic) {
    RdmaPort under = rdmaPorts.stream().filter(r -> r.carries(nic)).findFirst().orElse(null);
    JobAddress here = way != null && way.holder.equals(nic) ? way : null;
    NetInterface wire = here == null || here.routed ? nic : wireOf(here);
    CandidatePort port =
        new CandidatePort(nic.name, settings, false, under, nic, capacityOf(wire), List.of());
    for (Cidr cidr : nic.addresses()) {
      if (here == null || !here.cidr.equals(cidr) || cidr.address.isLoopbackAddress()) {
        port.add(nic, cidr, null);
      } else if (!here.routed) {
        port.add(nic, cidr, here);
      }
    }
    return port;
  }

  private CandidatePort routedPort(JobAddress own) {
    String name =
        own.holder.whyHostOnly().isPresent() ? own.holder.name : own.cidr.address.getHostAddress();
    CandidatePort port =
        new CandidatePort(
            name, settings, false, null, own.holder, capacityOf(wireOf(own)), own.uplinks);
    port.add(own.holder, own.cidr, own);
    return port;
  }

  private Stream<InetAddress> loopbackAddresses() {
    List<InetAddress> asked = new ArrayList<>();
    settings.get(Keys.INCLUDE).forEach(pattern -> pattern.singleAddress().ifPresent(asked::add));
    if (way != null
        && (settings.get(Keys.INCLUDE).isEmpty()
            || settings.get(Keys.INCLUDE).stream().anyMatch(RailPattern::matchesEverything))) {
      asked.add(way.cidr.address);
    }
    return asked.stream().filter(InetAddress::isLoopbackAddress).distinct();
  }

  private CandidatePort loopback(NetInterface lo, InetAddress address) {
    String name = address.getHostAddress();
    CandidatePort port = new CandidatePort(name, settings, false, null, lo, name, List.of());
    Cidr cidr = JobAddress.loopback(address);
    port.add(lo, cidr, way != null && way.cidr.equals(cidr) ? way : null);
    return port;
  }

  private static NetInterface wireOf(JobAddress own) {
    return own.uplinks.isEmpty() ? own.holder : own.uplinks.get(0);
  }

  /** A physical port goes by the name of its RDMA port, if it has one. */
  private String capacityOf(NetInterface nic) {
    NetInterface physical = nic.physical();
    return rdmaPorts.stream()
        .filter(rdma -> rdma.netInterface.map(NetInterface::physical).equals(Optional.of(physical)))
        .map(RdmaPort::name)
        .findFirst()
        .orElse(physical.name);
  }
}
