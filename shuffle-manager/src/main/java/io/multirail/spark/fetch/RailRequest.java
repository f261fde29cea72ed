package io.multirail.spark.fetch;

import static java.util.stream.Collectors.toList;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.spark.fetch.RailFetcher.Rails;
import io.multirail.spark.report.FallbackReason;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Asks the rails for some blocks: waits for them to open, finds the peer, fetches. All those waits,
 * and each retry, share one deadline.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every result goes to the outcome.
final class RailRequest {
  /** Lets a step whose own limit is the same end first, since it knows the cause. */
  private static final long LAST_WORD_NANOS = 100_000_000;

  /** Hears of each block once, unless the session is closed. Any thread calls; none may block. */
  interface Outcome {
    /** Owns {@code data}, even if it throws. */
    void onBlock(String blockId, BlockData data);

    /** The rails do not bring these, but Spark's own transfer might. */
    void onMissed(List<String> blockIds, FallbackReason reason, Cause detail);

    /** Something threw, be it one of the methods above. Must not throw. */
    void onFault(List<String> blockIds, Throwable fault);
  }

  private final RailFetcher shared;
  private final LazySession session;
  private final BlockHolder source;

  private final Destination destination;
  private final Outcome outcome;

  /** When it arrived, or when its peer last delivered. */
  private volatile long waitingSinceNanos = System.nanoTime();

  RailRequest(
      RailFetcher shared,
      LazySession session,
      BlockHolder source,
      Destination destination,
      Outcome outcome) {
    this.shared = shared;
    this.session = session;
    this.source = source;

    this.destination = destination;
    this.outcome = outcome;
  }

  /** Neither blocks nor throws. */
  void start(List<String> blockIds) {
    when(
        shared::rails,
        blockIds,
        (rails, failure) -> {
          if (failure == null) {
            lookUp(rails, blockIds);
          } else {
            miss(blockIds, FallbackReason.RAILS_NOT_OPEN, failure);
          }
        });
  }

  private void lookUp(Rails rails, List<String> blockIds) {
    when(
        () -> rails.peers.find(source.host, source.port, source.executorId),
        blockIds,
        (peer, failure) -> {
          if (failure == null) {
            new Attempt(rails, peer).fetch(blockIds);
          } else {
            miss(blockIds, FallbackReason.PEER_NOT_ADVERTISED, failure);
          }
        });
  }

  private <T> void when(
      Supplier<CompletableFuture<T>> step, List<String> blockIds, BiConsumer<T, Throwable> next) {
    orFault(
        blockIds,
        () ->
            withinDeadline(step.get())
                .whenComplete(
                    (value, failure) -> orFault(blockIds, () -> next.accept(value, failure))));
  }

  private <T> CompletableFuture<T> withinDeadline(CompletableFuture<T> step) {
    if (step.isDone()) {
      return step;
    }
    Duration limit = shared.peerTimeout.plus(shared.restartWait);
    CompletableFuture<T> limited = step.copy();
    CompletableFuture<?> alarm =
        new CompletableFuture<>()
            .orTimeout(
                waitingSinceNanos + limit.toNanos() - System.nanoTime() + LAST_WORD_NANOS,
                TimeUnit.NANOSECONDS);
    alarm.whenComplete(
        (none, late) ->
            limited.completeExceptionally(
                new IOException("no answer in " + limit.toSeconds() + " s")));
    limited.whenComplete((value, failure) -> alarm.cancel(false));
    return limited;
  }

  /** On the task's own thread a throw would fail the task; on any other it would hang it. */
  private void orFault(List<String> blockIds, Runnable step) {
    try {
      step.run();
    } catch (Throwable e) { // Scala throws checked exceptions undeclared.
      outcome.onFault(blockIds, e);
    }
  }

  /** A wait that has run out has no cause of its own. */
  private void miss(List<String> blockIds, FallbackReason reason, Throwable why) {
    Code otherwise = reason == FallbackReason.LOCAL_FAULT ? Code.LOCAL_FAULT : Code.PEER_SLOW;
    outcome.onMissed(blockIds, reason, Cause.of(why, otherwise).after("From " + source + ": "));
  }

  /** The request's blocks, asked of one advertised process. */
  private final class Attempt implements FetchListener {
    private final Rails rails;
    private final Advertisement peer;
    private final String prefix;
    private final long sinceNanos;

    Attempt(Rails rails, Advertisement peer) {
      this.rails = rails;
      this.peer = peer;
      this.prefix = rails.peers.idPrefix(source.port, source.executorId);
      long now = System.nanoTime();
      sinceNanos = now - Math.max(0, now - waitingSinceNanos - shared.restartWait.toNanos());
    }

    void fetch(List<String> blockIds) {
      try {
        FetchSession open = session.on(rails);
        if (open == null) {
          return;
        }
        List<String> peersIds = blockIds.stream().map(prefix::concat).collect(toList());
        open.fetch(peer, peersIds, destination, this);
      } catch (RuntimeException | Error e) {
        miss(blockIds, FallbackReason.LOCAL_FAULT, e);
      }
    }

    @Override
    public void onBlock(String peersId, BlockData data) {
      String blockId = sparksId(peersId);

      orFault(List.of(blockId), () -> outcome.onBlock(blockId, data));
    }

    @Override
    public void onFailure(List<String> peersIds, FetchException cause) {
      List<String> blockIds = peersIds.stream().map(this::sparksId).collect(toList());
      if (!cause.isPeerUnreached()) {
        FallbackReason reason =
            cause.reason.code == Code.LOCAL_FAULT
                ? FallbackReason.LOCAL_FAULT
                : FallbackReason.BLOCK_UNAVAILABLE;
        orFault(blockIds, () -> miss(blockIds, reason, cause));
        return;
      }
      if (cause.waitingSinceNanos - sinceNanos > 0) {
        waitingSinceNanos = cause.waitingSinceNanos;
      }
      when(
          () -> rails.peers.findAgain(source.host, source.port, source.executorId),
          blockIds,
          (fresh, failure) -> {
            if (failure == null && fresh.supersedes(peer) && hasTimeLeft()) {
              new Attempt(rails, fresh).fetch(blockIds);
            } else {
              miss(blockIds, FallbackReason.NO_WORKING_PATH, cause);
            }
          });
    }

    @Override
    public void lookUpAgain(Consumer<Advertisement> found) {
      rails.peers.refresh(source.host, source.port, source.executorId, peer, found);
    }

    @Override
    public OptionalLong waitingSinceNanos() {
      return OptionalLong.of(sinceNanos);
    }

    private boolean hasTimeLeft() {
      return System.nanoTime() - waitingSinceNanos
          < shared.peerTimeout.plus(shared.restartWait).toNanos();
    }

    private String sparksId(String peersId) {
      return peersId.substring(prefix.length());
    }
  }
}
