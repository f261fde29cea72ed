package io.multirail.sim;

import io.multirail.host.HostDescription;
import io.multirail.host.HostSensor;
import io.multirail.host.Route;
import io.multirail.host.RouteLookup;
import io.multirail.rail.Cidr;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A made-up host whose NICs, routes and luck a test can change. Network N is 10.N.0.0/16. */
final class SimHost implements HostSensor, RouteLookup {
  static final String TUNNEL = "wg0";

  /** {@code index} is new whenever the interface is. */
  record Nic(int index, Cidr address, boolean carrier) {}

  final Map<String, Nic> nics = new TreeMap<>();

  /** What the routes send through the tunnel. */
  final Set<Cidr> tunnelled = new LinkedHashSet<>();

  /** Runs before each question, and may throw. */
  Runnable mishap = () -> {};

  boolean lacksDescriptors;
  private final int number;
  private int indexes = 1;

  SimHost(int number) {
    this.number = number;
  }

  Cidr addressOn(int network) {
    return Cidr.parse("10." + network + ".0." + number + "/16");
  }

  void plug(String name, Cidr address) {
    nics.put(name, new Nic(++indexes, address, true));
  }

  void setCarrier(String name, boolean present) {
    nics.computeIfPresent(name, (any, nic) -> new Nic(nic.index, nic.address, present));
  }

  @Override
  public Object glance() throws IOException {
    tryLuck();
    return Map.copyOf(nics);
  }

  @Override
  public HostDescription scan() throws IOException {
    tryLuck();
    Map<String, String> facts = new HashMap<>(Map.of("sys/class/net/" + TUNNEL + "/type", "65534"));
    Map<String, List<Cidr>> addresses = new HashMap<>();
    nics.forEach(
        (name, nic) -> {
          String folder = "sys/class/net/" + name;
          facts.put(folder + "/ifindex", Integer.toString(nic.index));
          facts.put(folder + "/carrier", nic.carrier ? "1" : "0");
          if (!name.startsWith("veth")) {
            facts.put(folder + "/device", name);
          }
          addresses.put(name, List.of(nic.address));
        });
    return new HostDescription(facts, addresses);
  }

  @Override
  public RouteLookup routes() {
    return this;
  }

  @Override
  public Route route(InetAddress from, InetSocketAddress to, int interfaceIndex)
      throws IOException {
    tryLuck();
    for (Map.Entry<String, Nic> nic : nics.entrySet()) {
      Cidr own = nic.getValue().address;
      if (own.contains(to.getAddress())) {
        boolean wrapped =
            interfaceIndex == 0
                && tunnelled.stream().anyMatch(range -> range.contains(to.getAddress()));
        return new Route(
            Route.Kind.ON_LINK,
            wrapped ? TUNNEL : nic.getKey(),
            from == null ? own.address : from,
            1500);
      }
    }
    return Route.NONE;
  }

  @Override
  public boolean isUnderIpsec(Route route, InetSocketAddress to) {
    return false;
  }

  private void tryLuck() throws IOException {
    mishap.run();
    if (lacksDescriptors) {
      throw new IOException("Too many open files");
    }
  }
}
