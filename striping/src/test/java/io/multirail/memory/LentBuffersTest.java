package io.multirail.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.Destination;
import io.multirail.transport.Loan;
import io.multirail.wire.BatchLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Landings that keep a transport's buffers. */
class LentBuffersTest {
  private static final int BUFFER_BYTES = 64 << 10;

  private int holds;

  @Test
  void everyMixOfKeptCopiedAndRepeatedSlicesReadsBackRightAndLetsGo() throws IOException {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      byte[] content = new byte[1 + random.nextInt(1_500_000)];
      random.nextBytes(content);
      PagePool pages = new PagePool((1 + random.nextInt(8)) << 20, 8 << 20);
      Landing landing = landingOf(pages, content.length);
      List<int[]> slices = new ArrayList<>();
      for (int at = 0; at < content.length; at = slices.get(slices.size() - 1)[1]) {
        slices.add(new int[] {at, Math.min(content.length, at + 1 + random.nextInt(400_000))});
      }
      Collections.shuffle(slices, random);

      for (int[] slice : slices) {
        if (random.nextBoolean()) {
          // A first reply brings wrong bytes, and is cut short.
          write(
              landing,
              new byte[content.length],
              slice[0],
              random.nextInt(slice[0], slice[1]),
              random);
        }
        write(landing, content, slice[0], slice[1], random);
      }

      byte[] read = landing.openStream(0, content.length).readAllBytes();
      assertThat(Arrays.mismatch(read, content)).as("seed %d", seed).isEqualTo(-1);
      landing.free(0, content.length);
      assertThat(holds).isZero();
      assertThat(pages.reservedBytes()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({"8388608, 0", "524288, 524288", "0, 1048576"})
  void keptBuffersCountAgainstTheDirectMemory(long directBytes, long copiedBytes)
      throws IOException {
    PagePool pages = new PagePool(directBytes, 8 << 20);
    Landing.Writer writer = landingOf(pages, 1 << 20).writerAt(0);

    for (int i = 0; i < 16; i++) {
      writer.adopt(ByteBuffer.allocate(BUFFER_BYTES), new CountedLoan(true));
    }

    assertThat(pages.copiedBytes()).isEqualTo(copiedBytes);
    assertThat(pages.directBytes()).isZero();
  }

  private static Landing landingOf(PagePool pages, int bytes) {
    return new Landings(pages, () -> Path.of("unused"), Runnable::run)
        .create(new BatchLayout(new long[] {bytes}), Destination.PAGES);
  }

  private void write(Landing landing, byte[] content, int start, int end, Random random)
      throws IOException {
    Landing.Writer writer = landing.writerAt(start);
    for (int at = start; at < end; ) {
      int count = Math.min(end - at, 1 + random.nextInt(BUFFER_BYTES));
      ByteBuffer zone = random.nextInt(4) == 0 ? writer.zone() : null;
      if (zone != null) {
        count = Math.min(count, zone.remaining());
        zone.put(content, at, count);
        writer.advance(count);
      } else {
        writer.adopt(ByteBuffer.wrap(content, at, count), new CountedLoan(random.nextInt(4) > 0));
      }
      at += count;
    }
  }

  private final class CountedLoan implements Loan {
    private final boolean spared;

    CountedLoan(boolean spared) {
      this.spared = spared;
    }

    @Override
    public int capacity() {
      return BUFFER_BYTES;
    }

    @Override
    public boolean keep() {
      holds += spared ? 1 : 0;
      return spared;
    }

    @Override
    public void letGo() {
      holds--;
    }
  }
}
