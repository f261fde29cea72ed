package io.multirail.spark.fetch;

import io.multirail.block.FetchSession;
import io.multirail.engine.Daemons;
import io.multirail.rail.Cause;
import io.multirail.rail.CausedException;
import io.multirail.spark.report.FallbackReason;
import io.multirail.spark.report.Ledger;
import io.multirail.spark.report.StageBytes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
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

  public final boolean fallsBack;
  public final Ledger ledger;
  public final Duration peerTimeout;
  final Duration restartWait;

  /** Spark's client blocks while it connects. A task uses one of these threads at a time. */
  final Executor fallbackThreads = Executors.newCachedThreadPool(new Daemons("fallback"));

  private final CompletableFuture<Rails> rails = new CompletableFuture<>();
  private final Awaited<Rails> awaitedRails;

  /** Set once the first opening has ended. Rails may come and go after it. */
  private volatile @Nullable CompletableFuture<Rails> present;

  /** By stage, its running tasks that have fetched. */
  private final Map<List<Integer>, Integer> activeReaders = new ConcurrentHashMap<>();

  private final Runnable onIdle;

  /**
   * @param patience for the rails to open
   * @param restartWait what a fetch may wait beyond the peer timeout
   * @param onIdle called at the end of a stage's last running task that has fetched
   */
  public RailFetcher(
      boolean fallsBack,
      Duration patience,
      Duration peerTimeout,
      Duration restartWait,
      Ledger ledger,
      Runnable onIdle) {
    this.peerTimeout = peerTimeout;
    this.restartWait = restartWait;
    this.fallsBack = fallsBack;
    this.ledger = ledger;
    this.awaitedRails = new Awaited<>(rails, patience, "this executor's rails to open");
    this.onIdle = onIdle;
  }

  public void useRails(Supplier<FetchSession> sessions, PeerDirectory peers) {
    Rails open = new Rails(sessions, peers);
    present = CompletableFuture.completedFuture(open);
    rails.complete(open);
  }

  public void goWithoutRails(Cause why) {
    IOException cause = new CausedException(why);
    present = CompletableFuture.failedFuture(cause);
    rails.completeExceptionally(cause);
  }

  public static IOException forbidden(FallbackReason reason, Cause detail) {
    return new IOException(reason + ", and fallback=false. " + detail);
  }

  /** For counts that must not wait: a retiring executor ends right after its last upload. */
  public void reportNow() {
    onIdle.run();
  }

  boolean isOpening() {
    return !rails.isDone();
  }

  CompletableFuture<Rails> rails() {
    CompletableFuture<Rails> known = present;
    return known == null ? awaitedRails.get() : known;
  }

  void readerStarted(StageBytes task) {
    activeReaders.merge(task.key(), 1, Integer::sum);
  }

  void readerEnded(StageBytes task) {
    List<Integer> stage = task.key();
    if (task.fallbackBytes > 0 || !task.bytesByRail.isEmpty()) {
      ledger.countTask(task);
    }
    if (activeReaders.computeIfPresent(stage, (any, count) -> count == 1 ? null : count - 1)
        == null) {
      onIdle.run();
    }
  }
}
