package io.multirail.rdma.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.rdma.FakeFabric;
import io.multirail.rdma.verbs.Region;
import io.multirail.transport.SendBuffer;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PinBudgetTest {
  private static final int MIB = 1 << 20;

  private final FakeFabric fabric = new FakeFabric();

  @ParameterizedTest
  @CsvSource({
    "8388608, 0000000000000000, 4294967295, 8388608",
    "unlimited, 0000000000000000, 4294967295, 9223372036854775807",
    "65536, 0000000000004000, 4294967295, 9223372036854775807",
    "65536, 000001ffffffffff, 65536, 65536"
  })
  void readsTheLimitThatTheKernelApplies(
      String limit, String capabilities, String mappedIds, long expected, @TempDir Path process)
      throws IOException {
    Files.writeString(process.resolve("limits"), "Max locked memory   " + limit + "  1  bytes\n");
    Files.writeString(process.resolve("status"), "Name:\tjava\nCapEff:\t" + capabilities + "\n");
    Files.writeString(process.resolve("uid_map"), "   0   0 " + mappedIds + "\n");
    assertThat(Memlock.of(process)).isEqualTo(expected);
  }

  @Test
  void tooLittleMemoryNamesTheLimitInForce() {
    assertThatThrownBy(() -> Budgets.ofMemlock(64 << 10, 4096))
        .hasMessageContainingAll("memlock is 64 KiB", "ulimit -l");
    assertThatThrownBy(() -> Budgets.ofMaxPinned(64 << 10))
        .hasMessageContaining("rdma.maxPinned is 64 KiB");
  }

  @ParameterizedTest
  @CsvSource({
    "8, 0, 168, memlock is 8192 KiB, to 16 MiB or more",
    "1024, 32, 168, rdma.maxPinned is 32768 KiB, to 128m",
    "1024, 0, 168, the container has 168 MiB, 1024 MiB beyond its heap"
  })
  void adviceNamesTheLimitThatBindsAndAHigherValue(
      long memlockMib, long statedMib, long containersMib, String limit, String fix)
      throws IOException {
    PinBudget budget =
        Budgets.of(new PinLimit(memlockMib * MIB, statedMib * MIB, containersMib * MIB), 4096);

    assertThat(budget.exhausted()).hasMessageContainingAll(limit, fix);
  }

  @Test
  void aRailYieldsHalfItsPoolToASecond() throws IOException {
    PinBudget budget = Budgets.ofMemlock(8 * MIB, 4096);
    RegionPool first = poolOnNewRail(budget);
    List<Region> all = borrowAll(first);
    assertThat(all).hasSize(52);
    assertThat(fabric.host.pinnedBytes).hasValue(52 * (32L << 10));

    RegionPool second = poolOnNewRail(budget);
    assertThatThrownBy(second::borrow).hasMessageContaining("out of pinned memory");
    all.forEach(first::giveBack);
    assertThat(borrowAll(second)).hasSize(26);
    assertThat(borrowAll(first)).hasSize(26);
    assertThat(fabric.host.pinnedBytes).hasValue(52 * (32L << 10));
  }

  @ParameterizedTest
  @CsvSource({"4096, 12288, 119", "65536, 65536, 27"})
  void connectionsLeaveRoomForWhatTheirQueuePairsPin(
      int pageBytes, long queuePairBytes, int connections) throws IOException {
    PinBudget budget = Budgets.ofMemlock(8 * MIB, pageBytes);
    ConnectionMemory memory =
        new ConnectionMemory(
            fabric.open(InetAddress.getLoopbackAddress(), 0),
            budget,
            budget.accepted,
            4 << 10,
            12 << 10);

    assertThatThrownBy(
            () -> {
              while (true) {
                memory.take().giveBackFirst();
              }
            })
        .hasMessageContaining("memlock");

    assertThat(budget.accepted.connections()).isEqualTo(connections);
    assertThat(fabric.host.pinnedBytes.get() + connections * queuePairBytes)
        .isLessThan(8 * MIB / 4);
  }

  @Test
  void lentBuffersOutliveThePoolAndAnUnusedSurplusGoesBack() throws IOException {
    RegionPool pool = poolOnNewRail(Budgets.ofMaxPinned(Long.MAX_VALUE));
    List<Region> lent = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      lent.add(pool.borrow());
      assertThat(pool.tryLend()).isTrue();
    }
    Region last = lent.remove(0);
    lent.forEach(pool::giveBackLent);

    pool.trim();
    assertThat(fabric.host.pinnedBytes).hasValueGreaterThan(100 * MIB);
    pool.trim();
    assertThat(fabric.host.pinnedBytes)
        .as("a chunk to work with, and one for the last reader")
        .hasValue(2 * 2L * MIB);
    pool.close();
    assertThat(fabric.host.pinnedBytes).hasValue(0);
    pool.giveBackLent(last);
    assertThat(fabric.host.pinnedBytes).hasValue(0);
  }

  @Test
  void aKernelThatRefusesMappingsIsLeftAloneForAWhileAndFilesAreStaged(@TempDir Path folder)
      throws IOException {
    PinBudget budget = Budgets.ofMaxPinned(Long.MAX_VALUE);
    try (PortSendMemory memory =
            new PortSendMemory(fabric.open(InetAddress.getLoopbackAddress(), 0), budget, 1, 4096);
        FileChannel file = FileChannel.open(Files.write(folder.resolve("data"), new byte[MIB]))) {
      assertThat(memory.maps(MIB)).isTrue();

      assertThat(memory.map(file, 0, MIB)).isNull();

      assertThat(memory.maps(MIB)).isFalse();
      assertThat(memory.take(MIB)).hasSize(1).allSatisfy(SendBuffer::release);
      memory.trim();
      assertThat(memory.maps(MIB)).isTrue();
    }
    assertThat(fabric.host.pinnedBytes).hasValue(0);
  }

  @Test
  void aSentBufferIsReleasedWhileAnotherThreadRegisters() throws IOException {
    PinBudget budget = Budgets.ofMaxPinned(Long.MAX_VALUE);
    try (PortSendMemory memory =
        new PortSendMemory(fabric.open(InetAddress.getLoopbackAddress(), 0), budget, 1, 0)) {
      SendBuffer sent = memory.take(2 * MIB).get(0);
      fabric.beforeRegistering =
          () -> CompletableFuture.runAsync(sent::release).orTimeout(30, TimeUnit.SECONDS).join();

      assertThat(memory.take(MIB)).hasSize(1).allSatisfy(SendBuffer::release);
    }
    assertThat(fabric.host.pinnedBytes).hasValue(0);
  }

  private RegionPool poolOnNewRail(PinBudget budget) {
    budget.addRails(1);
    return new RegionPool(
        fabric.open(InetAddress.getLoopbackAddress(), 0),
        budget,
        PinBudget.Use.SERVING,
        budget.bufferBytes);
  }

  private static List<Region> borrowAll(RegionPool pool) {
    List<Region> regions = new ArrayList<>();
    for (Region region = pool.tryBorrow(0); region != null; region = pool.tryBorrow(0)) {
      regions.add(region);
    }
    return regions;
  }
}
