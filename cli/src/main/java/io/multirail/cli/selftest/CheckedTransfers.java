package io.multirail.cli.selftest;

import static java.util.stream.Collectors.toList;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.cli.host.TestData;
import io.multirail.cli.peers.ChosenPaths;
import io.multirail.config.Keys;
import io.multirail.engine.Engine;
import io.multirail.status.RailSnapshot;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The transfers of {@code selftest} over one path. Every byte that arrives is compared. */
final class CheckedTransfers {
  /** Around these the code, the protocol or a card changes its way. */
  private static final List<Integer> EDGES =
      List.of(
          1, 48, 1024, 2032, 4096, 12_192, 32 << 10, 65_520, 64 << 10, 256 << 10, 1 << 20, 2 << 20);

  private static final int LARGE_BYTES = (9 << 20) + 7;
  private static final int MANY_LINKS = 16;
  private static final int SMALL_BLOCKS = 600;
  private static final Map<String, String> SMALL_POOLS =
      Map.of(Keys.RDMA_MAX_PINNED.name, "256k", Keys.MAX_MEMORY.name, "1m");

  private final ChosenPaths path;

  /** Each block starts somewhere else, so that one cannot pass for another. */
  private final Random offsets = new Random(1);

  CheckedTransfers(ChosenPaths path) {
    this.path = path;
  }

  /** Throws what went wrong, and in which part. */
  void run() throws IOException, InterruptedException {
    List<Integer> awkward = new ArrayList<>();
    EDGES.forEach(edge -> awkward.addAll(List.of(edge - 1, edge, edge + 1)));
    try (Engine engine = path.start()) {
      for (int size : awkward) {
        fetch(engine, "awkward sizes", List.of(size));
      }
      fetch(engine, "awkward sizes together", awkward);
      fetch(
          engine,
          "small blocks",
          IntStream.range(0, SMALL_BLOCKS).mapToObj(i -> i * 31).collect(toList()));
    }
    try (Engine engine =
        path.start(
            Map.of(), rail -> rail.at(rail.subnet).routed(rail.routed).links(MANY_LINKS).build())) {
      fetch(engine, "many connections", List.of(LARGE_BYTES, LARGE_BYTES));
      fetch(engine, "many connections", awkward);
    }
    try (Engine engine = path.start(SMALL_POOLS, UnaryOperator.identity())) {
      fetch(engine, "small pools", List.of(900_001));
      fetch(engine, "small pools", List.of(3_000_001));
    }
  }

  private void fetch(Engine engine, String part, List<Integer> sizes)
      throws IOException, InterruptedException {
    List<String> ids = new ArrayList<>();
    sizes.forEach(
        size -> ids.add(TestData.blockId(size, offsets.nextInt(TestData.MAX_BYTES - size))));
    BlockingQueue<Check> arrived = new LinkedBlockingQueue<>();
    try (FetchSession session = engine.newSession()) {
      session.fetch(
          path.peer,
          ids,
          new FetchListener() {
            @Override
            public void onBlock(String id, BlockData data) {
              arrived.add(() -> compare(id, data));
            }

            @Override
            public void onFailure(List<String> failed, FetchException cause) {
              arrived.add(
                  () -> {
                    throw cause;
                  });
            }
          });
      for (int i = 0; i < ids.size(); i++) {
        arrived.take().run();
      }
    } catch (IOException e) {
      throw new IOException(part + ": " + e.getMessage(), e);
    }
    for (RailSnapshot rail : engine.rails()) {
      if (rail.failovers > 0) {
        throw new IOException(
            part + ": the bytes were right, but the path failed on the way; -v shows why");
      }
    }
  }

  private static void compare(String id, BlockData data) throws IOException {
    try (data;
        InputStream in = data.openStream()) {
      OptionalLong wrong = TestData.firstWrongByte(id, in);
      if (wrong.isPresent()) {
        throw new IOException(
            "WRONG BYTES, from byte " + wrong.getAsLong() + " of a block of " + data.length());
      }
    }
  }

  /** Runs on the command's thread, so that a transport's never waits for a comparison. */
  @FunctionalInterface
  private interface Check {
    void run() throws IOException;
  }
}
