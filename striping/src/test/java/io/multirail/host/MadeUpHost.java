package io.multirail.host;

import io.multirail.rail.Cidr;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a sysfs tree as the kernel lays it out. Network N gives the address 10.N.0.HOST/24. */
public final class MadeUpHost {
  public static final String QDR = "40 Gb/sec (4X QDR)";
  public static final String EDR = "100 Gb/sec (4X EDR)";

  private final Path root;
  private final int number;
  private final Map<String, List<Cidr>> addresses = new TreeMap<>();
  private int guids;

  public MadeUpHost(Path parent, int number) {
    try {
      this.root = Files.createTempDirectory(parent, "host");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.number = number;
    file("proc/sys/kernel/hostname", "node" + number);
    file("proc/sys/kernel/osrelease", "6.1.0-18-amd64");
    file("sys/class/net/bonding_masters", "");
    software("lo").net("lo", "type", "772").address("lo", "127.0.0.1/8");
  }

  /** QDR InfiniBand on port 1 and 10GbE RoCE on port 2 of one card, and a management NIC. */
  public static MadeUpHost dualPersonality(Path parent, int number) {
    return new MadeUpHost(parent, number)
        .management()
        .infiniband("mlx4_0:1", "ib0", QDR, 1)
        .roce("mlx4_0:2", "eth2", 10_000, 2);
  }

  /** Four sockets of eight CPUs, with an EDR card each on one fabric. */
  public static MadeUpHost fourSockets(Path parent, int number, String allowedCpus) {
    MadeUpHost host = new MadeUpHost(parent, number).management();
    host.file("proc/self/status", "Name:\tjava\nCpus_allowed_list:\t" + allowedCpus);
    for (int node = 0; node < 4; node++) {
      int self = node;
      String folder = "sys/devices/system/node/node" + node;
      host.file(folder + "/cpulist", 8 * node + "-" + (8 * node + 7));
      host.file(
          folder + "/distance",
          IntStream.range(0, 4)
              .mapToObj(n -> n == self ? "10" : "21")
              .collect(Collectors.joining(" ")));
      host.infiniband("mlx5_" + node + ":1", "ib" + node, EDR, 0);
      host.address("ib" + node, "10.1.0." + (10 * number + node) + "/24");
      host.file("sys/class/infiniband/mlx5_" + node + "/device/numa_node", Integer.toString(node));
    }
    return host;
  }

  public MadeUpHost management() {
    return ethernet("eno1", 1000, 0).address("eno1", "192.168.0." + number + "/24");
  }

  /** Network 0 gives no address. */
  public MadeUpHost ethernet(String name, int mbps, int network) {
    return nic(name, name, network).net(name, "speed", Integer.toString(mbps));
  }

  public MadeUpHost infiniband(String port, String nic, String rate, int network) {
    String guid = "0002:c903:00%02x:00%02x".formatted(number, ++guids);
    rdma(port, "1: CA", "InfiniBand").port(port, "rate", rate);
    port(port, "gids/0", "fe80:0000:0000:0000:" + guid);
    return nic(nic, deviceOf(port), network)
        .net(nic, "type", "32")
        .net(nic, "mtu", "2044")
        .net(
            nic,
            "address",
            "80:00:02:08:fe:80:00:00:00:00:00:00:" + guid.replaceAll("(\\w\\w)(\\w\\w)", "$1:$2"));
  }

  public MadeUpHost roce(String port, String nic, int mbps, int network) {
    rdma(port, "1: CA", "Ethernet").port(port, "rate", QDR);
    port(port, "gids/0", "0000:0000:0000:0000:0000:0000:0000:0000");
    unreadable(portFolder(port) + "gid_attrs/ndevs/0").port(port, "gid_attrs/ndevs/2", nic);
    return nic(nic, deviceOf(port), network).net(nic, "speed", Integer.toString(mbps));
  }

  /** As on older kernels, only the MAC address in its GID leads to its interface. */
  public MadeUpHost iwarp(String port, String nic, int mbps, int network) {
    String last = "%02x".formatted(++guids);
    rdma(port, "4: RNIC", "Ethernet");
    port(port, "gids/0", "0007:4300:00" + last + ":0000:0000:0000:0000:0000");
    return ethernet(nic, mbps, network).net(nic, "address", "00:07:43:00:00:" + last);
  }

  public MadeUpHost rdma(String port, String nodeType, String linkLayer) {
    String device = "sys/class/infiniband/" + deviceOf(port);
    file(device + "/node_type", nodeType).device(device, deviceOf(port));
    file("dev/infiniband/rdma_cm", "");
    port(port, "link_layer", linkLayer).port(port, "state", "4: ACTIVE");
    return port(port, "phys_state", "5: LinkUp");
  }

  /** An interface with no device: a veth, until more is said. */
  public MadeUpHost software(String name) {
    net(name, "type", "1").net(name, "flags", "0x1003").net(name, "carrier", "1");
    return net(name, "mtu", "1500");
  }

  /** A VLAN, macvlan or bridge over other interfaces. */
  public MadeUpHost stacked(String name, String deviceType, int network, String... lowers) {
    software(name).net(name, "uevent", "DEVTYPE=" + deviceType + "\nINTERFACE=" + name);
    for (String lower : lowers) {
      link("sys/class/net/" + name + "/lower_" + lower, "sys/class/net/" + lower);
    }
    return join(name, network);
  }

  public MadeUpHost bond(String name, String mode, int network, String... members) {
    stacked(name, "bond", network, members).net(name, "bonding/mode", mode);
    for (String member : members) {
      link("sys/class/net/" + member + "/master", "sys/class/net/" + name);
    }
    return net(name, "bonding/slaves", String.join(" ", members));
  }

  public MadeUpHost driver(String nic, String driver) {
    return link("sys/class/net/" + nic + "/device/driver", "sys/bus/pci/drivers/" + driver);
  }

  public MadeUpHost address(String nic, String cidr) {
    addresses.computeIfAbsent(nic, name -> new ArrayList<>()).add(0, Cidr.parse(cidr));
    return this;
  }

  public MadeUpHost net(String nic, String file, String text) {
    return file("sys/class/net/" + nic + "/" + file, text);
  }

  public MadeUpHost port(String port, String file, String text) {
    return file(portFolder(port) + file, text);
  }

  public MadeUpHost file(String path, String text) {
    return change(path, file -> Files.writeString(file, text + "\n"));
  }

  public MadeUpHost link(String path, String target) {
    return change(
        path,
        file -> Files.createSymbolicLink(file, Files.createDirectories(root.resolve(target))));
  }

  /** Reading a folder fails, even for root, as reading such a sysfs file does. */
  public MadeUpHost unreadable(String path) {
    return change(path, Files::createDirectory);
  }

  public MadeUpHost remove(String path) {
    return change(path, file -> {});
  }

  public HostDescription describe() {
    return new HostDescription(new HostScanner(root).scan(), addresses);
  }

  private MadeUpHost nic(String name, String device, int network) {
    return software(name).device("sys/class/net/" + name, device).join(name, network);
  }

  private MadeUpHost device(String owner, String device) {
    return link(owner + "/device", "sys/devices/pci/" + device + "-slot.0");
  }

  private MadeUpHost join(String nic, int network) {
    address(nic, "fe80::" + number + "/64");
    return network == 0 ? this : address(nic, "10." + network + ".0." + number + "/24");
  }

  private static String deviceOf(String port) {
    return port.substring(0, port.indexOf(':'));
  }

  private static String portFolder(String port) {
    return "sys/class/infiniband/" + port.replace(":", "/ports/") + "/";
  }

  private MadeUpHost change(String path, Change change) {
    try {
      Path file = root.resolve(path);
      if (!Files.isDirectory(file.getParent())) {
        Files.createDirectories(file.getParent());
      }
      Files.deleteIfExists(file);
      change.apply(file);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private interface Change {
    void apply(Path file) throws IOException;
  }
}
