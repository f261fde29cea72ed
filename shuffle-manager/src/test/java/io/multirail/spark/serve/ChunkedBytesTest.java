package io.multirail.spark.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class ChunkedBytesTest {
  @Test
  void everyViewShowsTheBytesAtItsOffset() {
    Random random = new Random(1);
    byte[] all = new byte[500];
    random.nextBytes(all);
    List<ByteBuffer> parts = new ArrayList<>();
    for (int from = 0, size; from < all.length; from += size) {
      size = Math.min(all.length - from, random.nextInt(8));
      parts.add(ByteBuffer.wrap(all, from, size));
    }
    ChunkedBytes chunks = new ChunkedBytes(parts.toArray(new ByteBuffer[0]));

    assertThat(chunks.length()).isEqualTo(all.length);
    for (int offset = 0; offset < all.length; offset++) {
      int most = 1 + random.nextInt(10);
      ByteBuffer view = chunks.view(offset, most);
      assertThat(view.remaining()).isBetween(1, most);
      assertThat(view).isEqualTo(ByteBuffer.wrap(all, offset, view.remaining()));
    }
  }
}
