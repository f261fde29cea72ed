package io.multirail.host;

import static java.util.stream.Collectors.toUnmodifiableList;

import io.multirail.rail.Cidr;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a host says about its networks. Immutable.
 *
 * <p>It holds the kernel's own words, not conclusions, so a saved description is judged by the
 * rules of the version that reads it.
 */
public final class HostDescription {
  // Values of fib_multipath_hash_policy.
  private static final int HASH_OF_PORTS = 1;
  private static final int CUSTOM_HASH = 3;

  /** Rises when the meaning of {@link #facts} or {@link #addresses} changes. */
  public static final int FORMAT_VERSION = 1;

  /** By path, a file's text or the name that a link points to. Unreadable files are absent. */
  public final SortedMap<String, String> facts;

  private final SortedMap<String, List<Cidr>> addresses = new TreeMap<>();

  private final SortedMap<String, NetInterface> interfaces = new TreeMap<>();
  private final List<NetInterface> inOrder;
  private final Map<String, List<NetInterface>> byFunction = new HashMap<>();
  private final Map<Integer, NetInterface> byIndex = new HashMap<>();

  /** Restores a description from its {@link #facts} and {@link #addresses}. */
  public HostDescription(Map<String, String> facts, Map<String, List<Cidr>> addresses) {
    this.facts = Collections.unmodifiableSortedMap(new TreeMap<>(facts));
    addresses.forEach((name, list) -> this.addresses.put(name, List.copyOf(list)));
    Stream.concat(folder(HostScanner.NET).children().stream(), addresses.keySet().stream())
        .forEach(name -> interfaces.put(name, new NetInterface(this, name)));
    inOrder = List.copyOf(interfaces.values());
    for (NetInterface nic : inOrder) {
      byFunction.computeIfAbsent(nic.physicalFunction(), any -> new ArrayList<>()).add(nic);
      byIndex.put(nic.index(), nic);
    }
  }

  /** The same host with further facts, such as those of {@link NeighbourRoutes}. */
  public HostDescription with(Map<String, String> more) {
    Map<String, String> all = new TreeMap<>(facts);
    all.putAll(more);
    return new HostDescription(all, addresses);
  }

  public boolean isKubernetesPod() {
    return facts.containsKey(HostScanner.KUBERNETES);
  }

  /** By interface name. */
  public Map<String, List<Cidr>> addresses() {
    return Collections.unmodifiableMap(addresses);
  }

  public boolean hasAddress(InetAddress address) {
    return address.isLoopbackAddress()
        || addresses.values().stream()
            .flatMap(List::stream)
            .anyMatch(cidr -> cidr.address.equals(address));
  }

  public String hostName() {
    return facts.getOrDefault(HostScanner.HOST_NAME, "this host");
  }

  /** As {@code uname -r} prints it; empty if unknown. */
  public String kernelRelease() {
    return facts.getOrDefault(HostScanner.KERNEL, "");
  }

  /** The process's limit on locked memory; absent if there is none. */
  public OptionalLong memlockBytes() {
    String limit = facts.getOrDefault(HostScanner.MEMLOCK, "");
    return limit.matches("\\d{1,18}")
        ? OptionalLong.of(Long.parseLong(limit))
        : OptionalLong.empty();
  }

  /** How many IPv4 neighbours the kernel keeps over all interfaces. A container cannot see it. */
  public OptionalInt maxNeighbours() {
    return folder("proc").number(HostScanner.MAX_NEIGHBOURS.replaceFirst("proc/", ""));
  }

  /**
   * Whether a route with several next hops gives each connection a hop of its own. By default IPv4
   * hashes only the addresses, and IPv6 also the label of each flow.
   */
  public boolean routesSpreadFlows(InetAddress source) {
    int policy = folder("proc").number(HostScanner.ROUTE_HASH.replaceFirst("proc/", "")).orElse(0);
    return source instanceof Inet6Address || policy == HASH_OF_PORTS || policy == CUSTOM_HASH;
  }

  /** Whether it is known to answer ARP for the addresses of the host's other interfaces. */
  public boolean answersArpForOthers(String interfaceName) {
    return folder(HostScanner.IPV4).has("all/arp_ignore")
        && ipv4Setting(interfaceName, "arp_ignore") == 0
        && ipv4Setting(interfaceName, "arp_filter") == 0;
  }

  public Routes routes() {
    return new Routes(this);
  }

  /** A sysctl such as {@code rp_filter}: the higher of the interface's and {@code all}'s. */
  public int ipv4Setting(String interfaceName, String setting) {
    Folder conf = folder(HostScanner.IPV4);
    return Math.max(
        conf.number("all/" + setting).orElse(0),
        conf.number(interfaceName + "/" + setting).orElse(0));
  }

  /** Every interface, by name, with or without an address. */
  public List<NetInterface> interfaces() {
    return inOrder;
  }

  public Optional<NetInterface> findInterface(String name) {
    return Optional.ofNullable(interfaces.get(name));
  }

  Optional<NetInterface> findInterface(int index) {
    return Optional.ofNullable(byIndex.get(index));
  }

  /** The interfaces of a PCI function and of its virtual functions. */
  List<NetInterface> interfacesOn(String function) {
    return byFunction.getOrDefault(function, List.of());
  }

  /** Every port of every RDMA device, by name. */
  public List<RdmaPort> rdmaPorts() {
    Folder devices = folder(HostScanner.RDMA);
    return devices.children().stream()
        .flatMap(
            device ->
                devices.folder(device + "/ports").children().stream()
                    .map(port -> new RdmaPort(this, device, port)))
        .collect(toUnmodifiableList());
  }

  public Numa numa() {
    return new Numa(folder(HostScanner.NODES), facts.getOrDefault(HostScanner.ALLOWED_CPUS, ""));
  }

  NetInterface netInterface(String name) {
    NetInterface known = interfaces.get(name);
    return known != null ? known : new NetInterface(this, name);
  }

  Folder folder(String path) {
    return new Folder(facts, path);
  }
}
