package io.multirail.host;

import io.multirail.rail.Cidr;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** This host, as this process's network namespace and CPU affinity show it. */
public final class ThisHost implements HostSensor {
  private static final Path NET = Path.of("/", HostScanner.NET);
  private static final Path RDMA = Path.of("/", HostScanner.RDMA);

  /** A whole scan reads thousands of files, some of which ask a card's firmware. */
  @Override
  public Object glance() throws IOException {
    Map<String, List<Object>> facts = new HashMap<>();
    for (NetworkInterface nic : interfaces()) {
      // A container host has hundreds of interfaces with only a link-local address.
      if (nic.inetAddresses().anyMatch(address -> !address.isLinkLocalAddress())) {
        List<InterfaceAddress> addresses = nic.getInterfaceAddresses();
        List<Object> own = new ArrayList<>(addresses);
        own.add(nic.getIndex());
        for (String file : List.of("carrier", "carrier_changes", "mtu")) {
          own.add(KernelFiles.text(NET.resolve(nic.getName()).resolve(file)));
        }
        facts.put(nic.getName(), own);
      }
    }
    for (Path device : KernelFiles.list(RDMA)) {
      for (Path port : KernelFiles.list(device.resolve("ports"))) {
        facts.put(port.toString(), List.of(KernelFiles.text(port.resolve("state"))));
      }
    }
    return facts;
  }

  /** Throws rather than describe only a part, as when descriptors are short. */
  @Override
  public HostDescription scan() throws IOException {
    Map<String, List<Cidr>> addresses = addresses();
    Map<String, String> facts = new HostScanner(Path.of("/")).scan();
    LinkKinds.read()
        .forEach((name, kind) -> facts.put(HostScanner.NET + "/" + name + "/kind", kind));
    if (System.getenv("KUBERNETES_SERVICE_HOST") != null) {
      facts.put(HostScanner.KUBERNETES, "");
    }
    return new HostDescription(facts, addresses);
  }

  @Override
  public RouteLookup routes() {
    return new KernelRoutes();
  }

  /** By interface name. An alias such as eth0:1 is listed under its parent too. */
  private static Map<String, List<Cidr>> addresses() throws IOException {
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
  private static List<NetworkInterface> interfaces() throws IOException {
    return Collections.list(NetworkInterface.getNetworkInterfaces());
  }

  /** The JDK hides them under {@code java.net.preferIPv4Stack}, which Hadoop's scripts set. */
  private static void addLinkLocal(Map<String, List<Cidr>> addresses) throws IOException {
    for (String line : KernelFiles.lines(Path.of("/proc/net/if_inet6"), Integer.MAX_VALUE)) {
      String[] columns = line.split("\\s+", -1);
      InetAddress address = Routes.ipv6(columns[0]);
      List<Cidr> own = addresses.computeIfAbsent(columns[5], name -> new ArrayList<>());
      if (address.isLinkLocalAddress() && own.stream().noneMatch(c -> c.address.equals(address))) {
        own.add(new Cidr(address, Integer.parseInt(columns[2], 16)));
      }
    }
  }
}
