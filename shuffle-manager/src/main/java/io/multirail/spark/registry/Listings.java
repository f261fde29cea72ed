package io.multirail.spark.registry;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The driver's register of executors, wherever it is asked from. Neither method blocks. */
public interface Listings {
  /** What was published after {@code version}; start with 0. */
  CompletableFuture<News> since(long version);

  /** Completes when that executor has published, or is known to be gone. */
  CompletableFuture<Listing> await(String executorId);

  /** Listings, and the version to ask from next time. */
  final class News implements Serializable {
    private static final long serialVersionUID = -1978754655246649454L;

    final long version;
    final ListingPage[] pages;
    private final long known;

    /** In place of the pages, to and from release 0.1.0. */
    private final Listing @Nullable [] listings;

    News(long known, long version, List<ListingPage> pages) {
      this(known, version, pages, null);
    }

    private News(long known, long version, List<ListingPage> pages, Listing @Nullable [] listings) {
      this.known = known;
      this.version = version;
      this.pages = pages.toArray(new ListingPage[0]);
      this.listings = listings;
    }

    /** The first page may begin with listings that the asker has had already. */
    List<Listing> listings() {
      return listings != null
          ? List.of(listings)
          : Arrays.stream(pages).flatMap(page -> page.after(known).stream()).collect(toList());
    }

    News unpacked() {
      return new News(known, version, List.of(), listings().toArray(new Listing[0]));
    }
  }
}
