package io.multirail.live;

import static java.util.stream.Collectors.toList;

import io.multirail.config.PortRange;
import io.multirail.host.HostDescription;
import io.multirail.host.NetInterface;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rail.Rail;
import io.multirail.rail.RateLimiter;
import io.multirail.select.NicBinding;
import io.multirail.serve.ListeningPort;
import io.multirail.serve.Server;
import io.multirail.transport.Transport;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One rail's listeners, one at each of its addresses. It outlives them, so that a rail which comes
 * back keeps its counters and the port that peers know. Called under the lock of {@link OpenRails}.
 */
final class RailListeners {
  private static final Logger LOG = LoggerFactory.getLogger(RailListeners.class);

  private static final class Listener {
    final Rail rail;
    final OptionalInt interfaceIndex;
    final ListeningPort entrance;
    final int port;

    /** Peers are told first, and it closes in a later round. */
    int roundsUnwanted;

    Listener(Rail rail, OptionalInt interfaceIndex, ListeningPort entrance, int port) {
      this.rail = rail;
      this.interfaceIndex = interfaceIndex;
      this.entrance = entrance;
      this.port = port;
    }
  }

  // Any thread may use these.
  final Transport transport;
  final LongAdder servedBytes = new LongAdder();
  final RateLimiter allowance = new RateLimiter();

  private final @Nullable Server server;
  private final Map<InetAddress, Listener> byAddress = new HashMap<>();
  private final LongSupplier clock;
  private int port;

  /** Without a server nothing listens, but the transport still hears of addresses that go. */
  RailListeners(Transport transport, @Nullable Server server, LongSupplier clock) {
    this.clock = clock;
    this.transport = transport;
    this.server = server;
  }

  int port() {
    return port;
  }

  /** Returns the rail without the alternates that would not open, such as tentative ones. */
  Rail open(Rail rail, HostDescription host, NicBinding ties, PortRange ports) throws IOException {
    List<Rail> addresses =
        rail.atEachAddress().stream()
            .map(at -> server == null ? at : at.leaving(ties.ofListener(at)))
            .collect(toList());
    port = openFirst(addresses.get(0), host, ports);
    allowance.setRate(rail.maxRateMbps, clock.getAsLong());
    List<Rail> alternates = new ArrayList<>();
    for (Rail alternate : addresses.subList(1, addresses.size())) {
      try {
        listen(alternate, host, port);
        alternates.add(alternate);
      } catch (IOException e) {
        LOG.debug("{} cannot listen on {} yet", rail, alternate.address(), e);
      }
    }
    return rail.withAlternates(alternates);
  }

  /** Whether the rail's interface is still the one that was listened on, and has its address. */
  boolean isIntact(Rail rail, HostDescription host) {
    Listener listener = byAddress.get(rail.address());
    return listener != null && isCurrent(listener, rail, host);
  }

  boolean areAllClosed() {
    return byAddress.isEmpty();
  }

  boolean hasDead() {
    return server != null
        && byAddress.values().stream()
            .anyMatch(each -> each.roundsUnwanted == 0 && !transport.isListening(each.rail));
  }

  /** Marks those that are not among these addresses, for {@link #closeUnwanted}. */
  void keepOnly(List<Rail> wanted) {
    byAddress.forEach(
        (address, listener) ->
            listener.roundsUnwanted =
                wanted.stream().anyMatch(rail -> rail.address().equals(address))
                    ? 0
                    : Math.max(1, listener.roundsUnwanted));
  }

  /** Once a round. */
  void closeUnwanted() {
    for (Listener listener : List.copyOf(byAddress.values())) {
      if (listener.roundsUnwanted > 0 && listener.roundsUnwanted++ > 1) {
        close(listener);
        listener.entrance.close(clock.getAsLong());
      }
    }
  }

  private int openFirst(Rail rail, HostDescription host, PortRange ports) throws IOException {
    if (port != 0 && (ports.isAny() || (port >= ports.first && port <= ports.last))) {
      try {
        return listen(rail, host, port);
      } catch (BindException e) {
        LOG.debug("{} cannot have port {} again", rail, port, e);
      }
    }
    if (ports.isAny()) {
      return listen(rail, host, 0);
    }
    for (int candidate = ports.first; ; candidate++) {
      try {
        return listen(rail, host, candidate);
      } catch (BindException e) {
        if (candidate == ports.last) {
          String where = rail.address().getHostAddress() + " (" + e.getMessage() + ")";
          throw new CausedException(
              Code.UNUSABLE,
              "no port of portRange "
                  + ports
                  + " is free on "
                  + where
                  + ", so the range is used up",
              "allow one TCP port for each process of a host");
        }
      }
    }
  }

  private int listen(Rail rail, HostDescription host, int wantedPort) throws IOException {
    Listener old = byAddress.get(rail.address());
    if (old != null) {
      if (server == null ? isCurrent(old, rail, host) : serves(old, rail, host, wantedPort)) {
        return old.port;
      }
      close(old);
    }
    // The connections of a listener that is only replaced stay.
    ListeningPort entrance = old == null ? new ListeningPort(servedBytes, allowance) : old.entrance;
    Server serving = server;
    int bound =
        serving == null
            ? 0
            : transport.listen(
                rail, wantedPort, connection -> serving.accept(connection, entrance));
    byAddress.put(rail.address(), new Listener(rail, indexOf(rail, host), entrance, bound));
    return bound;
  }

  private boolean serves(Listener listener, Rail rail, HostDescription host, int wantedPort) {
    return listener.port == wantedPort
        && listener.rail.egress == rail.egress
        && isCurrent(listener, rail, host)
        && transport.isListening(listener.rail);
  }

  private static boolean isCurrent(Listener listener, Rail rail, HostDescription host) {
    return listener.interfaceIndex.equals(indexOf(rail, host));
  }

  private void close(Listener listener) {
    byAddress.remove(listener.rail.address());
    transport.release(listener.rail);
  }

  /** Of the interface, if that has the address. One that is made anew has another. */
  private static OptionalInt indexOf(Rail rail, HostDescription host) {
    return host.findInterface(rail.interfaceName).stream()
        .filter(nic -> rail.address().isLoopbackAddress() || nic.addresses().contains(rail.subnet))
        .mapToInt(NetInterface::index)
        .findAny();
  }
}
