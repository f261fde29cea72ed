package io.multirail.host;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts the questions of a {@link RouteLookup} to this host's kernel. */
final class KernelRoutes implements RouteLookup {
  private static final int RTM_GETROUTE = 26;
  private static final int ROUTE_BYTES = 12;
  private static final int TYPE_OFFSET = 7;
  private static final int RTN_UNICAST = 1;
  private static final int RTA_DST = 1;
  private static final int RTA_SRC = 2;
  private static final int RTA_OIF = 4;
  private static final int RTA_GATEWAY = 5;
  private static final int RTA_PREFSRC = 7;
  private static final int RTA_METRICS = 8;
  private static final int RTA_VIA = 18;
  private static final int RTA_IP_PROTO = 27;
  private static final int RTA_DPORT = 29;
  private static final int RTAX_MTU = 2;
  private static final byte AF_INET = 2;
  private static final byte AF_INET6 = 10;
  private static final byte IPPROTO_TCP = 6;
  private static final int EPERM = 1;
  private static final int ENETUNREACH = 101;

  /** EACCES, EINVAL and EHOSTUNREACH: a prohibit, a blackhole and an unreachable route. */
  private static final Set<Integer> FORBIDDING_ERRORS = Set.of(13, 22, 113);

  private static final int MAX_IP_BYTES = 65_535;
  private static final int ANSWER_BYTES = 512;
  private static final int MAX_NAME_BYTES = 16;

  @Override
  public Route route(@Nullable InetAddress from, InetSocketAddress to, int interfaceIndex)
      throws IOException {
    ByteBuffer answer;
    try {
      answer = question(from, to, interfaceIndex).ask(ANSWER_BYTES).get(0);
    } catch (Netlink.Refusal refusal) {
      if (FORBIDDING_ERRORS.contains(refusal.errorNumber)) {
        return Route.FORBIDDEN;
      }
      NativeRoutes.checked(refusal.errorNumber == ENETUNREACH ? 0 : -refusal.errorNumber);
      return Route.NONE;
    }
    Map<Integer, ByteBuffer> facts = Netlink.attributes(answer, ROUTE_BYTES);
    ByteBuffer exit = facts.get(RTA_OIF);
    if (answer.get(TYPE_OFFSET) != RTN_UNICAST || exit == null) {
      return new Route(Route.Kind.LOCAL, "", from, 0);
    }
    ByteBuffer chosen = facts.get(RTA_PREFSRC);
    ByteBuffer metrics = facts.get(RTA_METRICS);
    ByteBuffer mtu = metrics == null ? null : Netlink.attributes(metrics, 0).get(RTAX_MTU);
    byte[] padded = new byte[MAX_NAME_BYTES];
    int ofInterface = NativeRoutes.checked(NativeRoutes.describeInterface(exit.getInt(0), padded));
    String name = new String(padded, StandardCharsets.UTF_8).trim();
    return new Route(
        facts.containsKey(RTA_GATEWAY) || facts.containsKey(RTA_VIA)
            ? Route.Kind.BY_GATEWAY
            : Route.Kind.ON_LINK,
        name,
        from != null || chosen == null ? from : InetAddress.getByAddress(Netlink.bytes(chosen)),
        mtu != null
            ? mtu.getInt(0)
            : to.getAddress() instanceof Inet4Address ? ofInterface : ipv6Mtu(name));
  }

  /**
   * Only root may read the policies. But a socket meets them and a route look-up does not, so under
   * one the two have different MTUs: IPsec takes its headers off, or has no keys yet and leads the
   * socket into a black hole.
   */
  @Override
  public boolean isUnderIpsec(Route route, InetSocketAddress to) throws IOException {
    byte[] target = to.getAddress().getAddress();
    byte[] source = route.source == null ? new byte[target.length] : route.source.getAddress();
    int ofSocket = NativeRoutes.socketMtu(source, target, to.getPort());
    if (ofSocket == -EPERM) {
      return true; // A policy blocks it.
    }

    return Math.min(MAX_IP_BYTES, NativeRoutes.checked(ofSocket))
        != Math.min(MAX_IP_BYTES, route.mtu);
  }

  private static Netlink question(
      @Nullable InetAddress from, InetSocketAddress to, int interfaceIndex) {
    byte[] target = to.getAddress().getAddress();
    byte[] body = new byte[ROUTE_BYTES];
    body[0] = to.getAddress() instanceof Inet4Address ? AF_INET : AF_INET6;
    body[1] = (byte) (Byte.SIZE * target.length);
    body[2] = from == null ? 0 : body[1];
    Netlink question =
        new Netlink(RTM_GETROUTE, false, body)
            .with(RTA_DST, target)
            .with(RTA_IP_PROTO, new byte[] {IPPROTO_TCP})
            .with(
                RTA_DPORT, ByteBuffer.allocate(Short.BYTES).putShort((short) to.getPort()).array());
    if (from != null) {
      question.with(RTA_SRC, from.getAddress());
    }
    return interfaceIndex == 0 ? question : question.with(RTA_OIF, interfaceIndex);
  }

  private static int ipv6Mtu(String interfaceName) throws IOException {
    return Integer.parseInt(
        Files.readAllLines(Path.of("/proc/sys/net/ipv6/conf", interfaceName, "mtu")).get(0));
  }
}
