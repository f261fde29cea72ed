package io.multirail.contract;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.Engines.statusOf;
import static io.multirail.contract.TestBlocks.inMemory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.block.FetchSession;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.rail.RailState;
import io.multirail.security.Security;
import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What every transport must do under real engines. A subclass supplies the rails and a cable. */
@Timeout(300)
public abstract class TransportContract {
  private static final int MIB = 1 << 20;
  private static final Rail STANDBY = Engines.loopback(9, 1);

  @RegisterExtension protected final Engines engines = new Engines();
  protected final TestBlocks blocks = new TestBlocks();
  @TempDir protected Path folder;

  /** The fetcher's ends of the rails under test. */
  protected abstract List<Rail> fetcherRails();

  /** The server's ends, in the same order. */
  protected abstract List<Rail> serverRails();

  /** Makes the rails under test drop everything in silence, or work again. */
  protected abstract void setCut(boolean cut) throws Exception;

  /** How a fetcher reaches the server over cables that {@link #setCut} controls. */
  protected Advertisement overCables(Advertisement server) throws IOException {
    return server;
  }

  protected Map<String, String> fetcherSettings() {
    return Map.of();
  }

  protected Map<String, String> serverSettings() {
    return fetcherSettings();
  }

  protected Security security(String secret) {
    return Security.withSecret("app", secret.getBytes(UTF_8));
  }

  @Test
  public void blocksOfEverySizeArriveWhole() throws IOException {
    List<String> ids = new ArrayList<>();
    for (int length : new int[] {0, 1, 4095, 49_153, 65_536, 65_537, 262_144, 0, MIB + 1}) {
      ids.add(blocks.inFile(folder, ids.size(), length));
      ids.add(inMemory(ids.size(), length));
    }
    Engine fetcher = fetcher(Map.of());
    Advertisement server = server(Map.of(), blocks).advertisement();

    fetch(fetcher, server, ids).expectAll(ids);
    for (String alone : ids) {
      fetch(fetcher, server, List.of(alone)).expectAll(List.of(alone));
    }

    assertThat(fetchedBytes(fetcher)).isGreaterThanOrEqualTo(2 * totalOf(ids));
  }

  @Test
  public void aWarmUpTakesOnlyTcpAndLeavesNoTrace() throws Exception {
    Engine server = server(Map.of(), blocks);

    assertThat(server.warmUp())
        .isEqualTo(serverRails().stream().anyMatch(rail -> !rail.kind.isRdma()));

    await().until(() -> server.status().usage.get(Usage.Of.ACCEPTED_CONNECTIONS) == 0);
    assertThat(server.status().rails)
        .allMatch(rail -> rail.fetchedBytes + rail.servedBytes + rail.workingPaths == 0)
        .noneMatch(rail -> rail.inTrouble);
  }

  @Test
  public void oneLargeBlockCrossesEveryRail() throws Exception {
    List<String> ids = List.of(blocks.inFile(folder, 0, 12 * MIB));
    Engine fetcher = fetcher(Map.of("scheduler", "weighted"));
    Engine server = server(Map.of(), blocks);
    assertThat(fetcher.probe(server.advertisement()).get())
        .hasSameSizeAs(fetcherRails())
        .allMatch(path -> path.state == RailState.USED);

    fetch(fetcher, server.advertisement(), ids).expectAll(ids);

    assertThat(fetcher.status().rails).allMatch(rail -> rail.fetchedBytes > MIB);
    assertThat(server.status().rails).allMatch(rail -> rail.servedBytes > MIB);
    assertThat(fetchedBytes(fetcher)).isEqualTo(totalOf(ids));
  }

  @Test
  public void manySmallBlocksOfSeveralTasksArriveOnce() throws IOException {
    Engine fetcher = fetcher(Map.of("checksum", "true"));
    Advertisement server = server(Map.of(), blocks).advertisement();
    List<String> ids = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      ids.add(i % 10 == 0 ? blocks.inFile(folder, i, 7L * i) : inMemory(i, 7L * i));
    }

    List<Results> tasks = Stream.generate(() -> fetch(fetcher, server, ids)).limit(3).toList();

    tasks.forEach(task -> task.expectAll(ids));
    assertThat(fetchedBytes(fetcher)).isEqualTo(3 * totalOf(ids));
  }

  @Test
  public void overBudgetAndOnRequestBlocksLandInFiles() throws IOException {
    Engine fetcher = fetcher(Map.of("maxMemory", "2m", "checksum", "true"));
    Advertisement server = server(Map.of(), blocks).advertisement();
    List<String> large = List.of(inMemory(0, 0), blocks.inFile(folder, 1, 3 * MIB), inMemory(2, 9));
    List<String> small = List.of(inMemory(3, 100));

    fetch(fetcher, server, large).expectAll(large);
    Results toDisk = new Results();
    fetcher.newSession().fetch(server, small, Destination.DISK, toDisk);
    toDisk.expectAll(small);

    assertThat(fetcher.status().usage.get(Usage.Of.SPILLED_BYTES))
        .isEqualTo(totalOf(large) + totalOf(small));
    await().untilAsserted(() -> assertThat(folder).isDirectoryNotContaining("glob:**.spill"));
  }

  @Test
  public void theEndsAgreeOnTheSmallerSlice() throws IOException {
    List<String> ids = List.of(inMemory(0, MIB));
    for (List<String> sizes : List.of(List.of("8k", "1m"), List.of("1m", "8k"))) {
      Engine fetcher = fetcher(Map.of("sliceSize", sizes.get(0)));
      Engine server = server(Map.of("sliceSize", sizes.get(1)), blocks);

      fetch(fetcher, server.advertisement(), ids).expectAll(ids);

      fetcher.close();
      server.close();
    }
  }

  @Test
  public void aMissingBlockFailsAloneAndBlamesNoRail() throws IOException {
    Engine fetcher = fetcher(Map.of());
    List<String> ids = List.of(inMemory(0, 100_000), "missing", inMemory(2, 5));

    Map<String, FetchException> failures =
        fetch(fetcher, server(Map.of(), blocks).advertisement(), ids).take(ids);

    assertThat(failures).containsOnlyKeys("missing");
    assertThat(failures.get("missing").reason.code).isEqualTo(Code.BLOCK_UNAVAILABLE);
    assertThat(failures.get("missing")).hasMessageContaining("no such block");
    assertThat(fetcher.status().rails).allMatch(rail -> rail.failovers == 0);
  }

  @Test
  public void aWrongSecretGetsNoBytes() throws IOException {
    Engine server = server(Map.of(), blocks);
    Engine stranger =
        engines.start(builder(fetcherSettings(), Map.of(), "wrong").rails(fetcherRails()));
    String id = inMemory(0, 100);

    FetchException failure = fetch(stranger, server.advertisement(), List.of(id)).expectFailure(id);

    assertThat(failure.isPeerUnreached()).isTrue();
    assertThat(failure).hasMessageContaining("authentication failed");
    assertThat(server.status().rails).allMatch(rail -> rail.servedBytes == 0);
  }

  @Test
  public void anotherProcessAtTheAddressIsRejected() throws IOException {
    Advertisement real = server(Map.of(), blocks).advertisement();
    Map<Rail, Integer> ports =
        real.rails().stream()
            .collect(Collectors.toMap(Function.identity(), rail -> real.addressOf(rail).getPort()));
    Advertisement stale = new Advertisement(UUID.randomUUID(), "the old server", ports);
    String id = inMemory(0, 100);

    FetchException failure = fetch(fetcher(Map.of()), stale, List.of(id)).expectFailure(id);

    assertThat(failure).hasMessageContaining("another process answers");
  }

  @Test
  public void aStoppedServerFailsTheFetch() throws IOException {
    Engine fetcher = fetcher(Map.of());
    Engine server = server(Map.of(), blocks);
    List<String> ids = List.of(inMemory(0, 100));
    fetch(fetcher, server.advertisement(), ids).expectAll(ids);

    server.close();

    assertThat(
            fetch(fetcher, server.advertisement(), ids).expectFailure(ids.get(0)).isPeerUnreached())
        .isTrue();
  }

  @Test
  public void aCancelledTaskFreesAllAndLeavesThePathsUsable() throws IOException {
    Engine fetcher = fetcher(Map.of());
    Advertisement server = server(Map.of(), blocks).advertisement();
    List<String> ids = IntStream.range(0, 40).mapToObj(i -> inMemory(i, MIB)).toList();
    Results cancelled = new Results();
    try (FetchSession session = fetcher.newSession()) {
      session.fetch(server, ids, cancelled);
      await().until(() -> cancelled.pending() > 0);
    }

    fetch(fetcher, server, ids.subList(0, 2)).expectAll(ids.subList(0, 2));

    await()
        .until(
            () -> {
              cancelled.drain();
              return Engines.isAtRest(fetcher.status().usage);
            });
    assertThat(fetcher.status().rails).allMatch(rail -> rail.failovers == 0);
  }

  @Test
  public void aCutInMidBlockMovesToTheStandbyAndBack() throws Exception {
    // The second half waits on the server's "disk", so the cut is sure to fall inside the block.
    Semaphore cutDone = new Semaphore(0);
    BlockSource pausing =
        (app, id) ->
            Block.of(
                TestBlocks.lengthOf(id),
                (offset, max) -> {
                  if (offset >= 2 * MIB) {
                    cutDone.acquireUninterruptibly();
                    cutDone.release();
                  }
                  return TestBlocks.contentOf(id).view(offset, max);
                });
    Engine fetcher =
        engines.start(
            builder(fetcherSettings(), Map.of(), "secret").rails(withStandby(fetcherRails())));
    Engine server =
        engines.start(
            builder(serverSettings(), Map.of(), "secret")
                .rails(withStandby(serverRails()))
                .source(pausing));
    Advertisement cabled = overCables(server.advertisement());
    List<String> ids = List.of(inMemory(0, 4 * MIB));
    Results results = fetch(fetcher, cabled, ids);
    try {
      await().until(() -> fetchedBytes(fetcher) >= MIB / 2);
      assertThat(statusOf(fetcher, STANDBY).fetchedBytes).isZero();
      setCut(true);
      cutDone.release();

      results.expectAll(ids);

      assertThat(statusOf(fetcher, STANDBY).fetchedBytes).isGreaterThanOrEqualTo(MIB);
      assertThat(fetchedBytes(fetcher)).isEqualTo(totalOf(ids));
      assertThat(fetcher.status().rails).anyMatch(rail -> rail.state == RailState.FAILED);
    } finally {
      cutDone.release();
      setCut(false);
    }
    for (Rail rail : fetcherRails()) {
      long before = statusOf(fetcher, rail).fetchedBytes;
      List<String> more = List.of(inMemory(1, MIB));
      await()
          .until(
              () -> {
                fetch(fetcher, cabled, more).expectAll(more);
                return statusOf(fetcher, rail).fetchedBytes > before;
              });
    }
  }

  protected final Engine fetcher(Map<String, String> more) throws IOException {
    return engines.start(builder(fetcherSettings(), more, "secret").rails(fetcherRails()));
  }

  protected final Engine server(Map<String, String> more, BlockSource source) throws IOException {
    return engines.start(
        builder(serverSettings(), more, "secret").rails(serverRails()).source(source));
  }

  private EngineBuilder builder(Map<String, String> base, Map<String, String> more, String secret) {
    Map<String, String> all = new HashMap<>(base);
    all.put("fallback", "false");
    all.putAll(more);
    return Engine.builder(Settings.of(all), security(secret))
        .spillFiles(() -> Files.createTempFile(folder, "batch", ".spill"));
  }

  private static List<Rail> withStandby(List<Rail> rails) {
    return Stream.concat(rails.stream(), Stream.of(STANDBY)).toList();
  }

  private static long fetchedBytes(Engine engine) {
    return engine.status().rails.stream().mapToLong(each -> each.fetchedBytes).sum();
  }

  private static long totalOf(List<String> ids) {
    return ids.stream().mapToLong(TestBlocks::lengthOf).sum();
  }
}
