package io.multirail.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Settings;
import io.multirail.contract.Results;
import io.multirail.engine.Engine;
import io.multirail.host.HostSensor;
import io.multirail.live.Platform;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.security.Security;
import io.multirail.status.RailSnapshot;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.PinAccount;
import io.multirail.transport.Transport;
import io.multirail.transport.TransportProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** One real {@link Engine} of a {@link SimNetwork}, and all that it runs on. */
final class SimEngine implements Platform, TransportProvider, Transport {
  final SimHost host;
  final SimProcess process;
  final Map<String, String> settings = new HashMap<>();

  /** Runs at each call that the engine makes of its surroundings, and may throw. */
  Runnable mishap = () -> {};

  Duration peerTimeout = SimCluster.PEER_TIMEOUT;

  /** Of serving and of spilling. */
  long diskNanos = 10_000;

  /** When its connections last brought more than a pong. */
  long lastSentNanos;

  Engine engine;
  private final SimNetwork network;
  private final int number;
  private final Map<List<Object>, InetSocketAddress> bound = new HashMap<>();
  private int lastPort;
  private int spillFiles;
  private boolean closed;

  SimEngine(SimNetwork network, int number) {
    this.network = network;
    this.number = number;
    host = new SimHost(number);
    host.mishap = () -> mishap.run();
    process = new SimProcess(network.clock);
  }

  SimEngine start(Path spillFolder) {
    try {
      engine =
          Engine.builder(Settings.of(settings), Security.open("simulation"))
              .platform(this)
              .name("node " + number)
              .ownHost(host.addressOn(0).address.getHostAddress())
              .source(network.blocks)
              .peerTimeout(peerTimeout)
              .spillFiles(
                  () -> {
                    mishap.run();
                    return spillFolder.resolve("spill-" + spillFiles++);
                  })
              .start();
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Its kernel resets its connections, and refuses new ones. */
  void kill() {
    close();
    network.wires.forEach(
        wire ->
            List.copyOf(wire.connections).stream()
                .filter(each -> each.belongsTo(process))
                .forEach(SimConnection::reset));
  }

  List<InetAddress> listenedOn() {
    return network.listeners.entrySet().stream()
        .filter(each -> each.getValue().owner().equals(this))
        .map(each -> each.getKey().getAddress())
        .toList();
  }

  RailSnapshot rail(String name) {
    return engine.status().rails.stream()
        .filter(rail -> rail.name.equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Checks the bytes, and returns the simulated time that they took. */
  long fetch(SimEngine peer, String... ids) {
    long start = nanoTime();
    Results results = new Results();
    engine.newSession().fetch(peer.engine.advertisement(), List.of(ids), results);
    assertThat(network.clock.runUntil(() -> results.pending() == ids.length, peerTimeout)).isTrue();
    results.expectAll(List.of(ids));
    return nanoTime() - start;
  }

  @Override
  public long nanoTime() {
    return network.clock.nowNanos();
  }

  @Override
  public UUID newProcessId() {
    return new UUID(1, number);
  }

  @Override
  public Executor pool(String job, int threads) {
    return task -> process.after(diskNanos, task);
  }

  @Override
  public Timer timer(String job) {
    return (task, nanos) ->
        process.every(
            nanos,
            () -> {
              if (!closed) {
                task.run();
              }
            });
  }

  @Override
  public HostSensor host() {
    return host;
  }

  @Override
  public Iterable<TransportProvider> transports() {
    return List.of(this);
  }

  @Override
  public boolean drives(RailKind kind) {
    return kind == RailKind.TCP;
  }

  @Override
  public Transport create(Settings atStart, Security security, PinAccount pins) {
    return this;
  }

  @Override
  public int listen(Rail rail, int port, Function<Connection, ConnectionHandler> acceptor) {
    mishap.run();
    InetSocketAddress address = new InetSocketAddress(rail.address(), port > 0 ? port : ++lastPort);
    bound.put(List.of(rail.name, rail.address()), address);
    assertThat(network.listeners.put(address, new SimNetwork.Listener(this, acceptor))).isNull();
    return address.getPort();
  }

  @Override
  public void release(Rail rail) {
    network.listeners.remove(bound.remove(List.of(rail.name, rail.address())));
  }

  @Override
  public Connection connect(Rail local, InetSocketAddress remote, ConnectionHandler handler) {
    mishap.run();
    Wire wire = network.wireOf(local.address()).orElseGet(() -> new Wire(1));
    SimConnection dialler = new SimConnection(network.clock, process, wire, network.random, false);
    dialler.setHandler(handler);
    dialler.onCall = () -> mishap.run();
    // Each wire is a network of its own, so a wiring across them gets no answer.
    if (local.subnet.contains(remote.getAddress())) {
      network.clock.after(20_000, () -> dialler.whenWhole(() -> answer(remote, wire, dialler)));
    }
    return dialler;
  }

  @Override
  public void close() {
    closed = true;
    network.listeners.values().removeIf(listener -> listener.owner().equals(this));
  }

  private void answer(InetSocketAddress address, Wire wire, SimConnection dialler) {
    SimNetwork.Listener listener = network.listeners.get(address);
    if (listener == null) {
      dialler.fail(new CausedException(Code.NOBODY_LISTENS, "Verbindungsaufbau abgelehnt", ""));
    } else if (!dialler.isClosed()) {
      SimConnection accepted =
          new SimConnection(network.clock, listener.owner().process, wire, network.random, true);
      accepted.onPayload = () -> listener.owner().lastSentNanos = nanoTime();
      accepted.setHandler(listener.acceptor().apply(accepted));
      accepted.openTo(dialler);
      dialler.openTo(accepted);
    }
  }
}
