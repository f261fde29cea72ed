package io.multirail.wire;

import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** A rail's limit and addresses. They follow the list of an advertisement's rails. */
final class RailDetails {
  private static final int OWN = 1;
  private static final int ROUTED = 2;
  private static final int STANDS_IN = 4;

  private RailDetails() {}

  static void write(Rail rail, DataOutput out) throws IOException {
    List<Rail> addresses = rail.atEachAddress();
    out.writeInt(rail.maxRateMbps);
    writeRole(rail, out);
    out.writeByte(addresses.size() - 1);
    for (Rail alternate : addresses.subList(1, addresses.size())) {
      writeCidr(alternate.subnet, out);
      out.writeUTF(alternate.interfaceName);
      out.writeInt(alternate.mtu);
      writeRole(alternate, out);
    }
  }

  static Rail read(Rail plain, DataInput in) throws IOException {
    try {
      Rail rail = readRole(plain.at(plain.subnet).maxRateMbps(in.readInt()), in);
      List<Rail> alternates = new ArrayList<>();
      for (int left = in.readUnsignedByte(); left > 0; left--) {
        alternates.add(
            readRole(rail.at(readCidr(in)).interfaceName(in.readUTF()).mtu(in.readInt()), in));
      }
      return rail.withAlternates(alternates);
    } catch (IllegalArgumentException e) {
      throw new IOException("malformed rail: " + e.getMessage(), e);
    }
  }

  private static void writeRole(Rail rail, DataOutput out) throws IOException {
    out.writeByte(
        (rail.own ? OWN : 0)
            | (rail.routed ? ROUTED : 0)
            | (rail.standsFor().isPresent() ? STANDS_IN : 0));
    if (rail.standsFor().isPresent()) {
      writeCidr(rail.standsFor().get(), out);
    }
  }

  private static Rail readRole(Rail.Builder rail, DataInput in) throws IOException {
    int role = in.readUnsignedByte();
    return rail.own((role & OWN) != 0)
        .routed((role & ROUTED) != 0)
        .standsFor((role & STANDS_IN) != 0 ? readCidr(in) : null)
        .build();
  }

  private static void writeCidr(Cidr cidr, DataOutput out) throws IOException {
    writeAddress(cidr.address, out);
    out.writeByte(cidr.prefixLength);
  }

  private static Cidr readCidr(DataInput in) throws IOException {
    return new Cidr(readAddress(in), in.readUnsignedByte());
  }

  static void writeAddress(InetAddress address, DataOutput out) throws IOException {
    out.writeByte(address.getAddress().length);
    out.write(address.getAddress());
  }

  static InetAddress readAddress(DataInput in) throws IOException {
    byte[] address = new byte[in.readUnsignedByte()];
    in.readFully(address);
    return InetAddress.getByAddress(address);
  }
}
