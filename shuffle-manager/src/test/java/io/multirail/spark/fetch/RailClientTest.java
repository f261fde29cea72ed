package io.multirail.spark.fetch;

import static io.multirail.rail.Cause.Code.BLOCK_UNAVAILABLE;
import static io.multirail.rail.Cause.Code.NO_PATH;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.block.FilePlace;
import io.multirail.rail.Cause;
import io.multirail.spark.registry.ExecutorDirectory;
import io.multirail.spark.registry.Listing;
import io.multirail.spark.registry.Listings;
import io.multirail.spark.registry.Registry;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.FallbackReason;
import io.multirail.spark.report.Ledger;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import scala.Option;

/** The client with the real directory and register, between a scripted engine and Spark. */
@Timeout(30)
final class RailClientTest {
  private static final Duration LONG = Duration.ofHours(1);

  private record Asked(Advertisement peer, List<String> blockIds, FetchListener listener) {}

  private final Registry registry = new Registry();
  private final Ledger ledger = new Ledger();
  private final BlockingQueue<Asked> askedOfRails = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> outcomes = new LinkedBlockingQueue<>();
  private final List<ManagedBuffer> retained = new ArrayList<>();
  private final List<String> events = new ArrayList<>();
  private Runnable stockConnects = () -> {};
  private boolean engineThrows;
  private String throwsOnSuccessOf = "";
  private String throwsOnFailureOf = "";

  @Test
  void onlyTheBlocksThatFailedFallBack() throws InterruptedException {
    advertise();
    fetch(client(true, LONG), "a", "b");
    FetchListener engine = askedOfRails.take().listener();
    engine.onBlock("a", new Unreadable());
    engine.onFailure(
        List.of("b"),
        new FetchException(new Cause(BLOCK_UNAVAILABLE, "its file changed"), System.nanoTime()));

    assertThat(List.of(outcomes.take(), outcomes.take())).containsExactly("a: 5", "b: 3");
    Fallback fallback = ledger.addTo(new ExecutorReport()).fallbacks.get(0);
    assertThat(fallback.bytes).isEqualTo(3);
    assertThat(fallback.reason).isEqualTo(FallbackReason.BLOCK_UNAVAILABLE.toString());
    assertThat(fallback.example).asString().contains("executor 7 on b.example", "its file changed");
  }

  @Test
  void withoutFallbackTheyFailWithTheCause() throws InterruptedException {
    advertise();
    fetch(client(false, LONG), "a");
    askedOfRails
        .take()
        .listener()
        .onFailure(
            List.of("a"), new FetchException(new Cause(NO_PATH, "silence"), System.nanoTime()));

    assertThat(outcomes.take()).contains("fallback=false", "b.example", "silence");
    assertThat(ledger.addTo(new ExecutorReport()).fallbacks).isEmpty();
  }

  @Test
  void aLateAdvertiserIsWaitedFor() {
    fetch(client(true, LONG), "a");
    assertThat(askedOfRails).isEmpty();
    Advertisement late = advertise();
    assertThat(askedOfRails.remove().peer()).isEqualTo(late);
  }

  @Test
  void oneThatIsTooLateGetsTheRailsAfterwards() throws InterruptedException {
    RailClient client = client(true, Duration.ofMillis(1));
    fetch(client, "a");
    assertThat(outcomes.take()).isEqualTo("a: 3");
    advertise();
    fetch(client, "b");
    assertThat(askedOfRails.remove().blockIds()).containsExactly("b");
  }

  @Test
  void nobodyWaitsForAnExecutorThatHasLeft() throws InterruptedException {
    fetch(client(true, LONG), "a");
    registry.remove("7");
    assertThat(outcomes.take()).isEqualTo("a: 3");
    assertThat(ledger.addTo(new ExecutorReport()).fallbacks.get(0).example)
        .asString()
        .contains("has left");
  }

  @Test
  void aStaleAdvertisementIsLookedUpAgain() {
    advertise();
    fetch(client(true, LONG), "a");
    Advertisement restarted = advertise();
    askedOfRails
        .remove()
        .listener()
        .onFailure(
            List.of("a"), new FetchException(new Cause(NO_PATH, "other"), System.nanoTime()));

    assertThat(askedOfRails.remove().peer()).isEqualTo(restarted);
    assertThat(ledger.addTo(new ExecutorReport()).fallbacks).isEmpty();
  }

  @Test
  void sparksClientNeitherBlocksTheCallerNorLosesItsError() throws InterruptedException {
    CompletableFuture<Void> connected = new CompletableFuture<>();
    stockConnects = connected::join;
    registry.remove("7");
    fetch(client(true, LONG), "a");
    connected.completeExceptionally(new IOException("refused"));
    assertThat(outcomes.poll(20, SECONDS)).contains("refused");
  }

  @Test
  void aBlockOnWhichTheListenerThrowsFailsAndIsFreed() {
    throwsOnSuccessOf = "a";
    advertise();
    fetch(client(true, LONG), "a", "b");
    FetchListener engine = askedOfRails.remove().listener();
    engine.onBlock("a", new Unreadable());
    engine.onBlock("b", new Unreadable());

    assertThat(outcomes).containsExactly("a: java.lang.OutOfMemoryError: in the listener", "b: 5");
    assertThat(events).containsExactly("block freed");
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void soDoesOneThatFellBack() throws InterruptedException {
    throwsOnSuccessOf = "a";
    registry.remove("7");
    fetch(client(true, LONG), "a", "b");

    assertThat(List.of(outcomes.take(), outcomes.take()))
        .containsExactly("a: java.lang.OutOfMemoryError: in the listener", "b: 3");
  }

  @Test
  void aTaskThatCannotHearOfAFailureIsKilled() {
    throwsOnFailureOf = "a";
    advertise();
    TaskContext task = TaskContext$.MODULE$.empty();
    TaskContext$.MODULE$.setTaskContext(task);
    try {
      fetch(client(false, LONG), "a", "b");
    } finally {
      TaskContext$.MODULE$.unset();
    }
    FetchListener engine = askedOfRails.remove().listener();
    engine.onFailure(
        List.of("a", "b"),
        new FetchException(new Cause(BLOCK_UNAVAILABLE, "gone"), System.nanoTime()));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(task.isInterrupted()).isTrue();
    assertThat(outcomes).singleElement().asString().startsWith("b: ").contains("gone");
  }

  @Test
  void aDirectoryThatThrowsFailsTheBlocks() {
    Listings broken =
        new Listings() {
          @Override
          public CompletableFuture<News> since(int version) {
            throw new OutOfMemoryError("in the directory");
          }

          @Override
          public CompletableFuture<Listing> await(String executorId) {
            return registry.await(executorId);
          }
        };
    RailFetcher fetcher = new RailFetcher(true, LONG, LONG, Duration.ZERO, ledger, () -> {});
    fetcher.useRails(Session::new, new ExecutorDirectory(broken, LONG, () -> 0));
    fetch(new RailClient(fetcher, new Stock()), "a", "b");

    assertThat(outcomes).hasSize(2).allMatch(outcome -> outcome.endsWith("in the directory"));
  }

  @Test
  void aBlockThatBothTheRailsAndTheFallbackBringIsReportedOnce() throws InterruptedException {
    advertise();
    engineThrows = true;
    fetch(client(true, LONG), "a", "b");
    assertThat(List.of(outcomes.take(), outcomes.take())).containsExactly("a: 3", "b: 3");

    FetchListener engine = askedOfRails.remove().listener();
    engine.onBlock("a", new Unreadable());

    assertThat(outcomes).isEmpty();
    assertThat(events).containsExactly("block freed");
  }

  @Test
  void newRailsDoNotRenewTheWait() throws InterruptedException {
    RailFetcher fetcher =
        new RailFetcher(false, LONG, Duration.ZERO, Duration.ZERO, ledger, () -> {});
    fetcher.useRails(Session::new, new ExecutorDirectory(registry, LONG, () -> 0));
    advertise();
    fetch(new RailClient(fetcher, new Stock()), "a");
    advertise();
    FetchListener engine = askedOfRails.remove().listener();

    engine.onFailure(
        List.of("a"),
        new FetchException(
            new Cause(NO_PATH, "silence"), engine.waitingSinceNanos().orElseThrow()));

    assertThat(outcomes.take()).contains("silence");
    assertThat(askedOfRails).isEmpty();
  }

  @Test
  void aBlockLivesUntilSparkReleasesIt() {
    advertise();
    fetch(client(true, LONG), "a");
    askedOfRails.remove().listener().onBlock("a", new Unreadable());
    assertThat(events).isEmpty();
    retained.get(0).release();
    assertThat(events).containsExactly("block freed");
  }

  @Test
  void aBlockThatCannotBeOpenedFailsWhenRead() {
    InputStream in = new FetchedBuffer(new Unreadable()).createInputStream();
    assertThatIOException().isThrownBy(in::read).withMessage("too many open files");
  }

  @Test
  void theTasksEndCancelsItsFetchesAndReportsOnce() {
    advertise();
    RailClient client = client(true, LONG);
    fetch(client, "a");
    FetchListener engine = askedOfRails.remove().listener();
    client.close();
    engine.onFailure(
        List.of("a"), new FetchException(new Cause(NO_PATH, "too late"), System.nanoTime()));
    fetch(client, "b");

    assertThat(events).containsExactly("session closed", "idle");
    assertThat(askedOfRails).isEmpty();
    assertThat(ledger.addTo(new ExecutorReport()).fallbacks).isEmpty();
  }

  @Test
  void aThreadWithoutARunningTaskStillGetsItsBlocks() {
    advertise();
    TaskClients tasks = new TaskClients(fetcher(true, LONG), new Stock());
    fetch(tasks.fetching(), "a");
    TaskContext task = TaskContext$.MODULE$.empty();
    TaskContext$.MODULE$.setTaskContext(task);
    try {
      RailClient ofTheTask = tasks.fetching();
      assertThat(tasks.fetching()).isSameAs(ofTheTask);
      task.markTaskCompleted(Option.empty());
      assertThat(ofTheTask.activate()).isFalse();
      fetch(tasks.fetching(), "b");
    } finally {
      TaskContext$.MODULE$.unset();
    }
    askedOfRails.forEach(
        asked -> asked.listener().onBlock(asked.blockIds().get(0), new Unreadable()));

    assertThat(outcomes).containsExactly("a: 5", "b: 5");
  }

  private Advertisement advertise() {
    Advertisement advertisement = new Advertisement(UUID.randomUUID(), "executor 7", Map.of());
    registry.publish(Listing.of("7", advertisement));
    return advertisement;
  }

  private RailClient client(boolean fallsBack, Duration patience) {
    return new RailClient(fetcher(fallsBack, patience), new Stock());
  }

  private RailFetcher fetcher(boolean fallsBack, Duration patience) {
    RailFetcher fetcher =
        new RailFetcher(fallsBack, patience, LONG, Duration.ZERO, ledger, () -> events.add("idle"));
    fetcher.useRails(Session::new, new ExecutorDirectory(registry, patience, () -> 0));
    return fetcher;
  }

  private void fetch(RailClient client, String... blockIds) {
    BlockFetchingListener spark =
        new BlockFetchingListener() {
          @Override
          public void onBlockFetchSuccess(String blockId, ManagedBuffer data) {
            if (blockId.equals(throwsOnSuccessOf)) {
              throw new OutOfMemoryError("in the listener");
            }
            retained.add(data.retain());
            outcomes.add(blockId + ": " + data.size());
          }

          @Override
          public void onBlockFetchFailure(String blockId, Throwable failure) {
            if (blockId.equals(throwsOnFailureOf)) {
              throw new OutOfMemoryError("in the listener");
            }
            outcomes.add(blockId + ": " + failure);
          }
        };
    client.activate();
    client.fetchBlocks(new BlockHolder("b.example", 1, "7"), blockIds, spark, null);
  }

  private final class Session implements FetchSession {
    @Override
    public Map<String, Long> fetchedBytes() {
      return Map.of();
    }

    @Override
    public void fetch(
        Advertisement peer,
        List<String> blockIds,
        Destination destination,
        FetchListener listener) {
      askedOfRails.add(new Asked(peer, blockIds, listener));
      if (engineThrows) {
        throw new OutOfMemoryError("in the engine");
      }
    }

    @Override
    public void close() {
      events.add("session closed");
    }
  }

  private final class Stock extends BlockStoreClient {
    @Override
    public void fetchBlocks(
        String host,
        int port,
        String executorId,
        String[] blockIds,
        BlockFetchingListener listener,
        DownloadFileManager toDisk) {
      stockConnects.run();
      for (String blockId : blockIds) {
        listener.onBlockFetchSuccess(blockId, new NioManagedBuffer(ByteBuffer.allocate(3)));
      }
    }

    @Override
    public void close() {}
  }

  private final class Unreadable implements BlockData {
    @Override
    public long length() {
      return 5;
    }

    @Override
    public InputStream openStream() throws IOException {
      throw new IOException("too many open files");
    }

    @Override
    public Optional<ByteBuffer> onHeap() {
      return Optional.empty();
    }

    @Override
    public Optional<FilePlace> inFile() {
      return Optional.empty();
    }

    @Override
    public void close() {
      events.add("block freed");
    }
  }
}
