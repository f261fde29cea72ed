package io.multirail.select;

import static java.util.Comparator.comparing;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.host.HostDescription;
import io.multirail.host.NetInterface;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import java.net.Inet4Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one rail of the ports that are one capacity, and gives it all their addresses. A peer may
 * reach only one of those.
 */
final class PortMerging {
  private static final int STRICT_RP_FILTER = 1;

  private final HostDescription host;
  private final Settings settings;
  private final Predicate<CandidatePort> mayLeaveJobsWay;

  /** By the port that becomes the rail, those that lend it their addresses. */
  private final Map<CandidatePort, List<CandidatePort>> lenders = new HashMap<>();

  /** The ports that become no rail of their own, and why. */
  final Map<CandidatePort, Cause> merged = new LinkedHashMap<>();

  PortMerging(
      HostDescription host,
      Settings settings,
      List<CandidatePort> usable,
      @Nullable JobAddress way,
      Protection protection) {
    mayLeaveJobsWay =
        port -> protection.confinement().isEmpty() || protection.isFree(port.toRail(0));
    this.host = host;
    this.settings = settings;
    List<CandidatePort> bestFirst = new ArrayList<>(usable);
    bestFirst.sort(
        comparing((CandidatePort port) -> rank(first(port), way))
            .thenComparing(PortMerging::first, PortAddress.BEST_FIRST));
    List<CandidatePort> kept = new ArrayList<>();
    for (CandidatePort port : bestFirst) {
      Optional<CandidatePort> samePort =
          kept.stream().filter(other -> isOnePort(port, other)).findFirst();
      Optional<CandidatePort> sameSubnet =
          samePort.or(() -> kept.stream().filter(other -> actAsOne(port, other)).findFirst());
      if (samePort.isPresent()) {
        merge(
            port,
            samePort.get(),
            new Cause(Code.SHARED_PORT, "shares its port with " + samePort.get().name));
      } else if (sameSubnet.isPresent()) {
        merge(port, sameSubnet.get(), oneSubnet(port, sameSubnet.get()));
      } else {
        kept.add(port);
      }
    }
  }

  /** The port's rail, with one address in each subnet that it reaches. */
  Rail withAlternates(CandidatePort port, Rail rail) {
    Set<Object> reached = new HashSet<>();
    List<Rail> alternates = new ArrayList<>();
    Stream.concat(Stream.of(port), lenders.getOrDefault(port, List.of()).stream())
        .flatMap(CandidatePort::usableAddresses)
        .filter(address -> reached.add(List.of(address.holder, address.cidr.network())))
        .filter(address -> !address.cidr.address.equals(rail.address()))
        .filter(address -> !address.cidr.address.isLoopbackAddress())
        .forEach(address -> alternates.add(address.place(rail).build()));
    standIn(port)
        .ifPresent(cidr -> alternates.add(0, rail.at(cidr).standsFor(rail.subnet).build()));
    return rail.withAlternates(alternates);
  }

  /** The job's address yields to the port under it, unless that port is only a guess. */
  private static int rank(PortAddress address, @Nullable JobAddress way) {
    if (way == null || !address.isOwn() || way.uplinks.isEmpty()) {
      return 0;
    }
    return way.routed && way.uplinkIsGuess ? -1 : 1;
  }

  private void merge(CandidatePort port, CandidatePort into, Cause why) {
    merged.put(port, why);
    lenders.computeIfAbsent(into, any -> new ArrayList<>()).add(port);
  }

  /** Also by address: "lo" and "127.0.0.1" are one rail, though each is a port of its own. */
  private static boolean isOnePort(CandidatePort one, CandidatePort other) {
    return one.verbsPort().isPresent() == other.verbsPort().isPresent()
        && (one.capacity.equals(other.capacity)
            || (first(one).holder.isLoopback()
                && first(one).cidr.address.equals(first(other).cidr.address)));
  }

  /** Whether ARP may draw both ports' traffic onto one, with no link-local address to avoid it. */
  private boolean actAsOne(CandidatePort port, CandidatePort other) {
    NetInterface nic = first(port).holder;
    return other.verbsPort().isEmpty()
        && subnetMates(port).anyMatch(first(other).holder::equals)
        && host.answersArpForOthers(nic.name)
        && standIn(port).isEmpty()
        && settings.get(Keys.PAIRS).stream()
            .flatMap(pair -> Stream.of(pair.getKey(), pair.getValue()))
            .noneMatch(port.toRail(0)::answersTo);
  }

  private static Cause oneSubnet(CandidatePort port, CandidatePort other) {
    String why =
        ": they share a subnet, each answers ARP for both, and it may use no link-local IPv6 address";
    return new Cause(Code.SHARED_PORT, "counts as one rail with " + other.name + why)
        .unless("pairs=" + port.name + "=" + port.name);
  }

  /** Unlike ARP, IPv6 finds a link-local address only at the NIC that has it. */
  private Optional<Cidr> standIn(CandidatePort port) {
    NetInterface nic = first(port).holder;
    boolean mayStray =
        subnetMates(port)
            .anyMatch(
                mate ->
                    host.answersArpForOthers(mate.name)
                        || host.ipv4Setting(nic.name, "rp_filter") == STRICT_RP_FILTER);
    return port.addresses.stream()
        .filter(address -> mayStray && address.isAutomatic() && mayLeaveJobsWay.test(port))
        .map(each -> each.cidr)
        .filter(
            cidr ->
                settings.get(Keys.EXCLUDE).stream().noneMatch(p -> p.matchesAddress(cidr.address)))
        .findFirst();
  }

  /** The host's other NICs in a TCP port's IPv4 subnet. */
  private Stream<NetInterface> subnetMates(CandidatePort port) {
    PortAddress address = first(port);
    if (port.verbsPort().isPresent()
        || address.holder.isLoopback()
        || !(address.cidr.address instanceof Inet4Address)) {
      return Stream.empty();
    }
    return host.interfaces().stream()
        .filter(nic -> nic.addresses().stream().anyMatch(c -> address.cidr.contains(c.address)))
        .filter(nic -> !nic.physical().equals(address.holder.physical()))
        .filter(nic -> nic.whyHostOnly().isEmpty());
  }

  private static PortAddress first(CandidatePort port) {
    return port.usableAddress().orElseThrow();
  }
}
