package io.multirail.spark.registry;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The driver's register of executors, wherever it is asked from. Neither method blocks. */
public interface Listings {
  /** What was published after {@code version}; start with 0. */
  CompletableFuture<News> since(int version);

  /** Completes when that executor has published, or is known to be gone. */
  CompletableFuture<Listing> await(String executorId);

  /** Listings, and the version to ask from next time. */
  final class News implements Serializable {
    int version;

    /** The versions of the listings that still hold. */
    BitSet current = new BitSet();

    /** Each is packed once for all who ask, so it may begin with listings already known. */
    final List<byte[]> pages = new ArrayList<>();

    List<Listing> listingsAfter(int known) {
      return pages.stream()
          .flatMap(page -> Arrays.stream((Listing[]) Messages.unpack(page)))
          .filter(listing -> listing.version > known)
          .collect(toList());
    }
  }
}
