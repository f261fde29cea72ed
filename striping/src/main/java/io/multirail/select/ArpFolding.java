package io.multirail.select;

import static java.util.stream.Collectors.joining;

import io.multirail.host.HostDescription;
import io.multirail.host.Neighbours;
import io.multirail.rail.Rail;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Rails in different subnets that end on one NIC of a peer. By default Linux answers ARP for all
 * its addresses on every NIC, so on a flat switch one NIC may win them all.
 */
public final class ArpFolding {
  public static final String FIX =
      "sysctl -w net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2";

  /** By this host's interface, the peer's address that it sends to. */
  private final Map<String, InetAddress> targets;

  private ArpFolding(Map<String, InetAddress> targets) {
    this.targets = targets;
  }

  /** It shows only once the rails have carried something. */
  public static Optional<ArpFolding> find(HostDescription host, List<Rail> rails) {
    Set<String> apartByArp =
        rails.stream()
            .filter(rail -> rail.atEachAddress().stream().allMatch(at -> at.standsFor().isEmpty()))
            .map(each -> each.interfaceName)
            .collect(Collectors.toSet());
    return new Neighbours(host).sharedBy(apartByArp).stream().findFirst().map(ArpFolding::new);
  }

  public String interfaceNames() {
    return String.join(", ", targets.keySet());
  }

  public String cause() {
    return "ARP has led "
        + targets.values().stream().map(InetAddress::getHostAddress).collect(joining(" and "))
        + " to one NIC of that peer, which then receives for both";
  }

  @Override
  public String toString() {
    return interfaceNames() + " fold onto one NIC: " + cause() + ". On every host, run: " + FIX;
  }
}
