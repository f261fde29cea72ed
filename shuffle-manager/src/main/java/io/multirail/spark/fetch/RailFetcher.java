package io.multirail.spark.fetch;

import io.multirail.block.FetchSession;
import io.multirail.engine.Daemons;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.FallbackLedger;
import io.multirail.spark.report.FallbackReason;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the fetches of one process share. */
public final class RailFetcher {
  /** A started engine, and the way to its peers. */
  static final class Rails {
    final Supplier<FetchSession> sessions;
    final PeerDirectory peers;

    private Rails(Supplier<FetchSession> sessions, PeerDirectory peers) {
      this.sessions = sessions;
      this.peers = peers;
    }
  }

  final boolean fallsBack;
  final FallbackLedger fallbacks;
  final Duration peerTimeout;
  final Duration restartWait;

  /** Spark's client blocks while it connects. A task uses one of these threads at a time. */
  final Executor fallbackThreads = Executors.newCachedThreadPool(new Daemons("fallback"));

  private final CompletableFuture<Rails> rails = new CompletableFuture<>();
  private final Awaited<Rails> awaitedRails;

  /** Set once the first opening has ended. Rails may come and go after it. */
  private volatile @Nullable CompletableFuture<Rails> present;

  private final AtomicInteger activeReaders = new AtomicInteger();
  private final Runnable onIdle;
  private final Map<BlockKind, Long> fetchedBytes = new ConcurrentHashMap<>();

  /**
   * @param patience for the rails to open
   * @param restartWait what a fetch may wait beyond the peer timeout
   * @param onIdle called at the end of the last running task that has fetched
   */
  public RailFetcher(
      boolean fallsBack,
      Duration patience,
      Duration peerTimeout,
      Duration restartWait,
      FallbackLedger fallbacks,
      Runnable onIdle) {
    this.peerTimeout = peerTimeout;
    this.restartWait = restartWait;
    this.fallsBack = fallsBack;
    this.fallbacks = fallbacks;
    this.awaitedRails = new Awaited<>(rails, patience, "this executor's rails to open");
    this.onIdle = onIdle;
  }

  public void useRails(Supplier<FetchSession> sessions, PeerDirectory peers) {
    Rails open = new Rails(sessions, peers);
    present = CompletableFuture.completedFuture(open);
    rails.complete(open);
  }

  public void goWithoutRails(String why) {
    IOException cause = new IOException(why);
    present = CompletableFuture.failedFuture(cause);
    rails.completeExceptionally(cause);
  }

  /** The whole blocks that have come over the rails so far. */
  public Map<BlockKind, Long> fetchedBytes() {
    return Map.copyOf(fetchedBytes);
  }

  static IOException forbidden(FallbackReason reason, String detail) {
    return new IOException(reason + ", and fallback=false. " + detail);
  }

  void countFetched(BlockKind kind, long bytes) {
    fetchedBytes.merge(kind, bytes, Long::sum);
  }

  boolean isOpening() {
    return !rails.isDone();
  }

  CompletableFuture<Rails> rails() {
    CompletableFuture<Rails> known = present;
    return known == null ? awaitedRails.get() : known;
  }

  void readerStarted() {
    activeReaders.incrementAndGet();
  }

  void readerEnded() {
    if (activeReaders.decrementAndGet() == 0) {
      onIdle.run();
    }
  }
}
