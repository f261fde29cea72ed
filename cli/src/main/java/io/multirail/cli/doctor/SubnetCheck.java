package io.multirail.cli.doctor;

import static io.multirail.cli.doctor.Finding.shellWord;
import static java.util.stream.Collectors.joining;

import io.multirail.host.HostDescription;
import io.multirail.host.ThisHost;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import io.multirail.select.ArpFolding;
import java.io.IOException;
import java.net.Inet4Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks at NICs that share a subnet, whose traffic Linux by default draws onto one of them. */
final class SubnetCheck {
  private static final int FIRST_ROUTING_TABLE = 101;
  private static final int STRICT_RP_FILTER = 1;

  private SubnetCheck() {}

  static List<Finding> run(HostDescription host, List<Rail> rails) {
    List<List<Rail>> subnets = new ArrayList<>();
    Map<String, String> wires = new HashMap<>();
    host.interfaces().forEach(nic -> wires.put(nic.name, nic.physical().name));
    // A NIC that counts as one rail with another shows among that rail's addresses.
    Stream.concat(
            rails.stream(), rails.stream().flatMap(rail -> rail.atEachAddress().stream().skip(1)))
        .filter(rail -> !rail.address().isLoopbackAddress() && rail.standsFor().isEmpty())
        .forEach(rail -> add(subnets, rail, wires));
    List<Finding> findings = new ArrayList<>();
    int table = FIRST_ROUTING_TABLE;
    for (List<Rail> subnet : subnets) {
      if (subnet.size() > 1) {
        findings.add(routing(host, subnet, table));
        table += subnet.size();
      }
      if (subnet.stream().map(each -> each.mtu).distinct().count() > 1) {
        String mtus = subnet.stream().map(r -> Integer.toString(r.mtu)).collect(joining(" and "));
        findings.add(
            Finding.warning(
                "mtu", names(subnet), "one subnet, but MTUs " + mtus, "give them the same MTU"));
      }
    }
    return findings;
  }

  private static void add(List<List<Rail>> subnets, Rail rail, Map<String, String> wires) {
    for (List<Rail> subnet : subnets) {
      if (new RailPair(subnet.get(0), rail).sameSubnet()) {
        if (subnet.stream()
            .noneMatch(
                other ->
                    Objects.equals(
                        wires.get(other.interfaceName), wires.get(rail.interfaceName)))) {
          subnet.add(rail);
        }
        return;
      }
    }
    subnets.add(new ArrayList<>(List.of(rail)));
  }

  private static Finding routing(HostDescription host, List<Rail> subnet, int firstTable) {
    if (subnet.stream()
        .allMatch(
            rail -> rail.atEachAddress().stream().anyMatch(at -> at.standsFor().isPresent()))) {
      return Finding.ok(
          "subnet", names(subnet), "one subnet, kept apart by link-local IPv6 addresses");
    }
    List<String> risks = new ArrayList<>();
    if (subnet.get(0).address() instanceof Inet4Address) {
      if (subnet.stream().anyMatch(r -> host.ipv4Setting(r.interfaceName, "arp_ignore") == 0)) {
        risks.add("each answers ARP for the others");
      }
      if (subnet.stream()
          .anyMatch(r -> host.ipv4Setting(r.interfaceName, "rp_filter") == STRICT_RP_FILTER)) {
        risks.add("strict rp_filter drops what arrives on all but the first");
      }
    }
    if (host.kernelRelease().matches("([0-4]\\.|5\\.[0-6]\\b).*")) {
      risks.add("before Linux 5.7 only root can tie a connection to its device");
    }
    if (risks.isEmpty()) {
      return Finding.ok("subnet", names(subnet), "one subnet, and set up to keep them apart");
    }
    List<String> fix = new ArrayList<>();
    fix.add(ArpFolding.FIX);
    fix.add("sysctl -w net.ipv4.conf.all.rp_filter=2");
    int table = firstTable;
    for (Rail rail : subnet) {
      String ip = rail.address() instanceof Inet4Address ? "ip" : "ip -6";
      String device = shellWord(rail.interfaceName);
      fix.add(ip + " route add " + rail.subnet.network() + " dev " + device + " table " + table);
      fix.add(ip + " rule add from " + rail.address().getHostAddress() + " table " + table);
      table++;
    }
    String detail = "one subnet, so they may act as one NIC: " + String.join("; ", risks);
    return Finding.warning("subnet", names(subnet), detail, String.join("\n", fix));
  }

  private static String names(List<Rail> subnet) {
    return subnet.stream().map(each -> each.interfaceName).collect(joining(", "));
  }

  /** Reads the host's ARP table as it is now, since probes have filled it. */
  static Optional<Finding> folding(List<Rail> rails) throws IOException {
    String fix = "on every host: " + ArpFolding.FIX;
    String folded = "they fold onto one NIC: ";
    return ArpFolding.find(new ThisHost().scan(), rails)
        .map(each -> Finding.warning("subnet", each.interfaceNames(), folded + each.cause(), fix));
  }
}
