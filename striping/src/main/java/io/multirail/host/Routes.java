package io.multirail.host;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.Cidr;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A host's main routing table. The kernel shows only the first next hop of an IPv4 route. */
public final class Routes {
  private static final String HEX = "(\\p{XDigit}{8})";
  private static final Pattern IPV4 =
      Pattern.compile(
          String.join(
              "\\s+",
              "(\\S+)",
              HEX,
              "\\S+",
              "(\\p{XDigit}{4})\\s+\\S+\\s+\\S+\\s+(\\d{1,10})",
              HEX + ".*"));
  private static final Pattern IPV6 =
      Pattern.compile(
          "(\\p{XDigit}{32}) ([0-7]\\p{XDigit}|80) \\S+ \\S+ \\S+ "
              + HEX
              + " \\S+ \\S+ "
              + HEX
              + "\\s+(\\S+)");
  private static final int GATEWAY = 0x2;
  private static final int REJECT = 0x200;

  private final HostDescription host;

  Routes(HostDescription host) {
    this.host = host;
  }

  /**
   * The interfaces that lead to the addresses nearest to this one, which are probably those of the
   * same service on other hosts. Empty if only a default route does.
   */
  public List<NetInterface> towardsNeighboursOf(InetAddress own) {
    List<Entry> routes = all(own).filter(route -> route.nearness(own) > 0).collect(toList());
    int nearest = routes.stream().mapToInt(route -> route.nearness(own)).max().orElse(0);
    return routes.stream()
        .filter(route -> route.nearness(own) == nearest)
        .sorted(Comparator.comparingLong(route -> route.metric))
        .map(route -> route.nic)
        .distinct()
        .collect(toList());
  }

  /** The interface of the best default route in that address's family. */
  public Optional<NetInterface> byDefault(InetAddress own) {
    return all(own)
        .filter(route -> route.range.prefixLength == 0)
        .min(Comparator.comparingLong(route -> route.metric))
        .map(route -> route.nic);
  }

  /** The first address of each range that any table routes to, in that address's family. */
  List<InetAddress> targets(InetAddress own) {
    Stream<InetAddress> starts =
        own instanceof Inet4Address
            ? Pattern.compile(" ")
                .splitAsStream(host.facts.getOrDefault(HostScanner.ROUTE_TARGETS, ""))
                .filter(text -> !text.isEmpty())
                .map(text -> Cidr.parse(text).address)
            : all(own).map(route -> route.range.address);
    return starts.collect(toList());
  }

  /** An address in each range that lies behind a router on that interface. */
  public Stream<InetAddress> behindRouterOn(String interfaceName, InetAddress own) {
    return all(own)
        .filter(route -> (route.flags & GATEWAY) != 0 && route.nic.name.equals(interfaceName))
        .filter(route -> route.range.prefixLength > 0)
        .map(route -> route.range.address);
  }

  /** Those of IPv4. */
  Set<InetAddress> gateways() {
    return host.facts
        .getOrDefault(HostScanner.ROUTES, "")
        .lines()
        .filter(line -> IPV4.matcher(line).matches())
        .map(line -> ipv4(line.split("\\s+", -1)[2]))
        .collect(Collectors.toSet());
  }

  /** One site has a /16, or a /48 of IPv6. */
  static int sitePrefixLength(InetAddress address) {
    return address instanceof Inet4Address ? 16 : 48;
  }

  private Stream<Entry> all(InetAddress own) {
    boolean ipv4 = own instanceof Inet4Address;
    return host.facts
        .getOrDefault(ipv4 ? HostScanner.ROUTES : HostScanner.ROUTES_6, "")
        .lines()
        .map(ipv4 ? IPV4::matcher : IPV6::matcher)
        .filter(Matcher::matches)
        .map(ipv4 ? this::ipv4Route : this::ipv6Route)
        .filter(route -> (route.flags & REJECT) == 0 && !route.nic.isLoopback())
        .filter(route -> !route.nic.name.equals("*"));
  }

  private static InetAddress ipv4(String digits) {
    return address(
        ByteBuffer.allocate(Integer.BYTES)
            .order(ByteOrder.nativeOrder())
            .putInt((int) hex(digits))
            .array());
  }

  private Entry ipv4Route(Matcher line) {
    InetAddress target = ipv4(line.group(2));
    return new Entry(
        host.netInterface(line.group(1)),
        new Cidr(target, Long.bitCount(hex(line.group(5)))),
        hex(line.group(3)),
        Long.parseLong(line.group(4)));
  }

  private Entry ipv6Route(Matcher line) {
    InetAddress target = ipv6(line.group(1));
    // The JDK turns an address of ::ffff:0:0/96 into one of IPv4.
    int length = Math.min((int) hex(line.group(2)), Byte.SIZE * target.getAddress().length);
    return new Entry(
        host.netInterface(line.group(5)),
        new Cidr(target, length),
        hex(line.group(4)),
        hex(line.group(3)));
  }

  /** From the 32 hexadecimal digits that the kernel's tables hold. */
  static InetAddress ipv6(String digits) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES);
    return address(
        bytes.putLong(hex(digits.substring(0, 16))).putLong(hex(digits.substring(16))).array());
  }

  private static long hex(String digits) {
    return Long.parseUnsignedLong(digits, 16);
  }

  private static InetAddress address(byte[] bytes) {
    try {
      return InetAddress.getByAddress(bytes);
    } catch (UnknownHostException e) {
      throw new AssertionError("the length is that of an address", e);
    }
  }

  private static final class Entry {
    final NetInterface nic;
    final Cidr range;
    final long flags;
    final long metric;

    Entry(NetInterface nic, Cidr range, long flags, long metric) {
      this.nic = nic;
      this.range = range;
      this.flags = flags;
      this.metric = metric;
    }

    /** The leading bits that its addresses share with that one; 0 if it tells nothing. */
    int nearness(InetAddress own) {
      if (range.contains(own)) {
        return range.isSingleAddress() ? 0 : range.prefixLength;
      }
      int bits = Byte.SIZE * own.getAddress().length;
      BigInteger difference =
          new BigInteger(1, own.getAddress()).xor(new BigInteger(1, range.address.getAddress()));
      int shared = bits - difference.bitLength();
      // A NIC's own subnet may lie next door by chance.
      boolean leadsFar = (flags & GATEWAY) != 0 || range.isSingleAddress();
      return leadsFar && shared >= sitePrefixLength(own) ? shared : 0;
    }
  }
}
