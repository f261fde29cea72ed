package io.multirail.tcp;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.TestBlocks.inMemory;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.SpillFiles;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.rail.RailState;
import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A slow disk, at either end, is never taken for a slow rail. */
class SlowDiskTest extends LoopbackBed {
  private static final Map<String, String> NO_FALLBACK = Map.of("fallback", "false");

  @ParameterizedTest
  @ValueSource(ints = {200, 700})
  void aFileThatIsSlowToOpenIsOpenedAndReadOnce(int millis) throws IOException {
    AtomicInteger opens = new AtomicInteger();
    Block.FileOpener slow =
        file -> {
          opens.incrementAndGet();
          stall(millis);
          return FileChannel.open(file);
        };
    List<String> ids = List.of(blocks.inFile(folder, 0, 16 * MIB));
    Engine server =
        engines.start(
            engine(Map.of())
                .source(
                    (app, id) ->
                        Block.ofFile(
                            folder.resolve(id), TestBlocks.FILE_PREFIX_BYTES, 16 * MIB, slow)));
    Engine fetcher = engines.start(engine(NO_FALLBACK));

    fetch(fetcher, server.advertisement(), ids).expectAll(ids);

    assertThat(opens).hasValue(1);
    assertThat(servedBytes(server)).isEqualTo(16 * MIB);
    assertNoPathFailed(fetcher);
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 700})
  void aDiskThatIsSlowToReadShrinksNoSliceAndIsAskedNothingTwice(int millis) throws IOException {
    ByteBuffer zeros = ByteBuffer.allocate(2 * MIB);
    AtomicInteger delayMillis = new AtomicInteger();
    Queue<Integer> slices = new ConcurrentLinkedQueue<>();
    Block.Content disk =
        (offset, max) -> {
          slices.add(max);
          stall(delayMillis.get());
          return zeros.slice(0, max);
        };
    Engine server = engines.start(engine(Map.of()).source((app, id) -> Block.of(16 * MIB, disk)));
    Engine fetcher = engines.start(engine(NO_FALLBACK));
    for (int i = 0; i < 10; i++) {
      fetchAndDrop(fetcher, server);
    }
    long servedBefore = servedBytes(server);
    slices.clear();
    delayMillis.set(millis);

    for (int i = 0; i < 3; i++) {
      fetchAndDrop(fetcher, server);
    }

    assertThat(slices).as("slices of 512 KiB or more, on average").hasSizeLessThanOrEqualTo(3 * 32);
    assertThat(servedBytes(server) - servedBefore).isEqualTo(3 * 16 * MIB);
    assertNoPathFailed(fetcher);
  }

  @Test
  void aSlowDiskSeesTheReadsOfABatchTogether() throws IOException {
    AtomicInteger reading = new AtomicInteger();
    AtomicInteger mostAtOnce = new AtomicInteger();
    BlockSource slow =
        (app, id) ->
            Block.of(
                100,
                (offset, max) -> {
                  mostAtOnce.accumulateAndGet(reading.incrementAndGet(), Math::max);
                  stall(50);
                  reading.decrementAndGet();
                  return TestBlocks.contentOf(id).view(offset, max);
                });
    List<String> ids = IntStream.range(0, 40).mapToObj(i -> inMemory(i, 100)).toList();
    Engine server = engines.start(engine(Map.of()).source(slow));

    fetch(engines.start(engine(NO_FALLBACK)), server.advertisement(), ids).expectAll(ids);

    assertThat(mostAtOnce).hasValueGreaterThanOrEqualTo(4);
  }

  @Test
  void aStalledSpillDiskHoldsUpNeitherServingNorOtherFetches() throws Exception {
    Semaphore diskWorks = new Semaphore(0);
    Set<String> spillingThreads = ConcurrentHashMap.newKeySet();
    SpillFiles stalling =
        () -> {
          spillingThreads.add(Thread.currentThread().getName());
          diskWorks.acquireUninterruptibly();
          return Files.createTempFile(folder, "batch", ".spill");
        };
    Engine x = engines.start(engine(NO_FALLBACK).source(blocks).spillFiles(stalling));
    Engine y = engines.start(engine(NO_FALLBACK).source(blocks));
    List<String> spilled = List.of(inMemory(0, 100 * MIB));
    List<String> ids = List.of(inMemory(1, 4 * MIB));
    Results spilling = new Results();
    try {
      x.newSession().fetch(y.advertisement(), spilled, Destination.DISK, spilling);
      await().until(() -> servedBytes(y) >= 16 * MIB);

      await()
          .during(Duration.ofSeconds(3))
          .until(
              () -> {
                fetch(y, x.advertisement(), ids).expectAll(ids);
                return spilling.pending() == 0;
              });

      assertThat(servedBytes(y)).as("what waits for the disk").isLessThanOrEqualTo(18 * MIB);
      fetch(x, y.advertisement(), ids).expectAll(ids);
    } finally {
      diskWorks.release();
    }
    spilling.expectAll(spilled);
    assertThat(spillingThreads).allMatch(name -> name.startsWith("multirail-spill"));
    assertNoPathFailed(x);
    assertNoPathFailed(y);
  }

  private static void fetchAndDrop(Engine fetcher, Engine server) {
    CompletableFuture<BlockData> block = new CompletableFuture<>();
    FetchListener listener =
        new FetchListener() {
          @Override
          public void onBlock(String blockId, BlockData data) {
            block.complete(data);
          }

          @Override
          public void onFailure(List<String> blockIds, FetchException cause) {
            block.completeExceptionally(cause);
          }
        };
    fetcher.newSession().fetch(server.advertisement(), List.of("zeros"), listener);
    block.join().close();
  }

  private static long servedBytes(Engine server) {
    return server.status().rails.stream().mapToLong(each -> each.servedBytes).sum();
  }

  private static void assertNoPathFailed(Engine engine) {
    assertThat(engine.status().rails)
        .allMatch(rail -> rail.failovers == 0 && rail.state == RailState.USED);
  }

  /** Stands for the disk. */
  private static void stall(int millis) {
    CompletableFuture.runAsync(
            () -> {},
            CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, Runnable::run))
        .join();
  }
}
