package io.multirail.tcp;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.Engines.statusOf;
import static io.multirail.contract.TestBlocks.inMemory;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import io.multirail.status.RailSnapshot;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Right bytes or none. */
class IntegrityTest extends LoopbackBed {
  @Test
  void blocksAroundThe32BitLimitsArriveOnASmallHeap() throws IOException {
    Engine fetcher = engines.start(engine(Map.of("fallback", "false")));
    Advertisement server = engines.start(engine(Map.of()).source(blocks)).advertisement();

    for (long length : new long[] {0, 1, (1L << 31) - 1, (1L << 31) + 1, (1L << 32) + 1}) {
      List<String> ids = List.of(inMemory(0, length));
      fetch(fetcher, server, ids).expectAll(ids);
    }

    assertThat(fetcher.status().rails).allMatch(rail -> rail.fetchedBytes > 1L << 30);
  }

  @Test
  void aBlockFarIntoItsFileArrives() throws IOException {
    String id = inMemory(0, 200_000);
    long offset = (1L << 32) + 5;
    Path sparse = folder.resolve("sparse");
    try (FileChannel file = FileChannel.open(sparse, CREATE, WRITE)) {
      for (long at = 0; at < 200_000; ) {
        at += file.write(TestBlocks.contentOf(id).view(at, (int) (200_000 - at)), offset + at);
      }
    }
    Engine server =
        engines.start(engine(Map.of()).source((app, any) -> Block.ofFile(sparse, offset, 200_000)));

    fetch(engines.start(engine(Map.of())), server.advertisement(), List.of(id))
        .expectAll(List.of(id));
  }

  @Test
  void aFlippedByteIsFetchedAgainAndItsRailNamed() throws Exception {
    // So long that the rail is not readmitted before it is looked at.
    Map<String, String> settings =
        Map.of("checksum", "true", "scheduler", "weighted", "stallTimeout", "60s");
    Engine fetcher = engines.start(engine(settings));
    Advertisement server =
        relay.before(
            engines.start(engine(Map.of()).source(blocks)).advertisement(), RAILS.get(1)::equals);
    List<String> ids = List.of(blocks.inFile(folder, 0, 8 * MIB));
    fetcher.probe(server).get();
    relay.flipByteFromServerAfter(MIB);

    fetch(fetcher, server, ids).expectAll(ids);

    RailSnapshot guilty = statusOf(fetcher, RAILS.get(1));
    assertThat(guilty.state).isEqualTo(RailState.FAILED);
    assertThat(guilty.reason).asString().contains("checksum");
    assertThat(statusOf(fetcher, RAILS.get(0)).failovers).isZero();
  }

  @Test
  void aFileReplacedBetweenTwoSlicesFailsTheFetch() throws IOException {
    String id = blocks.inFile(folder, 0, 8 * MIB);
    Path file = folder.resolve(id);
    Path twin = Files.write(folder.resolve("twin"), new byte[(int) Files.size(file)]);
    Files.setLastModifiedTime(twin, Files.getLastModifiedTime(file));
    String trigger = inMemory(1, 1);
    // The first block's slice replaces the file, after the open and before most of its slices.
    BlockSource replacing =
        (app, wanted) ->
            wanted.equals(id)
                ? blocks.find(app, id)
                : Block.of(
                    1,
                    (offset, max) -> {
                      if (Files.exists(twin)) {
                        Files.move(twin, file, ATOMIC_MOVE);
                      }
                      return TestBlocks.contentOf(trigger).view(offset, max);
                    });
    Engine fetcher = engines.start(engine(Map.of()));
    Engine server = engines.start(engine(Map.of()).source(replacing));
    List<String> ids = List.of(trigger, id);

    FetchException failure = fetch(fetcher, server.advertisement(), ids).take(ids).get(id);

    assertThat(failure).hasMessageContaining("replaced");
    assertThat(failure.reason.code).isEqualTo(Code.BLOCK_UNAVAILABLE);
    assertThat(fetcher.status().rails).allMatch(rail -> rail.failovers == 0);
  }

  @Test
  void aSpillFileThatCannotBeWrittenFailsTheFetchAndBlamesNoRail() throws IOException {
    Engine fetcher =
        engines.start(engine(Map.of()).spillFiles(() -> folder.resolve("missing/spill")));
    Results results = new Results();
    String id = inMemory(0, MIB);

    fetcher
        .newSession()
        .fetch(
            engines.start(engine(Map.of()).source(blocks)).advertisement(),
            List.of(id),
            Destination.DISK,
            results);

    assertThat(results.expectFailure(id).reason.code).isEqualTo(Code.LOCAL_FAULT);
    assertThat(fetcher.status().rails).allMatch(rail -> rail.failovers == 0);
  }

  @Test
  void idleConnectionsThatWereResetAreDialledAgain() throws IOException {
    Engine fetcher = engines.start(engine(Map.of()));
    Advertisement server =
        relay.before(engines.start(engine(Map.of()).source(blocks)).advertisement(), rail -> true);
    List<String> ids = List.of(inMemory(0, MIB));

    for (int round = 0; round < 5; round++) {
      fetch(fetcher, server, ids).expectAll(ids);
      fetcher.probe(server).join(); // Or a connection still being made would escape the reset.
      relay.resetConnections();
      await().until(() -> fetcher.status().usage.get(Usage.Of.OUTGOING_CONNECTIONS) == 0);
    }

    fetch(fetcher, server, ids).expectAll(ids);
    assertThat(fetcher.status().rails).allMatch(rail -> rail.failovers == 0);
  }
}
