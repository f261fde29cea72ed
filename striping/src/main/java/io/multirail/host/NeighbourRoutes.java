package io.multirail.host;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.Cidr;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The ways to the addresses next to the job's. A process must choose where to listen before it
 * knows a peer, and these stand for its peers. They are kept among a host's facts, so a snapshot
 * has them too.
 */
public final class NeighbourRoutes {
  private static final String FOLDER = "ways";
  private static final String UNKNOWN = "ways-unknown";
  private static final int MAX_NEIGHBOURS = 32;

  private NeighbourRoutes() {}

  /**
   * The facts that {@link #of} reads; none while no route leads to a neighbour.
   *
   * @param peers are asked about first, if they are neighbours
   */
  public static Map<String, String> survey(
      HostDescription host, InetAddress own, Collection<InetAddress> peers, RouteLookup routes)
      throws IOException {
    Map<String, String> facts = new TreeMap<>();
    try {
      for (InetAddress neighbour : neighbours(host, own, peers)) {
        JobRoute way =
            JobRoute.to(
                new InetSocketAddress(neighbour, RouteLookup.ANY_PORT), Optional.of(own), routes);
        String folder = FOLDER + "/" + neighbour.getHostAddress();
        if (!way.interfaceNames.isEmpty()) {
          facts.put(folder + "/interfaces", String.join(" ", way.interfaceNames));
          facts.put(folder + "/ipsec", way.underIpsec ? "1" : "0");
        }
        if (way.underIpsec) {
          break; // One is enough, and each question may have the site's daemon negotiate keys.
        }
      }
      return facts;
    } catch (RouteLookup.UnavailableException e) {
      return Map.of(UNKNOWN, String.valueOf(e.getMessage()));
    }
  }

  /** The host with its survey, for a process that has met no peer. */
  public static HostDescription added(HostDescription host, Optional<InetAddress> own)
      throws IOException {
    return own.isEmpty()
        ? host
        : host.with(survey(host, own.get(), List.of(), new ThisHost().routes()));
  }

  /** By the neighbour's address. */
  public static Map<String, JobRoute> of(HostDescription host) {
    Map<String, JobRoute> ways = new TreeMap<>();
    Folder all = host.folder(FOLDER);
    for (String address : all.children()) {
      Folder one = all.folder(address);
      ways.put(
          address,
          new JobRoute(one.words("interfaces"), one.text("ipsec").equals("1"), false, null));
    }
    return ways;
  }

  /** Why the kernel could not be asked. */
  public static Optional<String> whyUnknown(HostDescription host) {
    return Optional.ofNullable(host.facts.get(UNKNOWN));
  }

  /** The job's subnet, or its site if that subnet has no room for a cluster. */
  public static Optional<Cidr> neighbourhood(HostDescription host, InetAddress own) {
    int bits = Byte.SIZE * own.getAddress().length;
    return host.addresses().values().stream()
        .flatMap(List::stream)
        .filter(cidr -> cidr.address.equals(own) && !own.isLoopbackAddress())
        .findFirst()
        .map(
            cidr ->
                bits - cidr.prefixLength > 2 ? cidr : new Cidr(own, Routes.sitePrefixLength(own)));
  }

  private static List<InetAddress> neighbours(
      HostDescription host, InetAddress own, Collection<InetAddress> peers) {
    Cidr near = neighbourhood(host, own).orElse(null);
    if (near == null) {
      return List.of();
    }
    return Stream.of(
            peers.stream(),
            Stream.of(Cidr.flipBit(own, 0), Cidr.flipBit(own, 1)),
            host.routes().targets(own).stream(),
            new Neighbours(host).addresses().stream())
        .flatMap(some -> some)
        .filter(address -> near.contains(address) && !address.equals(own))
        .distinct()
        .limit(MAX_NEIGHBOURS)
        .collect(toList());
  }
}
