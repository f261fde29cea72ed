package io.multirail.select;

import io.multirail.config.Keys;
import io.multirail.config.RailPattern;
import io.multirail.config.RailProperty;
import io.multirail.config.Settings;
import io.multirail.config.Sourced;
import io.multirail.host.NetInterface;
import io.multirail.host.RdmaPort;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that may become a rail: an RDMA port, an interface, or a loopback address. */
public final class CandidatePort {
  private static final int MBPS_PER_TCP_LINK = 12_500;

  private static final int MBPS_PER_QUEUE_PAIR = 50_000;

  /** The second fills the wire while the first's congestion control probes or recovers. */
  private static final int MIN_LINKS_BY_SPEED = 2;

  private static final int MAX_LINKS_BY_SPEED = 4;
  private static final int MAX_LINKS_WHEN_HASHED = 16;

  public final String name;
  private final Settings settings;
  private final boolean verbs;

  /** The RDMA port itself, or the one under the interface. */
  private final @Nullable RdmaPort rdma;

  private final @Nullable NetInterface nic;

  /** The physical port, which {@link Rail#port} will name. */
  final String capacity;

  /** Best first. */
  final List<PortAddress> addresses = new ArrayList<>();

  /** The NICs that an address on {@code lo} or the like is routed over. */
  private final List<NetInterface> uplinks;

  CandidatePort(
      String name,
      Settings settings,
      boolean verbs,
      @Nullable RdmaPort rdma,
      @Nullable NetInterface nic,
      String capacity,
      List<NetInterface> uplinks) {
    this.uplinks = uplinks;
    this.name = name;
    this.settings = settings;
    this.verbs = verbs;
    this.rdma = rdma;
    this.nic = nic;
    this.capacity = capacity;
  }

  /** Adds an address that is on that interface; {@code way} is set if it is the job's own. */
  void add(NetInterface holder, Cidr cidr, @Nullable JobAddress way) {
    addresses.add(new PortAddress(holder, cidr, namesOn(holder), way));
  }

  /** The names that settings may use for this port when its address is on that interface. */
  private List<String> namesOn(@Nullable NetInterface holder) {
    List<String> names = new ArrayList<>(List.of(name));
    if (rdma != null && verbs) {
      names.add(rdma.device);
    }
    if (holder != null && uplinks.isEmpty()) {
      holder.stack().forEach(layer -> names.add(layer.name));
    }
    uplinks.forEach(uplink -> uplink.stack().forEach(layer -> names.add(layer.name)));
    if (rdma != null && !verbs) {
      names.addAll(List.of(rdma.name(), rdma.device));
    }
    return names;
  }

  /** Absent for an RDMA device that cannot be a rail of any kind. */
  public Optional<RailKind> kind() {
    return verbsPort().map(RdmaPort::kind).orElse(Optional.of(RailKind.TCP));
  }

  /** The RDMA port, if verbs would drive this. */
  public Optional<RdmaPort> verbsPort() {
    return Optional.ofNullable(verbs ? rdma : null);
  }

  public Optional<NetInterface> netInterface() {
    return Optional.ofNullable(nic);
  }

  /** The address that it uses, or else its best one. */
  public Optional<Cidr> address() {
    return usableAddress()
        .or(() -> addresses.stream().filter(address -> !address.isAutomatic()).findFirst())
        .map(each -> each.cidr);
  }

  public OptionalInt numaNode() {
    if (rdma != null && rdma.numaNode().isPresent()) {
      return rdma.numaNode();
    }
    return nic == null ? OptionalInt.empty() : nic.numaNode();
  }

  /** The port's value of a setting. A bandwidth of 0 leaves it to {@link #bandwidthMbps}. */
  public Sourced<Integer> setting(RailProperty property) {
    List<String> names = namesOn(usableAddress().map(each -> each.holder).orElse(nic));
    boolean ofTheWire = property == RailProperty.BANDWIDTH || property == RailProperty.MAX_RATE;
    if (rdma != null && !verbs && !ofTheWire) {
      // The wire's speed and limit hold for TCP too; the rank and latency of verbs do not.
      names.removeAll(List.of(rdma.name(), rdma.device));
    }
    return settings.ofRail(property, kind().orElse(RailKind.TCP), names);
  }

  public int bandwidthMbps() {
    int stated = setting(RailProperty.BANDWIDTH).value;
    return stated > 0 ? stated : detectedMbps().orElse(Rail.ASSUMED_MBPS);
  }

  public BandwidthSource bandwidthSource() {
    if (setting(RailProperty.BANDWIDTH).value > 0) {
      return BandwidthSource.STATED;
    }
    return detectedMbps().isPresent() ? BandwidthSource.DETECTED : BandwidthSource.ASSUMED;
  }

  private OptionalInt detectedMbps() {
    if (rdma != null && (verbs || (nic != null && nic.isIpoib()))) {
      return rdma.speedMbps();
    }
    if (!uplinks.isEmpty()) {
      return uplinks.stream().flatMapToInt(each -> each.speedMbps().stream()).reduce(Integer::sum);
    }
    return nic == null ? OptionalInt.empty() : nic.speedMbps();
  }

  /** The card: the PCI slot, whose functions are its ports. */
  String card() {
    String bus = rdma != null ? rdma.busAddress() : nic != null ? nic.physical().device() : "";
    return bus.isEmpty() ? capacity : bus.replaceFirst("\\.\\d$", "");
  }

  List<String> names() {
    return namesOn(nic);
  }

  boolean matches(RailPattern pattern) {
    return pattern.matchesName(names()) || addresses.stream().anyMatch(a -> a.matches(pattern));
  }

  Optional<PortAddress> usableAddress() {
    return usableAddresses().findFirst();
  }

  /** Best first. */
  Stream<PortAddress> usableAddresses() {
    return addresses.stream().filter(address -> address.whyUnused(settings).isEmpty());
  }

  boolean hasOwnAddress() {
    return addresses.stream().anyMatch(PortAddress::isOwn);
  }

  /** Only for a port that passed {@link PortScreening}. */
  Rail toRail(int extraLatencyMicros) {
    PortAddress address = usableAddress().orElseThrow();
    Sourced<Integer> exclusivity = setting(RailProperty.EXCLUSIVITY);
    int maxRate = setting(RailProperty.MAX_RATE).value;
    // A capped rail weighs what it may carry, and is not set aside for being that slow.
    boolean capped = maxRate > 0 && maxRate < bandwidthMbps();
    Rail rail =
        Rail.builder(name, kind().orElseThrow(), address.cidr)
            .port(capacity)
            .maxRateMbps(maxRate)
            .bandwidth(
                capped ? maxRate : bandwidthMbps(),
                capped ? BandwidthSource.STATED : bandwidthSource())
            .exclusivity(exclusivity.value, exclusivity.stated)
            .latencyMicros(setting(RailProperty.LATENCY).value + extraLatencyMicros)
            .links(links(address))
            .build();
    return address.place(rail).build();
  }

  private int links(PortAddress address) {
    NetInterface holder = address.holder;
    int stated = settings.get(verbs ? Keys.RDMA_LINKS : Keys.TCP_LINKS);
    int members = holder.physical().parallelMembers();
    if (stated > 0) {
      return stated;
    }
    // It takes several flows to reach all hashed wires. On one wire so many overflow its queue.
    if (verbs ? members > 1 : holder.physical().spreadsFlows()) {
      return Math.min(4 * members, MAX_LINKS_WHEN_HASHED);
    }
    if (address.isRouted()) {
      return !verbs && address.isRoutedByFlow() ? MAX_LINKS_WHEN_HASHED : MAX_LINKS_BY_SPEED;
    }
    if (verbs) {
      return Math.min(1 + (bandwidthMbps() - 1) / MBPS_PER_QUEUE_PAIR, MAX_LINKS_BY_SPEED);
    }
    if (holder.isLoopback()) {
      return 1;
    }
    // Cloud NICs tell no speed, and cap each flow well below it.
    if (bandwidthSource() == BandwidthSource.ASSUMED) {
      return MAX_LINKS_BY_SPEED;
    }
    int bySpeed = 1 + (bandwidthMbps() - 1) / MBPS_PER_TCP_LINK;
    return Math.max(MIN_LINKS_BY_SPEED, Math.min(bySpeed, MAX_LINKS_BY_SPEED));
  }
}
