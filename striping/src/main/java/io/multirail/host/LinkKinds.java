package io.multirail.host;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** Asks the kernel what kind each software interface is. Sysfs shows a gretap as plain Ethernet. */
final class LinkKinds {
  private static final int RTM_GETLINK = 18;
  private static final int LINK_BYTES = 16;
  private static final int IFLA_IFNAME = 3;
  private static final int IFLA_LINKINFO = 18;
  private static final int IFLA_INFO_KIND = 1;
  private static final int ANSWER_BYTES = 64 << 10;

  private LinkKinds() {}

  /** By interface name. Empty where routes are unknown too, which holds all NICs back. */
  static Map<String, String> read() throws IOException {
    Map<String, String> kinds = new HashMap<>();
    try {
      for (ByteBuffer link :
          new Netlink(RTM_GETLINK, true, new byte[LINK_BYTES]).ask(ANSWER_BYTES)) {
        Map<Integer, ByteBuffer> facts = Netlink.attributes(link, LINK_BYTES);
        ByteBuffer name = facts.get(IFLA_IFNAME);
        ByteBuffer details = facts.get(IFLA_LINKINFO);
        ByteBuffer kind =
            details == null ? null : Netlink.attributes(details, 0).get(IFLA_INFO_KIND);
        if (name != null && kind != null) {
          kinds.put(Netlink.text(name), Netlink.text(kind));
        }
      }
      return kinds;
    } catch (RouteLookup.UnavailableException | Netlink.Refusal e) {
      return Map.of();
    }
  }
}
