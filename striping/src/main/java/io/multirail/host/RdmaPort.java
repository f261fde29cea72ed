package io.multirail.host;

import io.multirail.rail.Cidr;
import io.multirail.rail.RailKind;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One port of an RDMA device. It is classified by what it reports, never by its name. */
public final class RdmaPort {
  /** What mlx5 and Soft-RoCE call their counts of packets that were lost or came out of order. */
  static final String LOSS_COUNTERS =
      "out_of_sequence packet_seq_err local_ack_timeout_err out_of_seq_request rcvd_seq_err";

  private static final Pattern RATE =
      Pattern.compile("(\\d{1,5}(?:\\.\\d)?) Gb/sec \\((\\d{1,2})X ?(\\w*)\\)");

  /** Data rates, after line coding. The kernel leaves SDR unnamed in older versions. */
  private static final Map<String, Integer> LANE_MBPS =
      Map.of(
          "", 2000, "SDR", 2000, "DDR", 4000, "QDR", 8000, "FDR10", 10_000, "FDR", 13_636, "EDR",
          25_000, "HDR", 50_000, "NDR", 100_000, "XDR", 200_000);

  private final HostDescription host;
  public final String device;
  private final String number;
  private final Folder deviceFiles;
  private final Folder files;

  /** The port's own Ethernet or IPoIB interface, without VLANs or children. */
  public final Optional<NetInterface> netInterface;

  RdmaPort(HostDescription host, String device, String number) {
    this.host = host;
    this.device = device;
    this.number = number;
    deviceFiles = host.folder(HostScanner.RDMA + "/" + device);
    files = deviceFiles.folder("ports/" + number);
    netInterface = findInterface();
  }

  /** {@code device:port}. */
  public String name() {
    return device + ":" + number;
  }

  /** The device's bus address; empty for a software device. */
  public String busAddress() {
    return deviceFiles.text("device");
  }

  /** Its driver, board and firmware, as far as it tells them. */
  public String model() {
    String board = deviceFiles.text("board_id") + ", firmware " + deviceFiles.text("fw_ver");
    return "driver " + deviceFiles.text("device/driver") + ", board " + board;
  }

  public boolean isVirtualFunction() {
    return deviceFiles.has("device/physfn");
  }

  /** Absent for a device without reliable connections, such as EFA or usNIC. */
  public Optional<RailKind> kind() {
    String nodeType = deviceFiles.text("node_type");
    if (nodeType.endsWith("RNIC")) {
      return Optional.of(RailKind.IWARP);
    }
    if (nodeType.endsWith(": CA") && files.text("link_layer").equals("InfiniBand")) {
      return Optional.of(RailKind.IB);
    }
    if (nodeType.endsWith(": CA") && files.text("link_layer").equals("Ethernet")) {
      return Optional.of(RailKind.ROCE);
    }
    return Optional.empty();
  }

  /** {@code ACTIVE}, {@code INIT}, {@code DOWN} and so on. */
  public String state() {
    return files.has("state") ? files.text("state").replaceFirst("\\d+: ", "") : "unreadable";
  }

  public boolean isActive() {
    return state().startsWith("ACTIVE");
  }

  public boolean lacksSubnetManager() {
    return isInfiniBand() && state().equals("INIT") && files.text("phys_state").endsWith("LinkUp");
  }

  /** Whether sysfs shows the device but /dev does not, as in a container that was not given it. */
  public boolean lacksDeviceFiles() {
    Folder verbs = host.folder(HostScanner.VERBS);
    Folder present = host.folder(HostScanner.RDMA_DEV);
    return !present.has("rdma_cm")
        || verbs.children().stream()
            .anyMatch(file -> verbs.text(file + "/ibdev").equals(device) && !present.has(file));
  }

  /** The data rate. Ethernet ports often misstate theirs, so there the interface's counts first. */
  public OptionalInt speedMbps() {
    OptionalInt ofInterface = netInterface.map(NetInterface::speedMbps).orElse(OptionalInt.empty());
    Matcher rate = RATE.matcher(files.text("rate"));
    if (!rate.matches() || (!isInfiniBand() && ofInterface.isPresent())) {
      return ofInterface;
    }
    Integer lane = isInfiniBand() ? LANE_MBPS.get(rate.group(3)) : null;
    int mbps =
        lane == null
            ? (int) (Double.parseDouble(rate.group(1)) * 1000)
            : lane * Integer.parseInt(rate.group(2));
    return mbps > 0 ? OptionalInt.of(mbps) : ofInterface;
  }

  /** What a RoCE connection gets unless it asks; absent where configfs does not show it. */
  public OptionalInt defaultTos() {
    return host.folder(HostScanner.RDMA_CM)
        .number(device + "/ports/" + number + "/default_roce_tos");
  }

  /** By the driver's name, those of its counters of lost packets that it has. */
  public Map<String, String> lossCounters() {
    Folder counters = files.folder("hw_counters");
    Map<String, String> values = new TreeMap<>();
    counters.children().forEach(name -> values.put(name, counters.text(name)));
    return values;
  }

  public OptionalInt numaNode() {
    return deviceFiles.number("device/numa_node");
  }

  /** Whether an address on the interface leads rdma_cm to this port. */
  public boolean carries(NetInterface upper) {
    return netInterface.map(own -> upper.stack().contains(own.bond().orElse(own))).orElse(false);
  }

  /**
   * Whether its bond also sends over another card. The switch may then hand a queue pair's packets
   * to the card that lacks it. A card that bonds its own ports shows as one device.
   */
  public boolean isBalancedWithAnotherCard() {
    Optional<NetInterface> bond =
        netInterface.flatMap(NetInterface::bond).filter(each -> each.parallelMembers() > 1);
    return bond.isPresent()
        && host.rdmaPorts().stream()
            .anyMatch(
                other ->
                    !other.device.equals(device)
                        && other.netInterface.flatMap(NetInterface::bond).equals(bond));
  }

  private boolean isInfiniBand() {
    return kind().equals(Optional.of(RailKind.IB));
  }

  private Optional<NetInterface> findInterface() {
    String gid = files.text("gids/0").replace(":", "");
    boolean hasGid = gid.length() == 32 && !gid.matches("0+");
    Folder ndevs = files.folder("gid_attrs/ndevs");
    Map<String, Set<String>> gidsByName =
        ndevs.children().stream()
            .collect(
                Collectors.groupingBy(
                    ndevs::text,
                    Collectors.mapping(
                        index -> files.text("gids/" + index).replace(":", ""),
                        Collectors.toSet())));
    Set<String> gids =
        gidsByName.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    List<Predicate<NetInterface>> clues =
        List.of(
            nic -> gidsByName.containsKey(nic.name) && !isNamesake(nic, gidsByName.get(nic.name)),
            nic ->
                nic.addresses().stream()
                    .anyMatch(
                        cidr -> !cidr.address.isLinkLocalAddress() && gids.contains(gidOf(cidr))),
            nic -> nic.name.equals(deviceFiles.text("parent")),
            // An IPoIB address ends in its port's GUID.
            nic -> hasGid && nic.isIpoib() && nic.hardwareAddress().endsWith(gid.substring(16)),
            nic ->
                !busAddress().isEmpty()
                    && nic.device().equals(busAddress())
                    && number.equals(Integer.toString(nic.portIndex() + 1)),
            // An iWARP port's GID starts with its MAC address.
            nic -> hasGid && nic.hardwareAddress().equals(gid.substring(0, 12)));
    List<NetInterface> all = host.interfaces();
    for (Predicate<NetInterface> clue : clues) {
      Optional<NetInterface> lowest =
          all.stream().filter(clue).min(Comparator.comparing(nic -> nic.stack().size()));
      if (lowest.isPresent()) {
        return lowest;
      }
    }
    return Optional.empty();
  }

  /**
   * In a pod that shares the card, a name may be the host's, and the pod's own cable have the same.
   */
  private static boolean isNamesake(NetInterface nic, Set<String> gids) {
    return nic.isVirtualCable()
        && !gids.contains("")
        && nic.addresses().stream().noneMatch(cidr -> gids.contains(gidOf(cidr)));
  }

  /** A RoCE port has one for each address, an IPv4 one in its IPv6 form. */
  private static String gidOf(Cidr cidr) {
    byte[] address = cidr.address.getAddress();
    String digits = String.format("%0" + 2 * address.length + "x", new BigInteger(1, address));
    return address.length == 4 ? "00000000000000000000ffff" + digits : digits;
  }

  @Override
  public String toString() {
    return name();
  }
}
