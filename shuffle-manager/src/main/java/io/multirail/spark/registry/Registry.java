package io.multirail.spark.registry;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The driver's register of the executors' rails. Any thread may call it. */
public final class Registry implements Listings {
  private final Map<String, Member> members = new HashMap<>();
  private final NavigableMap<Long, Listing> liveByVersion = new TreeMap<>();
  private final Map<Long, ListingPage> pagesByFirstVersion = new HashMap<>();
  private final Map<String, BitSet> ordinalsByHost = new HashMap<>();
  private long version;

  /** The lowest number that no live executor of the host has, for {@code locality=rotate}. */
  synchronized int join(String executorId, String host) {
    Member member = member(executorId);
    member.giveUpOrdinal();
    member.hostOrdinals = ordinalsByHost.computeIfAbsent(host, any -> new BitSet());
    member.ordinal = member.hostOrdinals.nextClearBit(0);
    member.hostOrdinals.set(member.ordinal);
    return member.ordinal;
  }

  public synchronized void publish(Listing listing) {
    Member member = replace(listing);
    member.version = ++version;
    liveByVersion.put(version, listing);
    pagesByFirstVersion.remove(pageStart(version));
  }

  /** Those who still ask for this executor hear at once that it is gone. */
  public synchronized void remove(String executorId) {
    replace(Listing.withoutRails(executorId, "it has left the application")).giveUpOrdinal();
  }

  @Override
  public synchronized CompletableFuture<News> since(long known) {
    List<ListingPage> pages = new ArrayList<>();
    Long next = liveByVersion.higherKey(known);
    while (next != null) {
      long first = pageStart(next);
      pages.add(pagesByFirstVersion.computeIfAbsent(first, this::pack));
      next = liveByVersion.ceilingKey(first + ListingPage.VERSIONS);
    }
    return CompletableFuture.completedFuture(new News(known, version, pages));
  }

  @Override
  public synchronized CompletableFuture<Listing> await(String executorId) {
    return member(executorId).listing;
  }

  private ListingPage pack(long first) {
    return new ListingPage(first, liveByVersion.subMap(first, first + ListingPage.VERSIONS));
  }

  private static long pageStart(long version) {
    return version - version % ListingPage.VERSIONS;
  }

  private Member member(String executorId) {
    return members.computeIfAbsent(executorId, any -> new Member());
  }

  private Member replace(Listing listing) {
    Member member = member(listing.executorId);
    if (liveByVersion.remove(member.version) != null) {
      pagesByFirstVersion.remove(pageStart(member.version));
    }
    if (!member.listing.complete(listing)) {
      member.listing = CompletableFuture.completedFuture(listing);
    }
    return member;
  }

  private static final class Member {
    CompletableFuture<Listing> listing = new CompletableFuture<>();
    long version;
    @Nullable BitSet hostOrdinals;
    int ordinal;

    void giveUpOrdinal() {
      if (hostOrdinals != null) {
        hostOrdinals.clear(ordinal);
        hostOrdinals = null;
      }
    }
  }
}
