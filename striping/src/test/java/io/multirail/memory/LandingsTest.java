package io.multirail.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.wire.BatchLayout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LandingsTest {
  private static final int MIB = 1 << 20;

  private final Random random = new Random(1);
  private final PagePool pool = new PagePool(128 * MIB, 0);
  @TempDir Path folder;
  private final Landings landings =
      new Landings(pool, () -> Files.createTempFile(folder, "", ""), Runnable::run);

  @ParameterizedTest
  @ValueSource(
      ints = {9_000, 32_769, 65_537, 71_680, 131_073, 143_360, 262_145, 331_000, 1_048_577})
  void batchesOfAnySizeTakeLittleMoreThanTheirBytesAndIdleMemoryGoesBack(int bytes)
      throws IOException {
    List<BlockData> held = new ArrayList<>();
    while ((long) held.size() * bytes < 48 * MIB) {
      held.add(land(new byte[bytes], false));
    }
    assertThat(Math.max(pool.directBytes(), pool.reservedBytes())).isBetween(48L * MIB, 60L * MIB);

    held.forEach(BlockData::close);
    pool.trim();
    pool.trim();
    assertThat(pool.directBytes()).isZero();
    assertThat(pool.reservedBytes()).isZero();
  }

  @Test
  void batchesFreedInAnyOrderLeaveNoGapsUnusedAndKeepTheirBytes() throws IOException {
    byte[] noise = new byte[MIB];
    random.nextBytes(noise);
    List<BlockData> held = new ArrayList<>();
    long heldBytes = 0;
    for (int i = 0; i < 5_000; i++) {
      int bytes = 1 + random.nextInt(i % 2_000 < 1_000 ? 100_000 : 400_000);
      held.add(land(Arrays.copyOfRange(noise, bytes, 2 * bytes), false));
      for (heldBytes += bytes; heldBytes > 24 * MIB; ) {
        try (BlockData freed = held.remove(random.nextInt(held.size()))) {
          int length = (int) freed.length();
          byte[] read = freed.openStream().readNBytes(length);
          assertThat(Arrays.equals(read, 0, length, noise, length, 2 * length)).isTrue();
          heldBytes -= length;
        }
      }
    }
    assertThat(pool.directBytes()).isLessThanOrEqualTo(30L * MIB);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReadFillsItsRequest(boolean toDisk) throws IOException {
    byte[] bytes = new byte[MIB + 7];
    random.nextBytes(bytes);
    try (BlockData block = land(bytes, toDisk);
        InputStream in = block.openStream()) {
      byte[] read = new byte[bytes.length + 10];
      assertThat(in.read(read, 0, 5)).isEqualTo(5);
      assertThat(in.read(read, 5, 600_000)).isEqualTo(600_000);
      assertThat(in.read(read, 600_005, read.length - 600_005)).isEqualTo(bytes.length - 600_005);
      assertThat(in.read(read, 0, 1)).isEqualTo(-1);
      assertThat(Arrays.equals(read, 0, bytes.length, bytes, 0, bytes.length)).isTrue();
    }
  }

  @Test
  void aStreamOverMemoryThatHasGoneBackFails() throws IOException {
    BlockData block = land(new byte[MIB], false);
    InputStream in = block.openStream();
    assertThat(in.read()).isZero();
    block.close();
    pool.trim();
    pool.trim();

    assertThatIOException().isThrownBy(in::read).withMessageContaining("freed");
  }

  @Test
  void beyondItsDirectMemoryAPoolUsesItsHeapAndOnlyThenSpills() throws IOException {
    PagePool tiered = new PagePool(2 * MIB, 3 * MIB);
    Landings places = new Landings(tiered, () -> folder.resolve("spill"), Runnable::run);
    for (int i = 0; i < 5; i++) {
      places
          .create(new BatchLayout(MIB), Destination.PAGES)
          .writerAt(0)
          .write(ByteBuffer.allocate(MIB));
    }
    assertThat(tiered.directBytes()).isEqualTo(2 * MIB);
    assertThat(places.spilledBytes()).isZero();

    places.create(new BatchLayout(MIB), Destination.PAGES);
    assertThat(places.spilledBytes()).isEqualTo(MIB);
  }

  private BlockData land(byte[] bytes, boolean toDisk) throws IOException {
    Landing landing =
        landings.create(
            new BatchLayout(bytes.length), toDisk ? Destination.DISK : Destination.PAGES);
    try (Landing.Writer writer = landing.writerAt(0)) {
      writer.write(ByteBuffer.wrap(bytes));
    }
    return new LandedBlock(landing, 0, bytes.length);
  }
}
