package io.multirail.spark.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.multirail.serve.BlockSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.storage.BlockId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ShuffleBlocksTest {
  private final List<BlockId> opened = new ArrayList<>();
  private int releases;
  private final ShuffleBlocks shuffle =
      new ShuffleBlocks(
          new IndexPages(1 << 20),
          file -> Path.of("no-such-folder", file),
          id -> {
            opened.add(id);
            return new NioManagedBuffer(ByteBuffer.allocate(7)) {
              @Override
              public ManagedBuffer release() {
                releases++;
                return this;
              }
            };
          });
  private final BlockSource blocks =
      ServedBlocks.ofApplication("app", (app, id) -> shuffle.find(id));

  @ParameterizedTest
  @ValueSource(strings = {"shuffle_0_0_0", "shuffle_1_9223372036854775807_3", "shuffle_1_2_3_4"})
  void readsIdsAsSparkDoes(String id) throws IOException {
    assertThat(blocks.find("app", id).length()).isEqualTo(7);
    assertThat(opened).containsExactly(BlockId.apply(id));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "rdd_1_2",
        "broadcast_0",
        "shuffleChunk_1_2_3_4",
        "shuffle_",
        "shuffle_1_2",
        "shuffle_1_2_3_",
        "shuffle_1__3",
        "shuffle_1_2_0.data",
        "shuffle_1_2_0.index",
        "shuffle_1_2_-1",
        "shuffle_1_2_4294967296",
        "shuffle_1_2_4_4",
        "shuffle_1_2_4_3",
        "shuffle_1_2_3_4_5",
        "shuffle_../../x_2_3"
      })
  void refusesAllElse(String id) {
    assertThatIOException()
        .isThrownBy(() -> blocks.find("app", id))
        .withMessageContaining("not a shuffle block");
    assertThat(opened).isEmpty();
  }

  @Test
  void releasesABufferThatIsNoFile() throws IOException {
    blocks.find("app", "shuffle_0_0_0");
    assertThat(releases).isOne();
  }

  @Test
  void refusesOtherApplications() {
    assertThatIOException().isThrownBy(() -> blocks.find("other", "shuffle_0_0_0"));
    assertThat(opened).isEmpty();
  }
}
