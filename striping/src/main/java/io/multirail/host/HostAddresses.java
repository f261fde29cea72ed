package io.multirail.host;

import io.multirail.rail.Cidr;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Lists the addresses of this host's interfaces. */
final class HostAddresses {
  private HostAddresses() {}

  /** By interface name. An alias such as eth0:1 is listed under its parent too. */
  static Map<String, List<Cidr>> read() throws IOException {
    Map<String, List<Cidr>> addresses = new TreeMap<>();
    for (NetworkInterface nic : interfaces()) {
      List<Cidr> list = new ArrayList<>();
      for (InterfaceAddress address : nic.getInterfaceAddresses()) {
        list.add(new Cidr(address.getAddress(), address.getNetworkPrefixLength()));
      }
      addresses.put(nic.getName(), list);
    }
    addLinkLocal(addresses);
    return addresses;
  }

  /** Also throws if no interface has an address, which the JDK does not tell from a failure. */
  static List<NetworkInterface> interfaces() throws IOException {
    return Collections.list(NetworkInterface.getNetworkInterfaces());
  }

  /** The JDK hides them under {@code java.net.preferIPv4Stack}, which Hadoop's scripts set. */
  private static void addLinkLocal(Map<String, List<Cidr>> addresses) throws IOException {
    for (String line : KernelFiles.lines(Path.of("/proc/net/if_inet6"), Integer.MAX_VALUE)) {
      String[] columns = line.split("\\s+", -1);
      InetAddress address = Routes.ipv6(columns[0]);
      List<Cidr> own = addresses.computeIfAbsent(columns[5], name -> new ArrayList<>());
      if (address.isLinkLocalAddress()
          && own.stream().noneMatch(c -> c.address().equals(address))) {
        own.add(new Cidr(address, Integer.parseInt(columns[2], 16)));
      }
    }
  }
}
