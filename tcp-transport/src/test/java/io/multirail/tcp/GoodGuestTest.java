package io.multirail.tcp;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.TestBlocks.inMemory;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.contract.Results;
import io.multirail.engine.Engine;
import io.multirail.serve.BlockSource;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How the engine treats the program that it runs in: its memory, and its faults. */
class GoodGuestTest extends LoopbackBed {
  @Test
  void smallBatchesTakeLittleMoreThanTheirBytesAndTheMemoryGoesBack() throws IOException {
    Engine fetcher = engines.start(engine(Map.of("fallback", "false")));
    Advertisement server = engines.start(engine(Map.of()).source(blocks)).advertisement();
    List<String> ids = IntStream.range(0, 350).mapToObj(i -> inMemory(i, 70 << 10)).toList();
    long heldBytes = 350 * (70 << 10);
    Results results = new Results();
    FetchSession task = fetcher.newSession();
    ids.forEach(id -> task.fetch(server, List.of(id), results));
    await().until(() -> results.pending() == ids.size());
    long directWhileHeld = directBytes();

    assertThat(usage(fetcher, Usage.Of.SPILLED_BYTES)).isZero();
    assertThat(usage(fetcher, Usage.Of.ALLOCATED_BYTES)).isBetween(heldBytes, heldBytes * 5 / 4);
    results.expectAll(ids);
    await().until(() -> usage(fetcher, Usage.Of.ALLOCATED_BYTES) == 0);
    await().until(() -> directBytes() <= directWhileHeld - heldBytes);
  }

  @Test
  void withoutDirectMemoryBlocksStayOnTheHeap() throws IOException {
    Engine fetcher = engines.start(engine(Map.of("fallback", "false")).directMemory(0));
    Engine server = engines.start(engine(Map.of()).directMemory(0).source(blocks));
    List<String> ids = List.of(blocks.inFile(folder, 0, 8 * MIB), blocks.inFile(folder, 1, 900));

    fetch(fetcher, server.advertisement(), ids).expectAll(ids);

    assertThat(usage(fetcher, Usage.Of.ALLOCATED_BYTES)).isZero();
    assertThat(usage(server, Usage.Of.ALLOCATED_BYTES)).isZero();
    assertThat(usage(fetcher, Usage.Of.SPILLED_BYTES)).isZero();
  }

  @Test
  void aListenerThatThrowsAnErrorCostsNoOtherBlockAndStopsNoDeadline() throws IOException {
    Engine fetcher =
        engines.start(engine(Map.of("fallback", "false")).peerTimeout(Duration.ofSeconds(3)));
    Advertisement server =
        relay.before(engines.start(engine(Map.of()).source(blocks)).advertisement(), rail -> true);
    List<String> ids = IntStream.range(0, 20).mapToObj(i -> inMemory(i, 100)).toList();
    Results heard = new Results();
    FetchListener throwing =
        new FetchListener() {
          @Override
          public void onBlock(String blockId, BlockData data) {
            heard.onBlock(blockId, data);
            throw new AssertionError("on a transport thread");
          }

          @Override
          public void onFailure(List<String> blockIds, FetchException cause) {
            heard.onFailure(blockIds, cause);
            throw new AssertionError("on the watchdog's thread");
          }
        };
    fetcher.newSession().fetch(server, ids, throwing);
    heard.expectAll(ids);
    assertThat(fetcher.status().rails).allMatch(rail -> rail.failovers == 0);

    relay.setCut(true);
    for (int round = 0; round < 2; round++) {
      fetcher.newSession().fetch(server, ids, throwing);
      Results other = fetch(fetcher, server, ids);
      assertThat(heard.take(ids)).hasSameSizeAs(ids);
      assertThat(other.take(ids)).hasSameSizeAs(ids);
    }
  }

  @Test
  void aSourceThatThrowsAnErrorFailsThatFetchAlone() throws IOException {
    BlockSource source =
        (app, id) -> {
          if (id.equals("bad")) {
            throw new NoClassDefFoundError("of the source");
          }
          return blocks.find(app, id);
        };
    Engine fetcher = engines.start(engine(Map.of()));
    Advertisement server = engines.start(engine(Map.of()).source(source)).advertisement();
    List<String> ids = List.of(inMemory(0, MIB));

    assertThat(fetch(fetcher, server, List.of("bad")).expectFailure("bad"))
        .hasMessageContaining("of the source");
    fetch(fetcher, server, ids).expectAll(ids);
    assertThat(fetcher.status().rails).allMatch(rail -> rail.failovers == 0);
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}
