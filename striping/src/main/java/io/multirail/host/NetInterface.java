package io.multirail.host;

import static java.util.stream.Collectors.toUnmodifiableList;

import io.multirail.rail.Cidr;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A network interface of a described host, and what it is stacked on. */
public final class NetInterface {
  private static final int TYPE_ETHERNET = 1;
  private static final int TYPE_IPOIB = 32;
  private static final int TYPE_LOOPBACK = 772;
  private static final int FLAG_UP = 0x1;
  private static final int FLAG_NO_ARP = 0x80;
  private static final int SPEED_UNKNOWN = 65535;

  /** The kernel's own limit on nesting; it also ends a cycle in a damaged description. */
  private static final int MAX_DEPTH = 8;

  private static final Set<String> TUNNELS = Set.of("vxlan", "geneve", "wireguard");

  /** Unlike {@link #TUNNELS}, these are rails unasked. */
  private static final Set<String> ETHERNET_WRAPPERS =
      Set.of("macsec", "gretap", "ip6gretap", "erspan", "ip6erspan", "l2tpeth");

  private final HostDescription host;
  public final String name;
  private final Folder files;

  // Worked out on first use, since hosts have hundreds of interfaces. A race only repeats the work.
  private volatile @Nullable List<NetInterface> stack;
  private volatile @Nullable NetInterface physical;

  NetInterface(HostDescription host, String name) {
    this.host = host;
    this.name = name;
    this.files = host.folder(HostScanner.NET + "/" + name);
  }

  public List<Cidr> addresses() {
    return host.addresses().getOrDefault(name, List.of());
  }

  public boolean isLoopback() {
    return type() == TYPE_LOOPBACK
        || (!files.has("type")
            && addresses().stream().anyMatch(cidr -> cidr.address.isLoopbackAddress()));
  }

  public boolean isIpoib() {
    return type() == TYPE_IPOIB;
  }

  /** Whether it is switched on; {@link #hasCarrier} tells whether a link is there too. */
  public boolean isUp() {
    return (files.number("flags").orElse(FLAG_UP) & FLAG_UP) != 0;
  }

  public boolean hasCarrier() {
    return !files.text("carrier").equals("0");
  }

  public int mtu() {
    return files.number("mtu").orElse(1500);
  }

  /** The kernel driver; empty for a software interface. */
  public String driver() {
    return files.text("device/driver");
  }

  /** Why this is not a way to other hosts unless the user says so. */
  public Optional<String> whyHostOnly() {
    if (isLoopback()) {
      return Optional.of("loopback");
    }
    if (isBridge() && uplink().isEmpty()) {
      return Optional.of("a bridge with no NIC in it");
    }
    boolean noArp = (files.number("flags").orElse(0) & FLAG_NO_ARP) != 0;
    if ((type() != TYPE_ETHERNET && !isIpoib())
        || TUNNELS.contains(deviceType())
        || (noArp && device().isEmpty() && lowers().isEmpty())) {
      return Optional.of("a tunnel or dummy interface");
    }
    return Optional.empty();
  }

  /** Whether what it sends is wrapped, and perhaps encrypted, before it reaches a cable. */
  public boolean isTunnel() {
    return isTunnel(MAX_DEPTH);
  }

  /** A bond or bridge may send over any of its members, but a bridge's taps lead only to guests. */
  private boolean isTunnel(int depth) {
    boolean tapsAreGuests = isBridge() && uplink().isPresent();
    return wraps()
        || (depth > 0
            && Stream.of(lowers().stream(), members().stream(), below().stream())
                .flatMap(some -> some)
                .distinct()
                .filter(lower -> !(tapsAreGuests && lower.files.has("tun_flags")))
                .anyMatch(lower -> lower.isTunnel(depth - 1)));
  }

  /** Whether it is one end of a veth pair or the like, with no device under it. */
  public boolean isVirtualCable() {
    return device().isEmpty() && !isBond() && stack().size() == 1 && whyHostOnly().isEmpty();
  }

  /** The kernel's number for it, which differs once it is deleted and made again; 0 if unknown. */
  public int index() {
    return files.number("ifindex").orElse(0);
  }

  private boolean wraps() {
    return (type() != TYPE_ETHERNET && !isIpoib() && !isLoopback())
        || TUNNELS.contains(deviceType())
        || ETHERNET_WRAPPERS.contains(deviceType())
        || files.has("tun_flags");
  }

  /** The bond that this interface is a member of. */
  public Optional<NetInterface> bond() {
    return Optional.of(files.text("master"))
        .filter(master -> !master.isEmpty())
        .map(host::netInterface)
        .filter(NetInterface::isBond);
  }

  /** The members that carry traffic at the same time: 1 for all but a balancing bond. */
  public int parallelMembers() {
    String mode = files.text("bonding/mode");
    return mode.startsWith("802.3ad") || mode.startsWith("balance")
        ? Math.max(1, files.words("bonding/slaves").size())
        : 1;
  }

  /** Whether it is a bond that sends TCP connections with one peer over several members. */
  public boolean spreadsFlows() {
    String hash = files.text("bonding/xmit_hash_policy");
    return parallelMembers() > 1
        && (hash.isEmpty()
            || hash.contains("3+4")
            || files.text("bonding/mode").startsWith("balance-rr"));
  }

  /** Whether an active-backup bond keeps this member in reserve. */
  public boolean isBackupMember() {
    String active = bond().map(bond -> bond.files.text("bonding/active_slave")).orElse("");
    return !active.isEmpty() && !active.equals(name);
  }

  /** This interface and those under it, top first, ending at a NIC or a bond. */
  public List<NetInterface> stack() {
    List<NetInterface> layers = stack;
    if (layers == null) {
      layers =
          Stream.iterate(Optional.of(this), Optional::isPresent, layer -> layer.get().below())
              .limit(MAX_DEPTH)
              .map(Optional::get)
              .collect(toUnmodifiableList());
      stack = layers;
    }
    return layers;
  }

  /** The interface that stands for the physical port, which everything on that port shares. */
  public NetInterface physical() {
    NetInterface port = physical;
    if (port == null) {
      port = findPhysical();
      physical = port;
    }
    return port;
  }

  private NetInterface findPhysical() {
    List<NetInterface> layers = bond().orElse(this).stack();
    NetInterface bottom = layers.get(layers.size() - 1);
    String function = bottom.files.text("device/physfn");
    if (function.isEmpty()) {
      return host.isKubernetesPod() ? bottom.firstOnSameParent() : bottom;
    }
    // Virtual functions share their physical function's port, which a container may not see.
    return host.interfacesOn(function).stream()
        .filter(other -> other.portIndex() == bottom.portIndex() && other.below().isEmpty())
        .min(Comparator.comparing(other -> !other.device().equals(function)))
        .orElse(bottom);
  }

  /** A pod does not see the parent of its macvlans, only its number on the node. */
  private NetInterface firstOnSameParent() {
    OptionalInt parent = files.number("iflink");
    return parent.isEmpty() || !isVirtualCable()
        ? this
        : host.interfaces().stream()
            .filter(other -> other.isVirtualCable() && other.files.number("iflink").equals(parent))
            .findFirst()
            .orElse(this);
  }

  /** The speed of the port under it, if that tells. */
  public OptionalInt speedMbps() {
    NetInterface port = physical();
    OptionalInt speed = port.ownSpeedMbps();
    if (speed.isPresent() || !port.isBond()) {
      return speed;
    }
    return port.members().stream()
        .filter(NetInterface::hasCarrier)
        .flatMapToInt(member -> member.ownSpeedMbps().stream())
        .reduce(port.parallelMembers() > 1 ? Integer::sum : Math::max);
  }

  /** Absent where unknown, and for a bond that spans nodes. */
  public OptionalInt numaNode() {
    NetInterface port = physical();
    List<OptionalInt> nodes =
        (port.isBond() ? port.members() : List.of(port))
            .stream()
                .map(nic -> nic.files.number("device/numa_node"))
                .distinct()
                .collect(toUnmodifiableList());
    return nodes.size() == 1 ? nodes.get(0) : OptionalInt.empty();
  }

  /** The device's bus address; empty for a software interface. */
  public String device() {
    return files.text("device");
  }

  /** The PCI function that its device is, or is a virtual function of. */
  String physicalFunction() {
    return files.has("device/physfn") ? files.text("device/physfn") : device();
  }

  /** The hardware address, as hexadecimal digits only. */
  String hardwareAddress() {
    return files.text("address").replace(":", "");
  }

  /** Which port of its device this is, from 0. */
  int portIndex() {
    int port = files.number("dev_port").orElse(0);
    return port > 0 ? port : files.number("dev_id").orElse(0);
  }

  private OptionalInt ownSpeedMbps() {
    return files.number("speed").stream().filter(s -> s > 0 && s != SPEED_UNKNOWN).findFirst();
  }

  private Optional<NetInterface> below() {
    if (isBond()) {
      return Optional.empty();
    }
    if (isBridge()) {
      return uplink();
    }
    if (!files.text("parent").isEmpty()) {
      return Optional.of(host.netInterface(files.text("parent")));
    }
    return lowers().stream().findFirst().or(this::ipoibParent);
  }

  /** A partition's interface that netlink made names its parent only by number. */
  private Optional<NetInterface> ipoibParent() {
    int link = files.number("iflink").orElse(index());
    return !isIpoib() || link == index()
        ? Optional.empty()
        : host.findInterface(link).filter(NetInterface::isIpoib);
  }

  /** A bridge's fastest way out. Its veth and tap members lead only to guests. */
  private Optional<NetInterface> uplink() {
    return lowers().stream()
        .filter(nic -> !TUNNELS.contains(nic.deviceType()))
        .filter(nic -> !nic.device().isEmpty() || !nic.lowers().isEmpty() || nic.isBond())
        .max(Comparator.comparingInt(nic -> nic.ownSpeedMbps().orElse(0)));
  }

  private List<NetInterface> lowers() {
    return files.children().stream()
        .filter(file -> file.startsWith("lower_"))
        .map(file -> host.netInterface(file.substring("lower_".length())))
        .collect(toUnmodifiableList());
  }

  /** Of a bond. */
  public List<NetInterface> members() {
    return files.words("bonding/slaves").stream()
        .map(host::netInterface)
        .collect(toUnmodifiableList());
  }

  private boolean isBond() {
    return files.has("bonding/mode");
  }

  private boolean isBridge() {
    return deviceType().equals("bridge");
  }

  private String deviceType() {
    return files.words("uevent").stream()
        .filter(word -> word.startsWith("DEVTYPE="))
        .map(word -> word.substring("DEVTYPE=".length()))
        .findFirst()
        .orElse(files.text("kind"));
  }

  private int type() {
    return files.number("type").orElse(TYPE_ETHERNET);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof NetInterface && name.equals(((NetInterface) other).name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
