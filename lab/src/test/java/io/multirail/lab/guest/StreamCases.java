package io.multirail.lab.guest;

import static io.multirail.contract.Engines.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.config.Settings;
import io.multirail.lab.Await;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rdma.RdmaTransportProvider;
import io.multirail.security.Security;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Message;
import io.multirail.transport.PinAccount;
import io.multirail.transport.Transport;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bare transport inside the guest. */
@Timeout(300)
class StreamCases {
  private static final Map<String, String> TINY_POOL = Map.of("rdma.maxPinned", "256k");

  private final List<Transport> transports = new ArrayList<>();

  @AfterEach
  void closingUnpinsEverything() {
    transports.forEach(Transport::close);
    await().until(() -> pinnedBytes() == 0);
  }

  @Test
  void numberedSlicesCrossATinyPoolToASlowReader() throws Exception {
    CRC32C sent = new CRC32C();
    CRC32C received = new CRC32C();
    SplittableRandom pauses = new SplittableRandom(1);
    Reader reader =
        new Reader(
            bytes -> {
              Await.elapse(Duration.ofMillis(pauses.nextInt(50) == 0 ? 20 : 0));
              received.update(bytes);
            });
    Pipe pipe = pipe(End.ROCE_1A, TINY_POOL, End.ROCE_1B, TINY_POOL, reader);
    SplittableRandom sizes = new SplittableRandom(2);
    Semaphore window = new Semaphore(1000);
    long total = 0;
    for (int number = 0; number < 100_000; number++) {
      ByteBuffer slice = ByteBuffer.allocate(4 * sizes.nextInt(1, number % 1000 == 0 ? 9000 : 32));
      while (slice.hasRemaining()) {
        slice.putInt(number);
      }
      sent.update(slice.array());
      total += slice.capacity();
      window.acquire();
      pipe.near.expect(slice.capacity());
      pipe.far.send(new Message(List.of(new Message.BufferPart(slice.flip())), window::release));
    }

    reader.awaitBytes(total);
    assertThat(received.getValue()).isEqualTo(sent.getValue());
    await().until(() -> window.availablePermits() == 1000);
    assertThat(pinnedBytes()).isBetween(1L, 2 * (256L << 10));
  }

  @ParameterizedTest
  @CsvSource({"16k, 2m", "2m, 16k"})
  void theEndsAgreeOnTheSmallerBuffer(String near, String far) throws Exception {
    Reader reader = new Reader(bytes -> {});
    Pipe pipe =
        pipe(End.ROCE_1A, Map.of("sliceSize", near), End.ROCE_1B, Map.of("sliceSize", far), reader);
    pipe.near.expect(1 << 20);
    pipe.far.send(Message.of(ByteBuffer.allocate(1 << 20)));

    reader.awaitBytes(1 << 20);
    assertThat(reader.largestBytes).isBetween(15 << 10, 16 << 10);
  }

  @ParameterizedTest
  @CsvSource({"ROCE_1A, ROCE_1B", "IWARP_3A, IWARP_3B"})
  void aCutCableHoldsUpNeitherAStreamsCloseNorADials(End near, End far) throws Exception {
    Reader reader = new Reader(bytes -> {});
    Pipe pipe = pipe(near, Map.of(), far, Map.of(), reader);
    assertThat(pinnedBytes())
        .as("at each end, room for 16 connections and no large buffer")
        .isEqualTo(2 * 16 * (16 << 10));
    far.setCut(true);
    try {
      pipe.near.send(Message.of(ByteBuffer.allocate(1 << 20)));
      Reader dialler = new Reader(bytes -> {});
      Connection dial = transports.get(1).connect(near.rail(), pipe.address, dialler);
      Await.elapse(Duration.ofMillis(300));
      dial.close();
      pipe.near.close();

      // The kernel itself would take minutes to give up.
      dialler.closed.get(10, SECONDS);
      reader.closed.get(10, SECONDS);
      CompletableFuture.runAsync(transports.get(1)::close).get(10, SECONDS);
    } finally {
      far.setCut(false);
    }
  }

  @ParameterizedTest
  @CsvSource({"ROCE_1A, ROCE_1B", "IWARP_3A, IWARP_3B"})
  void failuresAreNamed(End near, End far) throws Exception {
    Transport transport = transport(Map.of());
    int port = transport.listen(far.rail(), 0, connection -> new Reader(bytes -> {}));
    assertThatThrownBy(() -> transport.listen(far.rail(), port, connection -> null))
        .isInstanceOf(BindException.class);

    Rail noDevice = Rail.builder("lo:1", RailKind.ROCE, Cidr.parse("127.0.0.1/8")).build();
    assertThatThrownBy(() -> transport.listen(noDevice, 0, connection -> null))
        .hasMessageContaining("cannot open the RDMA device of 127.0.0.1");

    Reader refused = new Reader(bytes -> {});
    transport.connect(near.rail(), new InetSocketAddress(far.address(), 9), refused);
    assertThat(refused.closed.get().orElseThrow().getMessage())
        .containsAnyOf("RDMA_CM_EVENT_REJECTED", "rdma_connect: Connection refused");
  }

  /** The kernel's count, for this process. */
  static long pinnedBytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmPin:\\s*(\\d+) kB.*", "$1")) << 10;
  }

  private Transport transport(Map<String, String> settings) throws IOException {
    transports.add(
        new RdmaTransportProvider()
            .create(Settings.of(settings), Security.open("app"), PinAccount.UNLIMITED));
    return transports.get(transports.size() - 1);
  }

  private record Pipe(Connection near, Connection far, InetSocketAddress address) {}

  private Pipe pipe(
      End near,
      Map<String, String> nearSettings,
      End far,
      Map<String, String> farSettings,
      Reader reader)
      throws Exception {
    CompletableFuture<Connection> accepted = new CompletableFuture<>();
    int port =
        transport(farSettings)
            .listen(far.rail(), 0, connection -> new Reader(any -> accepted.complete(connection)));
    InetSocketAddress address = new InetSocketAddress(far.address(), port);
    Connection connection = transport(nearSettings).connect(near.rail(), address, reader);
    reader.opened.get();
    connection.send(Message.of(ByteBuffer.allocate(1)));
    return new Pipe(connection, accepted.get(), address);
  }

  static final class Reader implements ConnectionHandler {
    final CompletableFuture<Void> opened = new CompletableFuture<>();
    final CompletableFuture<Optional<Throwable>> closed = new CompletableFuture<>();
    private final Consumer<ByteBuffer> consumer;
    private final AtomicLong totalBytes = new AtomicLong();
    volatile int largestBytes;

    Reader(Consumer<ByteBuffer> consumer) {
      this.consumer = consumer;
    }

    void awaitBytes(long bytes) {
      await().until(() -> totalBytes.get() >= bytes || closed.isDone());
      assertThat(closed).isNotDone();
      assertThat(totalBytes).hasValue(bytes);
    }

    @Override
    public void onOpen() {
      opened.complete(null);
    }

    @Override
    public void onBytes(ByteBuffer bytes) {
      int count = bytes.remaining();
      consumer.accept(bytes);
      if (count > largestBytes) {
        largestBytes = count;
      }
      totalBytes.addAndGet(count);
    }

    @Override
    public ByteBuffer landingZone() {
      return null;
    }

    @Override
    public void onLanded(int bytes) {
      throw new AssertionError("no landing zone was offered");
    }

    @Override
    public void onClosed(Throwable cause) {
      opened.completeExceptionally(new IOException("closed before it opened", cause));
      closed.complete(Optional.ofNullable(cause));
    }
  }
}
