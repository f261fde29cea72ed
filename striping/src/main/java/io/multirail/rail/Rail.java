package io.multirail.rail;

import static java.util.stream.Collectors.toUnmodifiableList;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One port, driven by one transport. Immutable. */
public final class Rail {
  /** The weight of a port that does not tell its speed. */
  public static final int ASSUMED_MBPS = 10_000;

  private static final int MAX_NAME_LENGTH = 100;
  private static final int MAX_LINKS = 64;
  private static final int MAX_ALTERNATES = 16;

  /** What operators call it: {@code eth0}, {@code mlx4_0:1}, or a loopback address. */
  public final String name;

  public final RailKind kind;

  /** The network interface that holds {@link #address}. */
  public final String interfaceName;

  /** The physical port. Rails of one host that share it are one capacity. */
  public final String port;

  public final Cidr subnet;
  public final int bandwidthMbps;
  public final BandwidthSource bandwidthSource;
  public final int exclusivity;

  /** Whether the user stated the exclusivity. */
  public final boolean ranked;

  public final int latencyMicros;
  public final int mtu;

  /** Connections per path, at least 1. */
  public final int links;

  /** The most that this process moves over it in each direction; 0 is no limit. */
  public final int maxRateMbps;

  /** Whether this is the address that Spark or Hadoop itself uses. */
  public final boolean own;

  /** Whether the routing table chooses its NIC, as for an address on {@code lo}. */
  public final boolean routed;

  private final @Nullable Cidr standsFor;
  private final List<Rail> alternates;

  /** For a transport: how to make the socket that it is given this rail for. */
  public final Egress egress;

  /** All but the alternates and the egress. Kept, since rails are keys on the data path. */
  private final List<Object> identity;

  private final int hash;

  private Rail(Builder builder) {
    name = checkName(builder.name);
    kind = builder.kind;
    interfaceName = checkName(builder.interfaceName);
    port = checkName(builder.port);
    subnet = builder.subnet;
    bandwidthMbps = check("bandwidth", builder.bandwidthMbps, 1, Integer.MAX_VALUE);
    bandwidthSource = builder.bandwidthSource;
    exclusivity = check("exclusivity", builder.exclusivity, 0, Integer.MAX_VALUE);
    ranked = builder.ranked;
    latencyMicros = check("latency", builder.latencyMicros, 0, Integer.MAX_VALUE);
    mtu = check("MTU", builder.mtu, 0, Integer.MAX_VALUE);
    links = check("links", builder.links, 1, MAX_LINKS);
    maxRateMbps = check("maxRate", builder.maxRateMbps, 0, Integer.MAX_VALUE);
    own = builder.own;
    routed = builder.routed;
    standsFor = builder.standsFor;
    egress = builder.egress;
    alternates = builder.alternates.stream().limit(MAX_ALTERNATES).collect(toUnmodifiableList());
    identity =
        List.of(
            name,
            kind,
            interfaceName,
            port,
            subnet,
            bandwidthMbps,
            bandwidthSource,
            exclusivity,
            ranked,
            latencyMicros,
            mtu,
            links,
            maxRateMbps,
            own,
            routed,
            Optional.ofNullable(standsFor));
    hash = identity.hashCode();
  }

  /** Starts a rail on a port of its own, with its kind's defaults and an assumed speed. */
  public static Builder builder(String name, RailKind kind, Cidr address) {
    return new Builder(name, kind, address);
  }

  public InetAddress address() {
    return subnet.address;
  }

  public int prefixLength() {
    return subnet.prefixLength;
  }

  /** The IPv4 address that this link-local one stands in for, since ARP may pick another NIC. */
  public Optional<Cidr> standsFor() {
    return Optional.ofNullable(standsFor);
  }

  /** This rail at each of its addresses, the preferred one first. None has alternates itself. */
  public List<Rail> atEachAddress() {
    if (alternates.isEmpty()) {
      return List.of(this);
    }
    List<Rail> all = new ArrayList<>(List.of(withAlternates(List.of())));
    all.addAll(alternates);
    return all;
  }

  /** With its further addresses, each made by {@link #at}. Equality ignores them. */
  public Rail withAlternates(List<Rail> value) {
    Builder copy = at(subnet).own(own).routed(routed).standsFor(standsFor);
    copy.alternates = value;
    return copy.build();
  }

  /** At its preferred address alone. Equality ignores the egress. */
  public Rail leaving(Egress value) {
    Builder copy = at(subnet).own(own).routed(routed).standsFor(standsFor);
    copy.egress = value;
    return copy.build();
  }

  /** The same port, with the same weight and rank, at another address. */
  public Builder at(Cidr address) {
    return builder(name, kind, address)
        .interfaceName(interfaceName)
        .port(port)
        .bandwidth(bandwidthMbps, bandwidthSource)
        .exclusivity(exclusivity, ranked)
        .latencyMicros(latencyMicros)
        .mtu(mtu)
        .links(links)
        .maxRateMbps(maxRateMbps);
  }

  /** Whether a name in {@code pairs} means this rail, its interface, its port or its device. */
  public boolean answersTo(String given) {
    return given.equalsIgnoreCase(name)
        || given.equalsIgnoreCase(interfaceName)
        || given.equalsIgnoreCase(port)
        || given.equals(address().getHostAddress())
        || port.regionMatches(true, 0, given + ":", 0, given.length() + 1);
  }

  public void writeTo(DataOutput out) throws IOException {
    out.writeUTF(name);
    out.writeUTF(kind.name());
    byte[] address = address().getAddress();
    out.writeBoolean(address.length == 16);
    out.write(address);
    out.writeByte(prefixLength());
    out.writeUTF(interfaceName);
    out.writeUTF(port);
    out.writeInt(bandwidthMbps);
    out.writeUTF(bandwidthSource.name());
    out.writeInt(exclusivity);
    out.writeBoolean(ranked);
    out.writeInt(latencyMicros);
    out.writeInt(mtu);
    out.writeByte(links);
  }

  /** Reads what {@link #writeTo} wrote. Anything out of bounds is an {@link IOException}. */
  public static Rail readFrom(DataInput in) throws IOException {
    try {
      String name = in.readUTF();
      RailKind kind = RailKind.valueOf(in.readUTF());
      byte[] address = new byte[in.readBoolean() ? 16 : 4];
      in.readFully(address);
      return builder(name, kind, new Cidr(InetAddress.getByAddress(address), in.readUnsignedByte()))
          .interfaceName(in.readUTF())
          .port(in.readUTF())
          .bandwidth(in.readInt(), BandwidthSource.valueOf(in.readUTF()))
          .exclusivity(in.readInt(), in.readBoolean())
          .latencyMicros(in.readInt())
          .mtu(in.readInt())
          .links(in.readUnsignedByte())
          .build();
    } catch (IllegalArgumentException e) {
      throw new IOException("malformed rail: " + e.getMessage(), e);
    }
  }

  /** A peer's names reach logs and terminals, so they hold no control characters. */
  private static String checkName(String name) {
    check("name length", name.length(), 1, MAX_NAME_LENGTH);
    if (name.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException("a name holds a control character");
    }
    return name;
  }

  private static int check(String what, int value, int min, int max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(what + " " + value + " is not in " + min + ".." + max);
    }
    return value;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Rail && identity.equals(((Rail) other).identity);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return name;
  }

  /** Collects a rail's values; {@link #build} checks them. */
  public static final class Builder {
    private final String name;
    private final RailKind kind;
    private final Cidr subnet;
    private String interfaceName;
    private String port;
    private int bandwidthMbps = ASSUMED_MBPS;
    private BandwidthSource bandwidthSource = BandwidthSource.ASSUMED;
    private int exclusivity;
    private boolean ranked;
    private int latencyMicros;
    private int mtu = 1500;
    private int links = 1;
    private int maxRateMbps;
    private boolean own;
    private boolean routed;
    private @Nullable Cidr standsFor;
    private List<Rail> alternates = List.of();
    private Egress egress = Egress.ROUTED;

    private Builder(String name, RailKind kind, Cidr subnet) {
      this.name = name;
      this.kind = kind;
      this.subnet = subnet;
      interfaceName = subnet.address.isLoopbackAddress() ? "lo" : name;
      port = name;
      exclusivity = kind.defaultExclusivity();
      latencyMicros = kind.defaultLatencyMicros();
    }

    public Builder interfaceName(String value) {
      interfaceName = value;
      return this;
    }

    public Builder port(String value) {
      port = value;
      return this;
    }

    public Builder bandwidth(int mbps, BandwidthSource source) {
      bandwidthMbps = mbps;
      bandwidthSource = source;
      return this;
    }

    public Builder exclusivity(int value, boolean stated) {
      exclusivity = value;
      ranked = stated;
      return this;
    }

    public Builder latencyMicros(int value) {
      latencyMicros = value;
      return this;
    }

    public Builder mtu(int value) {
      mtu = value;
      return this;
    }

    public Builder links(int value) {
      links = value;
      return this;
    }

    public Builder maxRateMbps(int value) {
      maxRateMbps = value;
      return this;
    }

    public Builder own(boolean value) {
      own = value;
      return this;
    }

    public Builder routed(boolean value) {
      routed = value;
      return this;
    }

    public Builder standsFor(@Nullable Cidr value) {
      standsFor = value;
      return this;
    }

    public Rail build() {
      return new Rail(this);
    }
  }
}
