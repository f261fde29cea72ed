package io.multirail.discovery;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Copies what discovery needs out of sysfs. Any read there can fail, and devices come and go during
 * a scan, so a failure only leaves a fact out.
 */
final class HostScanner {
  static final String NET = "sys/class/net";
  static final String RDMA = "sys/class/infiniband";
  static final String VERBS = "sys/class/infiniband_verbs";
  static final String RDMA_CM = "sys/kernel/config/rdma_cm";
  static final String RDMA_DEV = "dev/infiniband";
  static final String NODES = "sys/devices/system/node";
  static final String HOST_NAME = "proc/sys/kernel/hostname";
  static final String KERNEL = "proc/sys/kernel/osrelease";
  static final String IPV4 = "proc/sys/net/ipv4/conf";
  static final String MEMLOCK = "proc/self/limits/memlock";
  static final String ALLOWED_CPUS = "proc/self/status/Cpus_allowed_list";

  static final String ROUTES = "proc/net/route";
  static final String ROUTES_6 = "proc/net/ipv6_route";

  /** A host that speaks BGP may know of a million. */
  private static final int MAX_ROUTES = 10_000;

  private static final String NET_FILES =
      "type flags carrier speed mtu address dev_port dev_id parent uevent ifindex iflink tun_flags"
          + " bonding/mode bonding/slaves bonding/active_slave";

  private final Path root;
  private final Map<String, String> facts = new TreeMap<>();

  HostScanner(Path root) {
    this.root = root;
  }

  Map<String, String> scan() {
    for (Path nic : list(root.resolve(NET))) {
      if (Files.isDirectory(nic)) {
        copy(nic, NET_FILES);
        link(nic.resolve("master"));
        list(nic).stream().filter(file -> name(file).startsWith("lower_")).forEach(this::note);
        device(nic);
      }
    }
    for (Path device : list(root.resolve(RDMA))) {
      copy(device, "node_type parent fw_ver board_id");
      device(device);
      for (Path port : list(device.resolve("ports"))) {
        copy(port, "link_layer state phys_state rate gids/0");
        list(port.resolve("gid_attrs/ndevs")).forEach(this::copy);
        copy(
            root.resolve(RDMA_CM).resolve(root.resolve(RDMA).relativize(port)), "default_roce_tos");
        copy(port.resolve("hw_counters"), RdmaPort.LOSS_COUNTERS);
      }
    }
    list(root.resolve(VERBS)).forEach(verbs -> copy(verbs, "ibdev"));
    list(root.resolve(RDMA_DEV)).forEach(this::note);
    list(root.resolve(NODES)).forEach(node -> copy(node, "cpulist distance"));
    copy(root.resolve(HOST_NAME));
    copy(root.resolve(KERNEL));
    list(root.resolve(IPV4)).forEach(nic -> copy(nic, "arp_ignore arp_filter rp_filter"));
    table(ROUTES);
    table(ROUTES_6);
    field("proc/self/status", "Cpus_allowed_list:", ALLOWED_CPUS);
    field("proc/self/limits", "Max locked memory", MEMLOCK);
    return facts;
  }

  private void table(String file) {
    try (Stream<String> lines = Files.lines(root.resolve(file))) {
      facts.put(file, lines.limit(MAX_ROUTES).map(String::strip).collect(joining("\n")));
    } catch (IOException | UncheckedIOException absent) {
      // IPv6 may be switched off.
    }
  }

  /** Keeps the first word after a label. */
  private void field(String file, String label, String fact) {
    read(root.resolve(file)).stream()
        .flatMap(String::lines)
        .filter(line -> line.startsWith(label))
        .forEach(
            line -> facts.put(fact, line.substring(label.length()).strip().split("\\s", 2)[0]));
  }

  private void device(Path owner) {
    Path device = owner.resolve("device");
    link(device);
    link(device.resolve("driver"));
    link(device.resolve("physfn"));
    // A virtio device has its NUMA node one level up, on the PCI function.
    read(device.resolve("numa_node"))
        .or(() -> read(device.resolve("../numa_node")))
        .ifPresent(node -> put(device.resolve("numa_node"), node));
  }

  private void copy(Path folder, String files) {
    for (String file : files.split(" ", -1)) {
      copy(folder.resolve(file));
    }
  }

  private void copy(Path file) {
    read(file).ifPresent(text -> put(file, text));
  }

  private void note(Path file) {
    put(file, "");
  }

  private void link(Path link) {
    try {
      put(link, name(Files.readSymbolicLink(link)));
    } catch (IOException absent) {
      // Most devices lack most links.
    }
  }

  private void put(Path file, String text) {
    facts.put(root.relativize(file).toString(), text);
  }

  private static String name(Path path) {
    return String.valueOf(path.getFileName());
  }

  private static Optional<String> read(Path file) {
    try {
      return Optional.of(Files.readString(file).strip());
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  private static List<Path> list(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.collect(toList());
    } catch (IOException | UncheckedIOException absent) {
      return List.of();
    }
  }
}
