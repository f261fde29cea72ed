package io.multirail.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.multirail.config.Settings;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rdma.pool.Budgets;
import io.multirail.rdma.pool.PinBudget;
import io.multirail.rdma.verbs.AsyncEvent;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.OutOfPinnedMemoryException;
import io.multirail.security.Security;
import io.multirail.transport.Connection;
import io.multirail.transport.Message;
import io.multirail.transport.PinAccount;
import io.multirail.transport.Transport;
import java.io.File;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lives and deaths of connections, on a fake binding. The guest tests run the real ones. */
@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RdmaTransportTest {
  private static final Rail NEAR =
      Rail.builder("near:1", RailKind.IWARP, Cidr.parse("127.0.0.2/8")).build();
  private static final Rail FAR =
      Rail.builder("far:1", RailKind.IWARP, Cidr.parse("127.0.0.3/8")).build();

  /** The smallest budget has room for this many connections each way. */
  private static final int CONNECTIONS = 3;

  private final FakeFabric fabric = new FakeFabric();
  private final BlockingQueue<Recorder> accepted = new LinkedBlockingQueue<>();
  private final Transport client = transport(1 << 20);
  private final Transport server = transport(PinBudget.MIN_BYTES);

  @AfterEach
  @Timeout(20)
  void leavesNothingBehind() throws InterruptedException {
    client.close();
    server.close();
    // An abandoned dial is cleared away after the close.
    fabric.closedDevices.acquire(fabric.openedDevices.get());
    assertThat(fabric.host.pinnedBytes).hasValue(0);
    assertThat(fabric.liveIds()).isZero();
  }

  @Test
  void aReleasedMessageArrivesEvenIfTheSenderThenCloses() throws Exception {
    byte[] payload = new byte[300_000];
    new Random(1).nextBytes(payload);
    Recorder near = new Recorder();
    Connection connection = client.connect(NEAR, listen(), near);
    near.opened.get();
    connection.send(
        new Message(List.of(new Message.BufferPart(ByteBuffer.wrap(payload))), connection::close));

    Recorder far = accepted.take();
    assertThat(far.closed.get()).isEmpty();
    assertThat(far.bytes.toByteArray()).isEqualTo(payload);
  }

  @Test
  void namesTheConnectionManagersError() throws Exception {
    // The fake resolves only loopback addresses, and sends nothing anywhere.
    assertThat(failureOf(client, new InetSocketAddress("192.0.2.1", 1)))
        .hasMessageContaining("RDMA_CM_EVENT_ADDR_ERROR");
  }

  @Test
  void aFullListenerRejectsUntilAConnectionEnds() throws Exception {
    InetSocketAddress address = listen();
    Connection last = null;
    for (int i = 0; i < CONNECTIONS; i++) {
      last = open(client, address);
    }
    assertThat(failureOf(client, address))
        .hasMessageContainingAll("RDMA_CM_EVENT_REJECTED", "takes no more connections");
    assertThat(failureOf(client, new InetSocketAddress(FAR.address(), 9999)))
        .hasMessageContaining("nothing listens");

    last.close();
    List.copyOf(accepted).get(CONNECTIONS - 1).closed.get();
    // Its memory is free once the rail's thread has destroyed its queue pair.
    while (!opens(address)) {
      assertThat(accepted).hasSize(CONNECTIONS);
    }
  }

  @Test
  void aFullDiallerNamesItsLimit() throws Exception {
    InetSocketAddress address = listen();
    try (Transport small = transport(PinBudget.MIN_BYTES)) {
      for (int i = 0; i < CONNECTIONS; i++) {
        open(small, address);
      }
      assertThat(failureOf(small, address))
          .hasMessageContainingAll("rdma.maxPinned is 256 KiB", "raise it to 8m");
    }
  }

  @Test
  void listeningFailsIfTheKernelPinsNothing() {
    fabric.host.memlockBytes = 0;
    assertThatThrownBy(this::listen)
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("Cannot allocate memory", "ulimit -l");
  }

  @Test
  void aBlockedDialDelaysNeitherItsCloseNorTheRail() throws Exception {
    InetSocketAddress address = listen();
    CompletableFuture<Void> gate = new CompletableFuture<>();
    fabric.dialGate = gate;
    Recorder stuck = new Recorder();
    Connection connection = client.connect(NEAR, address, stuck);
    fabric.dialsStarted.acquire();
    fabric.dialGate = CompletableFuture.completedFuture(null);

    open(client, address);
    connection.close();
    assertThat(stuck.closed.get()).isEmpty();
    client.close();
    gate.complete(null);
  }

  @ParameterizedTest
  @EnumSource(names = {"DEVICE_REMOVAL", "ADDR_CHANGE"})
  void aDeviceThatGoesEndsItsConnectionsAndListenersAndOpensAgain(CmEvent.Type event)
      throws Exception {
    Recorder near = new Recorder();
    client.connect(NEAR, listen(), near);
    near.opened.get();
    accepted.take().opened.get();
    fabric.raiseOnAll(event);
    assertThat(near.closed.get().orElseThrow()).hasMessageContaining(event.name());
    // Each end has a device, and a queue for its data thread.
    fabric.closedDevices.acquire(4);
    fabric.closedDevices.release(4);
    assertThat(server.isListening(FAR)).isFalse();
    open(client, listen());
  }

  @ParameterizedTest
  @EnumSource
  void anAsyncEventEndsAConnectionAndNamesItself(AsyncEvent.Type event) throws Exception {
    InetSocketAddress address = listen();
    CompletableFuture<Void> gate = new CompletableFuture<>();
    Recorder near = new Recorder();
    client.connect(NEAR, address, near);
    near.opened.get();
    // Or the far end could close first, which is a plain close here.
    holdUp("destroy", gate);

    fabric.raiseOnAll(event);

    assertThat(near.closed.get().orElseThrow()).hasMessageContaining("IBV_EVENT_" + event + ": ");
    gate.complete(null);
  }

  @ParameterizedTest
  @ValueSource(strings = {"resolveRoute", "createQueuePair", "destroy"})
  void dataMovesWhileACallOfTheConnectionManagerBlocks(String call) throws Exception {
    InetSocketAddress address = listen();
    Connection working = open(client, address);
    Connection other = open(client, address);
    CompletableFuture<Void> gate = new CompletableFuture<>();
    Semaphore blocked = holdUp(call, gate);
    client.connect(NEAR, address, new Recorder());
    other.close();
    blocked.acquire();

    CompletableFuture<Void> sent = new CompletableFuture<>();
    working.send(Message.of(ByteBuffer.allocate(300_000), () -> sent.complete(null)));

    sent.get();
    gate.complete(null);
  }

  @Test
  void aMessageIsKeptUntilTheCardCanNoLongerReadIt() throws Exception {
    Recorder near = new Recorder();
    CompletableFuture<Void> deaf = new CompletableFuture<>();
    CompletableFuture<Void> arriving = new CompletableFuture<>();
    Runnable stall =
        () -> {
          arriving.complete(null);
          deaf.join();
        };
    int port = server.listen(FAR, 0, connection -> new Recorder(stall));
    Connection connection = client.connect(NEAR, new InetSocketAddress(FAR.address(), port), near);
    near.opened.get();
    CompletableFuture<Void> released = new CompletableFuture<>();
    connection.send(Message.of(ByteBuffer.allocate(300_000), () -> released.complete(null)));
    arriving.get();
    CompletableFuture<Void> gate = new CompletableFuture<>();
    Semaphore destroying = holdUp("destroy", gate);

    connection.close();

    destroying.acquire();
    assertThat(near.closed).isDone();
    assertThat(released).isNotDone();
    gate.complete(null);
    released.get();
    deaf.complete(null);
  }

  @Test
  void aQueuePairThatCannotBePinnedNamesMemlock() throws Exception {
    InetSocketAddress address = listen();
    fabric.onSlowCall =
        call -> {
          if (call.equals("createQueuePair")) {
            throw new OutOfPinnedMemoryException("rdma_create_qp: Cannot allocate memory");
          }
        };

    assertThat(failureOf(client, address)).hasMessageContainingAll("rdma_create_qp", "memlock");
  }

  @Test
  void anIwarpRailAndTcpNeverShareAPort() throws Exception {
    try (ServerSocket tcp = new ServerSocket(0, 1, FAR.address())) {
      assertThatThrownBy(() -> server.listen(FAR, tcp.getLocalPort(), any -> new Recorder()))
          .isInstanceOf(BindException.class);
    }
    int port = listen().getPort();

    assertThatThrownBy(() -> new ServerSocket(port, 1, FAR.address()))
        .isInstanceOf(BindException.class);
  }

  @ParameterizedTest
  @CsvSource({"1s, 17", "5s, 18", "10ms, 17", "1h, 20"})
  void everyIdGetsTheTypeOfServiceAndATimerThatFitsTheStallTimeout(String stall, int timer)
      throws Exception {
    try (Transport both = transport(1 << 20, Map.of("stallTimeout", stall, "rdma.tos", "106"))) {
      open(both, new InetSocketAddress(FAR.address(), both.listen(FAR, 0, any -> new Recorder())));
    }

    assertThat(fabric.tunings).containsExactly(List.of(OptionalInt.of(106), OptionalInt.of(timer)));
  }

  @Test
  void onInfiniBandAHostsRouteIsAskedForOnceAndTheTimerIsTheSubnetManagers() throws Exception {
    Rail near = Rail.builder("ib:1", RailKind.IB, NEAR.subnet).build();
    try (Transport both = transport(8 << 20)) {
      int port = both.listen(near, 0, any -> new Recorder());
      List<Recorder> dials = Stream.generate(Recorder::new).limit(50).toList();
      dials.forEach(each -> both.connect(near, new InetSocketAddress(near.address(), port), each));
      dials.forEach(each -> each.opened.join());
    }

    assertThat(fabric.routeQueries).hasValue(1);
    assertThat(fabric.tunings).containsExactly(List.of(OptionalInt.empty(), OptionalInt.empty()));
  }

  @Test
  void connectionsSpreadOverAPortsThreads() throws Exception {
    InetSocketAddress address = listen();
    try (Transport wide = transport(1 << 20, Map.of("rdma.threads", "3"))) {
      for (int i = 0; i < CONNECTIONS; i++) {
        open(wide, address);
      }
    }

    assertThat(fabric.queueNumbers).containsExactlyInAnyOrder(0, 1, 2);
  }

  @ParameterizedTest
  @CsvSource({
    "25000, 256, 64, 1",
    "200000, 256, 64, 4",
    "800000, 256, 64, 8",
    "200000, 256, 2, 2",
    "200000, 6, 64, 1"
  })
  void aPortsThreadsGoByItsSpeed(int mbps, long pinnedMib, int cores, int threads)
      throws IOException {
    Rail rail = NEAR.at(NEAR.subnet).bandwidth(mbps, BandwidthSource.STATED).build();
    PinBudget budget = Budgets.ofMaxPinned(pinnedMib << 20);
    assertThat(new Tuning(Settings.of(Map.of())).threadsFor(rail, budget, cores))
        .isEqualTo(threads);
  }

  @Test
  void callsAfterTheCloseStillGetTheirAnswers() throws Exception {
    InetSocketAddress address = listen();
    Connection connection = open(client, address);
    client.close();

    CompletableFuture<Void> released = new CompletableFuture<>();
    Message.Part part = new Message.BufferPart(ByteBuffer.allocate(1));
    connection.send(new Message(List.of(part), () -> released.complete(null)));
    released.get();
    assertThat(failureOf(client, address)).hasMessageContaining("closing");
  }

  @Test
  void disniWithoutItsLibraryNamesTheFix() {
    assumeTrue(
        Arrays.stream(System.getProperty("java.library.path").split(File.pathSeparator, -1))
            .noneMatch(folder -> new File(folder, "libdisni.so").exists()),
        "libdisni is installed");
    Settings settings = Settings.of(Map.of("rdma.binding", "disni"));
    assertThatThrownBy(
            () ->
                new RdmaTransportProvider()
                    .create(settings, Security.open("app"), PinAccount.UNLIMITED))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("libdisni", "java.library.path", "rdma.binding=builtin");
  }

  /** Returns what is released each time that such a call begins to wait. */
  private Semaphore holdUp(String call, CompletableFuture<Void> gate) {
    Semaphore blocked = new Semaphore(0);
    fabric.onSlowCall =
        name -> {
          if (name.equals(call)) {
            blocked.release();
            gate.join();
          }
        };
    return blocked;
  }

  private boolean opens(InetSocketAddress address) {
    Recorder recorder = new Recorder();
    client.connect(NEAR, address, recorder);
    CompletableFuture.anyOf(recorder.opened, recorder.closed).join();
    return recorder.opened.isDone();
  }

  private Transport transport(int maxPinnedBytes) {
    return transport(maxPinnedBytes, Map.of());
  }

  private Transport transport(int maxPinnedBytes, Map<String, String> settings) {
    try {
      return new RdmaTransport(
          fabric, Budgets.ofMaxPinned(maxPinnedBytes), new Tuning(Settings.of(settings)));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private InetSocketAddress listen() throws IOException {
    int port =
        server.listen(
            FAR,
            0,
            connection -> {
              Recorder recorder = new Recorder();
              accepted.add(recorder);
              return recorder;
            });
    return new InetSocketAddress(FAR.address(), port);
  }

  private static Connection open(Transport transport, InetSocketAddress address) throws Exception {
    Recorder recorder = new Recorder();
    Connection connection = transport.connect(NEAR, address, recorder);
    recorder.opened.get();
    return connection;
  }

  private static Throwable failureOf(Transport transport, InetSocketAddress address)
      throws Exception {
    Recorder recorder = new Recorder();
    transport.connect(NEAR, address, recorder);
    return recorder.closed.get().orElseThrow();
  }
}
