package io.multirail.spark.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.junit.jupiter.api.Test;

final class RowDecoderTest {
  private int closes;

  @Test
  void anyRowsComeBackAndTheLastClosesTheStream() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      List<byte[]> rows = new ArrayList<>();
      ByteBuffer block = ByteBuffer.allocate(1 << 20);
      for (int left = random.nextInt(30); left > 0; left--) {
        byte[] row = new byte[8 * random.nextInt(1 << random.nextInt(13))];
        random.nextBytes(row);
        rows.add(row);
        block.putInt(row.length).put(row);
      }
      RowDecoder decoder = decoderOf(block.array(), block.position());

      for (byte[] row : rows) {
        assertThat(decoder.hasNext()).isTrue();
        assertThat(((UnsafeRow) decoder.next()._2()).getBytes()).as("seed %d", seed).isEqualTo(row);
      }
      assertThat(decoder.hasNext()).isFalse();
      assertThat(closes).isEqualTo(seed + 1);
    }
  }

  @Test
  void aBlockThatIsCutShortIsNeverTakenForAWholeOne() {
    byte[] block = ByteBuffer.allocate(24).putInt(8).putLong(1).putInt(8).putLong(2).array();

    IntStream.range(1, block.length)
        .filter(length -> length != 12)
        .forEach(
            length ->
                assertThatThrownBy(() -> decoderOf(block, length).forEachRemaining(row -> {}))
                    .isInstanceOf(UncheckedIOException.class));
  }

  private RowDecoder decoderOf(byte[] block, int length) {
    return new RowDecoder(
        new ByteArrayInputStream(block, 0, length) {
          @Override
          public void close() {
            closes++;
          }
        },
        0);
  }
}
