package io.multirail.spark.registry;

import io.multirail.memory.LruMap;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** The driver's register of the executors' rails. Any thread may call it. */
public final class Registry implements Listings {
  /** Each new executor has the last page packed again, so a page is short. */
  static final int VERSIONS_PER_PAGE = 128;

  private static final int MAX_ABSENT = 4096;
  private static final Cause LEFT = new Cause(Code.NOBODY_LISTENS, "it has left the application");

  private final Map<String, Listing> live = new HashMap<>();

  /** Executors that have left, and those that are asked for before they have published. */
  private final Map<String, CompletableFuture<Listing>> absent = new LruMap<>(MAX_ABSENT);

  private final NavigableMap<Integer, Listing> byVersion = new TreeMap<>();
  private final Map<Integer, byte[]> pages = new HashMap<>();

  /** By executor, its host and its number there. */
  private final Map<String, Map.Entry<String, Integer>> seats = new HashMap<>();

  private int version;

  /** The lowest number that no live executor of the host has, for {@code locality=rotate}. */
  synchronized int join(String executorId, String host) {
    seats.remove(executorId);
    BitSet taken = new BitSet();
    seats.values().stream()
        .filter(seat -> seat.getKey().equals(host))
        .forEach(seat -> taken.set(seat.getValue()));
    seats.put(executorId, Map.entry(host, taken.nextClearBit(0)));
    return taken.nextClearBit(0);
  }

  public synchronized void publish(Listing listing) {
    CompletableFuture<Listing> awaited = absent.get(listing.executorId);
    if (awaited != null && awaited.isDone()) {
      return; // It has left, and its message came late.
    }
    withdraw(listing.executorId);
    listing.version = ++version;
    live.put(listing.executorId, listing);
    byVersion.put(version, listing);
    pages.remove(version / VERSIONS_PER_PAGE);
    Optional.ofNullable(absent.remove(listing.executorId))
        .ifPresent(waiting -> waiting.complete(listing));
  }

  /** Those who still ask for this executor hear at once that it is gone. */
  public synchronized void remove(String executorId) {
    withdraw(executorId);
    seats.remove(executorId);
    await(executorId).complete(Listing.withoutRails(executorId, LEFT));
  }

  @Override
  public synchronized CompletableFuture<News> since(int known) {
    News news = new News();
    news.version = version;
    byVersion.keySet().forEach(news.current::set);
    byVersion.tailMap(known + 1).keySet().stream()
        .map(each -> each / VERSIONS_PER_PAGE)
        .distinct()
        .forEach(page -> news.pages.add(pages.computeIfAbsent(page, this::pack)));
    return CompletableFuture.completedFuture(news);
  }

  @Override
  public synchronized CompletableFuture<Listing> await(String executorId) {
    Listing listing = live.get(executorId);
    return listing != null
        ? CompletableFuture.completedFuture(listing)
        : absent.computeIfAbsent(executorId, any -> new CompletableFuture<>());
  }

  private byte[] pack(int page) {
    int first = page * VERSIONS_PER_PAGE;
    return Messages.pack(
        byVersion.subMap(first, first + VERSIONS_PER_PAGE).values().toArray(new Listing[0]));
  }

  private void withdraw(String executorId) {
    Listing old = live.remove(executorId);
    if (old != null) {
      byVersion.remove(old.version);
      pages.remove(old.version / VERSIONS_PER_PAGE);
    }
  }
}
