package io.multirail.tcp;

import io.multirail.rail.Rail;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * By default Linux answers ARP for any of its addresses on any card. With two cards in one subnet,
 * a rail's packets may then arrive on the other card, where a tied socket does not see them.
 */
final class ArpFlux {
  private static final Logger LOG = LoggerFactory.getLogger(ArpFlux.class);
  private static final Path SYSCTLS = Path.of("/proc/sys/net/ipv4/conf");

  private final Map<Rail, Boolean> affected = new ConcurrentHashMap<>();

  boolean affects(Rail rail) {
    return affected.computeIfAbsent(rail, ArpFlux::examine);
  }

  /** The host may have changed. */
  void forget(Rail rail) {
    affected.keySet().removeIf(known -> known.address().equals(rail.address()));
  }

  private static boolean examine(Rail rail) {
    if (!(rail.address() instanceof Inet4Address) || rail.address().isLoopbackAddress()) {
      return false;
    }
    try {
      for (NetworkInterface other : Collections.list(NetworkInterface.getNetworkInterfaces())) {
        if (!other.getName().equals(rail.interfaceName())
            && other.inetAddresses().anyMatch(rail.subnet()::contains)
            && answersForAll("all")
            && answersForAll(other.getName())) {
          return true;
        }
      }
    } catch (IOException e) {
      LOG.debug("Could not read the ARP settings", e);
    }
    return false;
  }

  /** {@code arp_filter} does not count: without a routing rule for each card it mends nothing. */
  private static boolean answersForAll(String device) throws IOException {
    return Files.readAllLines(SYSCTLS.resolve(device).resolve("arp_ignore")).contains("0");
  }
}
