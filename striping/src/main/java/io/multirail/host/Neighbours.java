package io.multirail.host;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.Cidr;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host's ARP table. */
public final class Neighbours {
  private static final Pattern RESOLVED =
      Pattern.compile("([\\d.]+)\\s+\\S+\\s+0x[26]\\s+(\\S+)\\s+\\S+\\s+(\\S+)");

  private final HostDescription host;

  public Neighbours(HostDescription host) {
    this.host = host;
  }

  /**
   * For each NIC of another host that several of these interfaces send to: the address by which
   * each knows it. Routers are left out, since they use one hardware address in many subnets.
   */
  public List<Map<String, InetAddress>> sharedBy(Set<String> interfaceNames) {
    Set<InetAddress> routers = host.routes().gateways();
    Map<String, Map<String, InetAddress>> byHardware = new TreeMap<>();
    for (Matcher entry : entries()) {
      InetAddress address = Cidr.parse(entry.group(1)).address;
      if (interfaceNames.contains(entry.group(3))
          && !routers.contains(address)
          && host.netInterface(entry.group(3)).addresses().stream()
              .anyMatch(own -> own.contains(address))) {
        byHardware
            .computeIfAbsent(entry.group(2), any -> new TreeMap<>())
            .put(entry.group(3), address);
      }
    }
    return byHardware.values().stream()
        .filter(known -> Set.copyOf(known.values()).size() > 1)
        .collect(toList());
  }

  List<InetAddress> addresses() {
    return entries().stream().map(entry -> Cidr.parse(entry.group(1)).address).collect(toList());
  }

  private List<Matcher> entries() {
    return host.facts
        .getOrDefault(HostScanner.ARP, "")
        .lines()
        .map(RESOLVED::matcher)
        .filter(Matcher::matches)
        .collect(toList());
  }
}
