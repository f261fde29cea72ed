package io.multirail.host;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/**
 * Copies what discovery needs out of sysfs. Devices come and go during a scan, so a file that is
 * missing only leaves a fact out.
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
  static final String MAX_NEIGHBOURS = "proc/sys/net/ipv4/neigh/default/gc_thresh3";
  static final String ROUTE_HASH = "proc/sys/net/ipv4/fib_multipath_hash_policy";
  static final String MEMLOCK = "proc/self/limits/memlock";
  static final String ALLOWED_CPUS = "proc/self/status/Cpus_allowed_list";

  static final String ROUTES = "proc/net/route";
  static final String ROUTES_6 = "proc/net/ipv6_route";
  static final String ARP = "proc/net/arp";

  /** Only the targets of the IPv4 routes in all tables. */
  static final String ROUTE_TARGETS = "proc/net/fib_trie";

  static final String KUBERNETES = "proc/self/environ/KUBERNETES_SERVICE_HOST";
  private static final String TRIE_LEAF = "|-- ";

  /** A host that speaks BGP may know of a million. */
  private static final int MAX_ROUTES = 10_000;

  private static final String NET_FILES =
      "type flags carrier speed mtu address dev_port dev_id parent uevent ifindex iflink tun_flags"
          + " bonding/mode bonding/slaves bonding/active_slave bonding/xmit_hash_policy";

  private final Path root;
  private final Map<String, String> facts = new TreeMap<>();

  HostScanner(Path root) {
    this.root = root;
  }

  Map<String, String> scan() {
    for (Path nic : KernelFiles.list(root.resolve(NET))) {
      if (Files.isDirectory(nic)) {
        copy(nic, NET_FILES);
        link(nic.resolve("master"));
        KernelFiles.list(nic).stream()
            .filter(file -> name(file).startsWith("lower_"))
            .forEach(this::note);
        device(nic);
      }
    }
    for (Path device : KernelFiles.list(root.resolve(RDMA))) {
      copy(device, "node_type parent fw_ver board_id");
      device(device);
      for (Path port : KernelFiles.list(device.resolve("ports"))) {
        copy(port, "link_layer state phys_state rate gids/0");
        for (Path entry : KernelFiles.list(port.resolve("gid_attrs/ndevs"))) {
          KernelFiles.text(entry)
              .ifPresent(
                  nic -> {
                    put(entry, nic);
                    copy(port.resolve("gids").resolve(name(entry)));
                  });
        }
        copy(
            root.resolve(RDMA_CM).resolve(root.resolve(RDMA).relativize(port)), "default_roce_tos");
        copy(port.resolve("hw_counters"), RdmaPort.LOSS_COUNTERS);
      }
    }
    KernelFiles.list(root.resolve(VERBS)).forEach(verbs -> copy(verbs, "ibdev"));
    KernelFiles.list(root.resolve(RDMA_DEV)).forEach(this::note);
    KernelFiles.list(root.resolve(NODES)).forEach(node -> copy(node, "cpulist distance"));
    copy(root.resolve(HOST_NAME));
    copy(root.resolve(KERNEL));
    copy(root.resolve(MAX_NEIGHBOURS));
    copy(root.resolve(ROUTE_HASH));
    KernelFiles.list(root.resolve(IPV4))
        .forEach(nic -> copy(nic, "arp_ignore arp_filter rp_filter ignore_routes_with_linkdown"));
    table(ROUTES);
    table(ROUTES_6);
    table(ARP);
    facts.put(
        ROUTE_TARGETS,
        KernelFiles.lines(root.resolve(ROUTE_TARGETS), MAX_ROUTES).stream()
            .filter(line -> line.startsWith(TRIE_LEAF))
            .map(line -> line.substring(TRIE_LEAF.length()))
            .distinct()
            .collect(joining(" ")));
    field("proc/self/status", "Cpus_allowed_list:", ALLOWED_CPUS);
    field("proc/self/limits", "Max locked memory", MEMLOCK);
    return facts;
  }

  private void table(String file) {
    facts.put(file, String.join("\n", KernelFiles.lines(root.resolve(file), MAX_ROUTES)));
  }

  /** Keeps the first word after a label. */
  private void field(String file, String label, String fact) {
    KernelFiles.text(root.resolve(file)).stream()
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
    KernelFiles.text(device.resolve("numa_node"))
        .or(() -> KernelFiles.text(device.resolve("../numa_node")))
        .ifPresent(node -> put(device.resolve("numa_node"), node));
  }

  private void copy(Path folder, String files) {
    for (String file : files.split(" ", -1)) {
      copy(folder.resolve(file));
    }
  }

  private void copy(Path file) {
    KernelFiles.text(file).ifPresent(text -> put(file, text));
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
}
