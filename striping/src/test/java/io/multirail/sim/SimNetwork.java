package io.multirail.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.contract.Engines;
import io.multirail.contract.TestBlocks;
import io.multirail.status.Usage;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;

/** Whole engines on a fake clock, made-up hosts and fake wires. Wire N joins network N. */
final class SimNetwork {
  record Listener(SimEngine owner, Function<Connection, ConnectionHandler> acceptor) {}

  final SimClock clock = new SimClock();
  final Random random;
  final List<Wire> wires = new ArrayList<>();
  final List<SimEngine> engines = new ArrayList<>();
  final Map<InetSocketAddress, Listener> listeners = new HashMap<>();
  final TestBlocks blocks = new TestBlocks();

  SimNetwork(Random random, double... mbps) {
    this.random = random;
    Arrays.stream(mbps).forEach(speed -> wires.add(new Wire(speed)));
  }

  /** A host with NIC ethN on each wire N. The job uses eth0. */
  SimEngine addHost() {
    SimEngine added = new SimEngine(this, engines.size() + 1);
    for (int i = 0; i < wires.size(); i++) {
      added.host.plug("eth" + i, added.host.addressOn(i));
    }
    engines.add(added);
    return added;
  }

  /** Empty for an address outside the wires' networks. */
  Optional<Wire> wireOf(InetAddress address) {
    byte[] bytes = address.getAddress();
    return bytes[0] == 10 && bytes[1] >= 0 && bytes[1] < wires.size()
        ? Optional.of(wires.get(bytes[1]))
        : Optional.empty();
  }

  void cut(int wire, long nanos) {
    wires.get(wire).cuts++;
    clock.after(nanos, () -> wires.get(wire).cuts--);
  }

  void run(long nanos) {
    clock.run(Duration.ofNanos(nanos));
  }

  /** Lets every timeout pass, checks that no engine holds anything, and closes them. */
  void assertNothingLeaks() {
    assertThat(engines)
        .allMatch(
            each -> each.engine.status().usage.get(Usage.Of.UNFINISHED_BATCHES) == 0, "no batch");
    clock.run(SimCluster.PEER_TIMEOUT.multipliedBy(2));
    for (SimEngine each : engines) {
      Usage usage = each.engine.status().usage;
      assertThat(Engines.isAtRest(usage)).as("at rest: %s", usage).isTrue();
      each.engine.close();
    }
    assertThat(wires).as("connections").allMatch(wire -> wire.connections.isEmpty());
    assertThat(listeners).isEmpty();
  }
}
