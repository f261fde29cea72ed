package io.multirail.rail;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An address with a prefix length: an interface's address, or a range. */
public final class Cidr {
  private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)";

  /** Only literals, so that parsing never asks a name server. */
  private static final Pattern TEXT =
      Pattern.compile(
          "((?:" + OCTET + "\\.){3}" + OCTET + "|\\p{XDigit}*:[\\p{XDigit}:.]+)(?:/(\\d{1,3}))?");

  public final InetAddress address;
  public final int prefixLength;

  public Cidr(InetAddress address, int prefixLength) {
    this.address = address;
    this.prefixLength = prefixLength;
    if (prefixLength < 0 || prefixLength > bits(address)) {
      throw new IllegalArgumentException(
          "expected a prefix length from 0 to " + bits(address) + " in " + this);
    }
  }

  /** Parses {@code 10.0.0.1/24}, {@code fd00::/8} or a lone address. */
  public static Cidr parse(String text) {
    String expected = "expected an address or a range such as 10.1.0.0/16 in place of " + text;
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(expected);
    }
    try {
      InetAddress address = InetAddress.getByName(parts.group(1));
      String length = parts.group(2);
      return new Cidr(address, length == null ? bits(address) : Integer.parseInt(length));
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(expected, e);
    }
  }

  private static int bits(InetAddress address) {
    return address.getAddress().length * Byte.SIZE;
  }

  public boolean isSingleAddress() {
    return prefixLength == bits(address);
  }

  /** The range that this address lies in: 10.0.0.0/24 for 10.0.0.7/24. */
  public Cidr network() {
    byte[] bytes = address.getAddress();
    for (int bit = prefixLength; bit < bits(address); bit++) {
      bytes[bit / Byte.SIZE] &= (byte) ~(0x80 >> (bit % Byte.SIZE));
    }
    return new Cidr(addressOf(bytes), prefixLength);
  }

  /** Bit 0 is the last. */
  public static InetAddress flipBit(InetAddress address, int bit) {
    byte[] bytes = address.getAddress();
    bytes[bytes.length - 1 - bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
    return addressOf(bytes);
  }

  private static InetAddress addressOf(byte[] bytes) {
    try {
      return InetAddress.getByAddress(bytes);
    } catch (UnknownHostException e) {
      throw new AssertionError("the length is that of an address", e);
    }
  }

  public boolean sameFamily(InetAddress other) {
    return bits(other) == bits(address);
  }

  public boolean contains(InetAddress other) {
    BigInteger difference =
        new BigInteger(1, address.getAddress()).xor(new BigInteger(1, other.getAddress()));
    return sameFamily(other) && difference.bitLength() <= bits(address) - prefixLength;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Cidr
        && address.equals(((Cidr) other).address)
        && prefixLength == ((Cidr) other).prefixLength;
  }

  @Override
  public int hashCode() {
    return address.hashCode() * 31 + prefixLength;
  }

  @Override
  public String toString() {
    return address.getHostAddress().replaceFirst("%.*", "") + "/" + prefixLength;
  }
}
