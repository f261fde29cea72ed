package io.multirail.select;

import io.multirail.rail.Rail;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the choice of rails depends on besides the host and the settings. Immutable. */
public final class ProcessFacts {
  final int ordinal;
  final Optional<InetAddress> ownAddress;
  final Map<String, String> unusable;
  final boolean encrypted;
  final Optional<String> formerConfinement;

  /** The addresses in use, the rails' preferred ones first. */
  private final List<InetAddress> held;

  /**
   * @param ordinal tells the executors of one host apart, for {@code locality=rotate}
   * @param ownAddress the address that Spark or Hadoop itself uses
   */
  public ProcessFacts(int ordinal, Optional<InetAddress> ownAddress) {
    this(ordinal, ownAddress, Map.of(), List.of(), false, Optional.empty());
  }

  private ProcessFacts(
      int ordinal,
      Optional<InetAddress> ownAddress,
      Map<String, String> unusable,
      List<InetAddress> held,
      boolean encrypted,
      Optional<String> formerConfinement) {
    this.formerConfinement = formerConfinement;
    this.encrypted = encrypted;
    this.ordinal = ordinal;
    this.ownAddress = ownAddress;
    this.unusable = unusable;
    this.held = held;
  }

  /**
   * The address at which peers reach a process that goes by that name; may ask a name server. An
   * empty name or a wildcard address stands for the host's name.
   */
  public static Optional<InetAddress> addressOf(String host) {
    try {
      InetAddress named = host.isEmpty() ? null : InetAddress.getByName(host);
      InetAddress address =
          named == null || named.isAnyLocalAddress() ? InetAddress.getLocalHost() : named;
      // Debian maps a host's own name to loopback, which is not what its peers get.
      boolean meant = host.matches("localhost|127\\.[\\d.]+|\\[?[0:]+1]?");
      return address.isLoopbackAddress() && !meant ? Optional.empty() : Optional.of(address);
    } catch (UnknownHostException e) {
      return Optional.empty();
    }
  }

  /** Once some rails are known not to work: by rail name, the cause and its fix. */
  public ProcessFacts withUnusable(Map<String, String> rails) {
    return new ProcessFacts(
        ordinal, ownAddress, Map.copyOf(rails), held, encrypted, formerConfinement);
  }

  /** Whether its rails are under TLS, and so need no protection from the network. */
  public ProcessFacts withEncryption(boolean value) {
    return new ProcessFacts(ordinal, ownAddress, unusable, held, value, formerConfinement);
  }

  public Optional<InetAddress> ownAddress() {
    return ownAddress;
  }

  /**
   * These rails keep their addresses, which peers know, even if a port gains a better one. {@code
   * before} is what they were chosen under.
   */
  public ProcessFacts holding(List<Rail> rails, Protection before) {
    List<InetAddress> addresses = new ArrayList<>();
    rails.forEach(rail -> addresses.add(rail.address()));
    rails.forEach(rail -> rail.atEachAddress().forEach(each -> addresses.add(each.address())));
    return new ProcessFacts(
        ordinal, ownAddress, unusable, addresses, encrypted, before.confinement());
  }

  /** Lower for an address with a better claim to stay. */
  int seniorityOf(InetAddress address) {
    int place = held.indexOf(address);
    return place < 0 ? Integer.MAX_VALUE : place;
  }
}
