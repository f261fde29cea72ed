package io.multirail.select;

import io.multirail.rail.Cause;
import io.multirail.rail.Rail;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the choice of rails depends on besides the host and the settings. For one thread. */
public final class ProcessFacts {
  /** By name, the rails that are known not to open. */
  public final Map<String, Cause> unusable = new HashMap<>();

  /** Tells the executors of one host apart, for {@code locality=rotate}. */
  final int ordinal;

  /** The address that Spark or Hadoop itself uses. */
  final Optional<InetAddress> ownAddress;

  /** Its rails are under TLS, and so need no protection from the network. */
  final boolean encrypted;

  Optional<String> formerConfinement = Optional.empty();

  /** The addresses in use, the rails' preferred ones first. */
  private final List<InetAddress> held = new ArrayList<>();

  public ProcessFacts(int ordinal, Optional<InetAddress> ownAddress, boolean encrypted) {
    this.ordinal = ordinal;
    this.ownAddress = ownAddress;
    this.encrypted = encrypted;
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

  /**
   * These rails keep their addresses, which peers know, even if a port gains a better one. {@code
   * before} is what they were chosen under.
   */
  public ProcessFacts holding(List<Rail> rails, Protection before) {
    rails.forEach(rail -> held.add(rail.address()));
    rails.forEach(rail -> rail.atEachAddress().forEach(each -> held.add(each.address())));
    formerConfinement = before.confinement();
    return this;
  }

  /** Lower for an address with a better claim to stay. */
  int seniorityOf(InetAddress address) {
    int place = held.indexOf(address);
    return place < 0 ? Integer.MAX_VALUE : place;
  }
}
