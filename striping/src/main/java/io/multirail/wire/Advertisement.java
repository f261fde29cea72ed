package io.multirail.wire;

import io.multirail.rail.Rail;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How to reach one serving process: its random id, and the port of each rail. Immutable. */
public final class Advertisement {
  private static final int MAX_RAILS = 255;

  public final UUID processId;

  /** What logs call the process. */
  public final String name;

  private final Map<Rail, Integer> ports;

  /** Rises with each change of the process's rails; 0 if they are fixed. */
  public final long revision;

  private final @Nullable InetSocketAddress jobAddress;

  /** A fetcher keeps to exactly these rails. */
  public Advertisement(UUID processId, String name, Map<Rail, Integer> ports) {
    this(processId, name, ports, 0, null);
  }

  private Advertisement(
      UUID processId,
      String name,
      Map<Rail, Integer> ports,
      long revision,
      @Nullable InetSocketAddress jobAddress) {
    if (ports.size() > MAX_RAILS) {
      throw new IllegalArgumentException(
          name + " has " + ports.size() + " rails; use include to keep " + MAX_RAILS + " at most");
    }
    this.processId = processId;
    this.name = name;
    this.ports = new LinkedHashMap<>(ports);
    this.revision = revision;
    this.jobAddress = jobAddress;
  }

  /** The same, of a process that Spark or Hadoop itself reaches there. The port is 0 if unknown. */
  public Advertisement withJobAddress(InetSocketAddress address) {
    return new Advertisement(processId, name, ports, revision, address);
  }

  /** It need not be among the rails. Release 0.1.0 tells it only if it is. */
  public Optional<InetSocketAddress> jobAddress() {
    return jobAddress != null
        ? Optional.of(jobAddress)
        : ports.keySet().stream()
            .flatMap(rail -> rail.atEachAddress().stream())
            .filter(rail -> rail.own)
            .findFirst()
            .map(rail -> new InetSocketAddress(rail.address(), 0));
  }

  /** The process's next revision. A fetcher that is given one follows the later ones. */
  public Advertisement revised(Map<Rail, Integer> newPorts) {
    return new Advertisement(processId, name, newPorts, revision + 1, jobAddress);
  }

  /** Whether this tells of another process, or of later rails of the same. */
  public boolean supersedes(Advertisement other) {
    return !processId.equals(other.processId) || revision > other.revision;
  }

  public List<Rail> rails() {
    return List.copyOf(ports.keySet());
  }

  /** A rail has the same port at each of its addresses. */
  public InetSocketAddress addressOf(Rail rail) {
    Integer listed = ports.get(rail);
    return new InetSocketAddress(
        rail.address(), listed != null ? listed : portOf(rail::equals).orElseThrow());
  }

  /** That of the TCP rail at this address; 0 if it has none there. */
  public int tcpPortAt(InetAddress address) {
    return portOf(at -> !at.kind.isRdma() && at.address().equals(address)).orElse(0);
  }

  private Optional<Integer> portOf(Predicate<Rail> atAddress) {
    return ports.keySet().stream()
        .filter(rail -> rail.atEachAddress().stream().anyMatch(atAddress))
        .findFirst()
        .map(ports::get);
  }

  /** The same process, reached by just the named rail. */
  public Advertisement only(String railName) {
    Map<Rail, Integer> kept = new LinkedHashMap<>(ports);
    kept.keySet().removeIf(rail -> !rail.name.equals(railName));
    return new Advertisement(processId, name, kept, 0, jobAddress);
  }

  public byte[] toBytes() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(Protocol.VERSION);
      out.writeLong(processId.getMostSignificantBits());
      out.writeLong(processId.getLeastSignificantBits());
      out.writeUTF(name);
      out.writeByte(ports.size());
      for (Map.Entry<Rail, Integer> rail : ports.entrySet()) {
        rail.getKey().writeTo(out);
        out.writeShort(rail.getValue());
      }
      out.writeLong(revision);
      for (Rail rail : ports.keySet()) {
        RailDetails.write(rail, out);
      }
      if (jobAddress != null) {
        RailDetails.writeAddress(jobAddress.getAddress(), out);
        out.writeShort(jobAddress.getPort());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static Advertisement fromBytes(byte[] bytes) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    int version = in.readInt();
    if (version != Protocol.VERSION) {
      throw new ProtocolException(
          "the peer speaks protocol " + version + " and this process " + Protocol.VERSION);
    }
    UUID processId = new UUID(in.readLong(), in.readLong());
    String name = in.readUTF();
    List<Map.Entry<Rail, Integer>> plain = new ArrayList<>();
    for (int left = in.readUnsignedByte(); left > 0; left--) {
      plain.add(Map.entry(Rail.readFrom(in), in.readUnsignedShort()));
    }
    long revision = in.readLong();
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    for (Map.Entry<Rail, Integer> rail : plain) {
      ports.put(RailDetails.read(rail.getKey(), in), rail.getValue());
    }
    InetSocketAddress jobAddress =
        in.available() > 0
            ? new InetSocketAddress(RailDetails.readAddress(in), in.readUnsignedShort())
            : null;
    return new Advertisement(processId, name, ports, revision, jobAddress);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Advertisement
        && processId.equals(((Advertisement) other).processId)
        && ports.equals(((Advertisement) other).ports);
  }

  @Override
  public int hashCode() {
    return processId.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
