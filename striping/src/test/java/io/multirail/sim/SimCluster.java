package io.multirail.sim;

import static io.multirail.sim.SimClock.MILLIS;
import static io.multirail.sim.SimClock.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.EngineOptions;
import io.multirail.config.Settings;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.fetch.Fetcher;
import io.multirail.memory.Landings;
import io.multirail.memory.PagePool;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailState;
import io.multirail.rail.RateLimiter;
import io.multirail.security.Security;
import io.multirail.select.Protection;
import io.multirail.serve.ListeningPort;
import io.multirail.serve.Server;
import io.multirail.status.RailSnapshot;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Transport;
import io.multirail.wire.Advertisement;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** The real fetcher and real servers, on a fake clock and fake wires. No socket is opened. */
final class SimCluster implements Transport {
  static final Duration PEER_TIMEOUT = Duration.ofMinutes(2);
  private static final Security SECURITY = Security.open("simulation");

  /** A rail as the hosts state it, and what its wire really carries. */
  record Cable(int statedMbps, double realMbps, int exclusivity) {
    static Cable of(double realMbps) {
      return new Cable(10_000, realMbps, 100);
    }
  }

  /** One serving process. */
  final class Node {
    final SimProcess process = new SimProcess(clock);
    Advertisement address;
    final List<RateLimiter> allowances = cables.stream().map(cable -> new RateLimiter()).toList();
    private final int host;
    final Server server;
    final LongAdder servedBytes = new LongAdder();
    long diskNanos = 10_000;

    /** Up to this much more, at random. */
    long diskJitterNanos;

    long diskTasks;
    long diskTasksDelayed;

    Node(int host) {
      this.host = host;
      UUID id = new UUID(1, host);
      Map<Rail, Integer> ports = new LinkedHashMap<>();
      for (int i = 0; i < cables.size(); i++) {
        ports.put(rail(i, host), 1);
        nodeAt.put(rail(i, host).address(), this);
      }
      address = new Advertisement(id, "node " + host, ports);
      server =
          new Server(
              new EngineOptions(id, settings, SECURITY, PEER_TIMEOUT),
              blocks,
              servingPages,
              this::onDisk,
              clock::nowNanos);
      process.every(SECONDS, server::sweep);
    }

    /** Goes on with the rails of these indexes, and tells its fetchers. */
    void use(List<Integer> indexes) {
      Map<Rail, Integer> ports = new LinkedHashMap<>();
      indexes.forEach(index -> ports.put(rail(index, host), 1));
      address = address.revised(ports);
      server.announce(address);
    }

    void cap(int rail, int mbps) {
      allowances.get(rail).setRate(mbps, clock.nowNanos());
      process.every(RateLimiter.REFILL_NANOS, () -> allowances.get(rail).refill(clock.nowNanos()));
    }

    private void onDisk(Runnable task) {
      diskTasks++;
      diskTasksDelayed += diskNanos >= SECONDS ? 1 : 0;
      process.after(
          diskNanos + (diskJitterNanos == 0 ? 0 : random.nextLong(diskJitterNanos)), task);
    }
  }

  final SimClock clock = new SimClock();
  final SimProcess process = new SimProcess(clock);
  final List<Wire> wires = new ArrayList<>();
  final List<Node> nodes = new ArrayList<>();
  final TestBlocks blocks = new TestBlocks();

  /** Small, so that replies go without it too. */
  final PagePool servingPages = new PagePool(256 << 10, 0);

  final PagePool pages;
  final Landings landings;
  final Fetcher fetcher;
  long spillNanos = 10_000;
  int dials;

  /** The fetcher's host has descriptors for this many connections. */
  int hostLimit = Integer.MAX_VALUE;

  private final Random random;
  private final Settings settings;
  private final List<Cable> cables;
  private final List<Rail> rails = new ArrayList<>();
  private final Map<InetAddress, Node> nodeAt = new HashMap<>();
  private int spillFiles;
  private boolean pacing;

  SimCluster(
      Random random,
      Map<String, String> stated,
      List<Cable> cables,
      int peers,
      long memoryBytes,
      Path folder) {
    this.random = random;
    this.cables = cables;
    settings = Settings.of(stated);
    Map<Rail, Transport> transports = new LinkedHashMap<>();
    for (int i = 0; i < cables.size(); i++) {
      wires.add(new Wire(cables.get(i).realMbps));
      rails.add(rail(i, 1));
      transports.put(rails.get(i), this);
    }
    for (int host = 2; host < peers + 2; host++) {
      nodes.add(new Node(host));
    }
    pages = new PagePool(memoryBytes, 0);
    landings =
        new Landings(
            pages,
            () -> folder.resolve("spill-" + spillFiles++),
            task -> process.after(spillNanos, task));
    EngineOptions options = new EngineOptions(new UUID(0, 1), settings, SECURITY, PEER_TIMEOUT);
    fetcher = new Fetcher(options, landings, new SimHost(1), clock::nowNanos);
    fetcher.use(transports, settings, Protection.NONE);
    process.every(100 * MILLIS, fetcher::tick);
  }

  RailSnapshot load(int rail) {
    return loads().get(rails.get(rail).name);
  }

  Map<String, RailSnapshot> loads() {
    Map<String, RailSnapshot> snapshots = new HashMap<>();
    rails.forEach(
        rail ->
            snapshots.put(
                rail.name,
                new RailSnapshot(rail.name, "tcp", RailState.USED, new Cause(Code.CHOSEN, ""))));
    fetcher.describe(snapshots);
    return snapshots;
  }

  /** The fetcher goes on with the rails of these indexes, each with its cap. */
  void use(Map<Integer, Integer> maxRates) {
    Map<Rail, Transport> transports = new LinkedHashMap<>();
    new TreeMap<>(maxRates)
        .forEach(
            (index, mbps) -> {
              Rail rail = rails.get(index);
              int weight = mbps > 0 ? mbps : rail.bandwidthMbps;
              transports.put(
                  rail.at(rail.subnet)
                      .maxRateMbps(mbps)
                      .bandwidth(weight, BandwidthSource.STATED)
                      .build(),
                  this);
            });
    fetcher.use(transports, settings, Protection.NONE);
    if (!pacing) {
      pacing = true;
      process.every(RateLimiter.REFILL_NANOS, fetcher::pace);
    }
  }

  /** The oldest node ends, and one on a new host takes its place. */
  Node replaceOldestNode() {
    Node old = nodes.remove(0);
    old.process.end();
    nodeAt.values().removeIf(old::equals);
    wires.forEach(
        wire ->
            List.copyOf(wire.connections).stream()
                .filter(each -> each.belongsTo(old.process))
                .forEach(SimConnection::reset));
    Node next = new Node(nodes.get(nodes.size() - 1).host + 1);
    nodes.add(next);
    return next;
  }

  void cut(int rail, long nanos) {
    wires.get(rail).cuts++;
    clock.after(nanos, () -> wires.get(rail).cuts--);
  }

  /** Fetches from the first node, checks the bytes, and returns the simulated seconds. */
  double secondsToFetch(List<String> ids) {
    long start = clock.nowNanos();
    Results results = new Results();
    fetcher.newSession().fetch(nodes.get(0).address, ids, results);
    assertThat(clock.runUntil(() -> results.pending() == ids.size(), PEER_TIMEOUT)).isTrue();
    results.expectAll(ids);
    return (double) (clock.nowNanos() - start) / SECONDS;
  }

  /** Lets every timeout pass, and checks that neither side holds anything. */
  void assertNothingLeaks() {
    assertThat(fetcher.unfinishedBatchCount()).as("batches").isZero();
    clock.run(PEER_TIMEOUT.multipliedBy(2));
    assertThat(pages.reservedBytes()).as("memory").isZero();
    assertThat(landings.liveSpillFiles()).as("spill files").isZero();
    assertThat(fetcher.connectionCount()).as("connection slots").isZero();
    assertThat(wires).as("connections").allMatch(wire -> wire.connections.isEmpty());
    assertThat(nodes).as("leases").allMatch(node -> node.server.leaseCount() == 0);
    assertThat(nodes).as("files").allMatch(node -> node.server.openFileCount() == 0);
    assertThat(servingPages.reservedBytes()).as("serving memory").isZero();
  }

  @Override
  public Connection connect(Rail local, InetSocketAddress remote, ConnectionHandler handler) {
    int index = rails.stream().map(each -> each.name).toList().indexOf(local.name);
    Wire wire = wires.get(index);
    SimConnection dialler = new SimConnection(clock, process, wire, random, false);
    dialler.setHandler(handler);
    dials++;
    if (fetcher.connectionCount() > hostLimit) {
      dialler.fail(new CausedException(Code.HOST_LIMIT, "this host has no descriptor left", ""));
      return dialler;
    }
    // Rails are separate networks, so a wiring across them gets no answer.
    if (local.subnet.contains(remote.getAddress())) {
      Node node = nodeAt.get(remote.getAddress());
      clock.after(20_000, () -> dialler.whenWhole(() -> accept(node, wire, dialler)));
    }
    return dialler;
  }

  @Override
  public int listen(Rail rail, int port, Function<Connection, ConnectionHandler> acceptor) {
    throw new UnsupportedOperationException("Nodes are wired up directly");
  }

  @Override
  public void close() {}

  private void accept(Node node, Wire wire, SimConnection dialler) {
    if (node == null) {
      dialler.fail(new CausedException(Code.NOBODY_LISTENS, "Connection refused", ""));
    } else if (!dialler.isClosed()) {
      SimConnection accepted = new SimConnection(clock, node.process, wire, random, true);
      RateLimiter allowance = node.allowances.get(wires.indexOf(wire));
      accepted.setHandler(
          node.server.accept(accepted, new ListeningPort(node.servedBytes, allowance)));
      accepted.openTo(dialler);
      dialler.openTo(accepted);
    }
  }

  private Rail rail(int index, int host) {
    Cable cable = cables.get(index);
    return Rail.builder(
            "eth" + index,
            RailKind.TCP,
            Cidr.parse("10." + index + "." + host / 256 + "." + host % 256 + "/16"))
        .bandwidth(cable.statedMbps, BandwidthSource.STATED)
        .exclusivity(cable.exclusivity, true)
        .links(cable.statedMbps >= 100_000 ? 8 : 1 + index % 2)
        .build();
  }
}
