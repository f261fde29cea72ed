package io.multirail.spark.registry;

import io.multirail.spark.fetch.Awaited;
import io.multirail.spark.fetch.PeerDirectory;
import io.multirail.wire.Advertisement;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** Finds executors by id, in a cache of the driver's register that drops those who leave. */
public final class ExecutorDirectory implements PeerDirectory {
  /** Keeps a peer that no rail reaches from costing the driver a question for every fetch. */
  static final Duration RECHECK_INTERVAL = Duration.ofSeconds(5);

  private final Listings driver;
  private final Duration patience;
  private final LongSupplier nanoClock;
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();
  private final Map<String, Listing> heardOf = new ConcurrentHashMap<>();
  private CompletableFuture<?> catchingUp = CompletableFuture.completedFuture(null);
  private volatile int version;

  public ExecutorDirectory(Listings driver, Duration patience, LongSupplier nanoClock) {
    this.driver = driver;
    this.patience = patience;
    this.nanoClock = nanoClock;
  }

  @Override
  public CompletableFuture<Advertisement> find(String host, int port, String executorId) {
    Entry entry = entries.get(executorId);
    if (entry == null || entry.answer.isCompletedExceptionally()) {
      return findAgain(host, port, executorId);
    }
    return entry.awaited.get();
  }

  @Override
  public synchronized CompletableFuture<Advertisement> findAgain(
      String host, int port, String executorId) {
    long now = nanoClock.getAsLong();
    Entry entry = entries.get(executorId);
    if (entry == null) {
      entry = new Entry(lookUp(executorId), patience, now);
    } else if (entry.answer.isDone() && now - entry.recheckNanos >= 0) {
      entry = new Entry(driver.await(executorId), patience, now + RECHECK_INTERVAL.toNanos());
    }
    entries.put(executorId, entry);
    return entry.awaited.get();
  }

  /** One question brings all the news, so a thousand executors do not ask a million. */
  private CompletableFuture<Listing> lookUp(String executorId) {
    if (catchingUp.isDone() && !heardOf.containsKey(executorId)) {
      catchingUp = driver.since(version).thenAccept(this::note);
    }
    return catchingUp
        .handle((done, failure) -> heardOf.remove(executorId))
        .thenCompose(
            known ->
                known == null
                    ? driver.await(executorId)
                    : CompletableFuture.completedFuture(known));
  }

  private void note(Listings.News news) {
    news.listingsAfter(version).forEach(listing -> heardOf.put(listing.executorId, listing));
    version = news.version;
    Predicate<Listing> outdated =
        listing -> listing.version <= news.version && !news.current.get(listing.version);
    heardOf.values().removeIf(outdated);
    entries
        .values()
        .removeIf(
            entry ->
                entry.listing.isCompletedExceptionally()
                    || (entry.listing.isDone() && outdated.test(entry.listing.join())));
  }

  private static final class Entry {
    final CompletableFuture<Listing> listing;
    final CompletableFuture<Advertisement> answer;
    final Awaited<Advertisement> awaited;
    final long recheckNanos;

    Entry(CompletableFuture<Listing> listing, Duration patience, long recheckNanos) {
      this.listing = listing;
      this.answer = listing.thenCompose(Listing::advertisement);
      this.awaited = new Awaited<>(answer, patience, "it to advertise its rails");
      this.recheckNanos = recheckNanos;
    }
  }
}
