package io.multirail.spark.service;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.multirail.locate.ServiceDirectory;
import io.multirail.memory.LruMap;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.spark.fetch.PeerDirectory;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * An executor's way to the shuffle services. Spark names a service's port for every block except
 * one that has migrated, which the executor that took it in gives out.
 */
public final class ServicePeers implements PeerDirectory {
  /** Keeps a service that no rail reaches from being asked again for every fetch. */
  static final Duration RECHECK_INTERVAL = Duration.ofSeconds(1);

  private static final Executor SHORTLY = CompletableFuture.delayedExecutor(100, MILLISECONDS);

  private final ServiceDirectory services;
  private final int stockPort;
  private final PeerDirectory executors;
  private final Duration patience;
  private final LongSupplier nanoClock;
  private final Map<String, Long> recheckedNanos = new LruMap<>(4096);

  /**
   * @param patience how long to wait for a service that does not answer, as it may be restarting;
   *     zero if Spark's own client takes over, which does such waiting itself
   */
  public ServicePeers(
      ServiceDirectory services,
      int stockPort,
      PeerDirectory executors,
      Duration patience,
      LongSupplier nanoClock) {
    this.services = services;
    this.stockPort = stockPort;
    this.executors = executors;
    this.patience = patience;
    this.nanoClock = nanoClock;
  }

  @Override
  public CompletableFuture<Advertisement> find(String host, int port, String executorId) {
    return port == stockPort ? lookUp(host) : executors.find(host, port, executorId);
  }

  @Override
  public CompletableFuture<Advertisement> findAgain(String host, int port, String executorId) {
    if (port != stockPort) {
      return executors.findAgain(host, port, executorId);
    }
    CompletableFuture<Advertisement> cached = services.find(host, port);
    if (cached.isDone() && !cached.isCompletedExceptionally() && takeRecheck(host)) {
      services.invalidate(cached.join());
    }
    return lookUp(host);
  }

  @Override
  public void refresh(
      String host,
      int port,
      String executorId,
      Advertisement known,
      Consumer<Advertisement> found) {
    if (port == stockPort) {
      services.refresh(known, found);
    } else {
      executors.refresh(host, port, executorId, known, found);
    }
  }

  @Override
  public String idPrefix(int port, String executorId) {
    return port == stockPort
        ? RegisteredBlocks.prefixOf(executorId)
        : executors.idPrefix(port, executorId);
  }

  /** Without fallback an old answer would fail the stage, so then there is no limit. */
  private synchronized boolean takeRecheck(String host) {
    long now = nanoClock.getAsLong();
    Long last = recheckedNanos.get(host);
    if (patience.isZero() && last != null && now - last < RECHECK_INTERVAL.toNanos()) {
      return false;
    }
    recheckedNanos.put(host, now);
    return true;
  }

  private CompletableFuture<Advertisement> lookUp(String host) {
    CompletableFuture<Advertisement> answer = new CompletableFuture<>();
    poll(host, nanoClock.getAsLong() + patience.toNanos(), answer);
    return answer;
  }

  /** Polls the directory's cache; the directory decides when to ask the host. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the answer.
  private void poll(String host, long deadlineNanos, CompletableFuture<Advertisement> answer) {
    services
        .find(host, stockPort)
        .whenComplete(
            (found, failure) -> {
              if (failure == null) {
                answer.complete(found);
              } else if (nanoClock.getAsLong() - deadlineNanos < 0) {
                SHORTLY.execute(() -> poll(host, deadlineNanos, answer));
              } else {
                answer.completeExceptionally(explain(failure));
              }
            });
  }

  private IOException explain(Throwable failure) {
    String what =
        "its shuffle service on port "
            + stockPort
            + " is down, or is not a MultirailShuffleService. ";
    return new CausedException(Cause.of(failure, Code.STOCK_SERVICE).after(what));
  }
}
