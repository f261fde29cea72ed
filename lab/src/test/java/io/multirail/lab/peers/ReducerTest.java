package io.multirail.lab.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ReducerTest {
  private static final int PEERS = 120;

  private final Layout layout = new Layout(PEERS, 64);
  private final FakeClient client = new FakeClient();
  private final Reducer reducer = new Reducer(client, layout, 0);

  @Test
  void aTaskAsksEveryPeerOnceWithinSparksLimit() throws Exception {
    assertThat(reducer.runTask(PEERS, () -> true)).isEqualTo(PEERS * layout.batchBytes());

    assertThat(client.asked).hasSize(PEERS).doesNotHaveDuplicates();
    assertThat(client.asked).isNotEqualTo(client.asked.stream().sorted().toList());
    assertThat(client.mostHeld).isEqualTo(Reducer.MAX_BYTES_IN_FLIGHT);
    assertThat(client.held).isZero();
  }

  @Test
  void theNextTaskReadsOtherBlocks() throws Exception {
    reducer.runTask(2, () -> true);
    reducer.runTask(2, () -> true);

    assertThat(client.blockIds).hasSize(4 * layout.mapsPerPeer);
  }

  @Test
  void aTaskOutOfTimeReadsWhatItAskedFor() throws Exception {
    assertThat(reducer.runTask(PEERS, () -> client.asked.size() < 3))
        .isEqualTo(3 * layout.batchBytes());
  }

  @Test
  void damagedBlocksFailTheTask() {
    assertFails(bytes -> Arrays.copyOf(bytes, bytes.length - 1), "too short");
    assertFails(bytes -> Arrays.copyOf(bytes, bytes.length + 1), "too long");
    assertFails(bytes -> new byte[bytes.length], "wrong bytes");
  }

  private void assertFails(UnaryOperator<byte[]> damage, String message) {
    client.damage = damage;
    assertThatThrownBy(() -> reducer.runTask(1, () -> true))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(message);
  }

  private final class FakeClient implements BlockClient {
    final List<Integer> asked = new ArrayList<>();
    final Set<String> blockIds = new HashSet<>();
    UnaryOperator<byte[]> damage = UnaryOperator.identity();
    long held;
    long mostHeld;

    @Override
    public Session newSession(Consumer<Arrival> inbox) {
      return (peer, ids) -> {
        asked.add(peer);
        for (String id : ids) {
          blockIds.add(id);
          held += layout.blockBytes;
          mostHeld = Math.max(mostHeld, held);
          inbox.accept(new Arrival(id, () -> open(id), () -> held -= layout.blockBytes));
        }
      };
    }

    @Override
    public void close() {}

    private ByteArrayInputStream open(String id) {
      byte[] block = new byte[layout.blockBytes];
      int partition = Integer.parseInt(id.substring(id.lastIndexOf('_') + 1));
      new Stamps(block.length).mark(ByteBuffer.wrap(block), Layout.mapOf(id), partition);
      return new ByteArrayInputStream(damage.apply(block));
    }
  }
}
