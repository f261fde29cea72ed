package io.multirail.spark.fetch;

import io.multirail.wire.Advertisement;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Finds the rails behind the address that Spark names for a block. Neither method blocks. Their
 * futures end soon, and fail with a message for operators.
 */
public interface PeerDirectory {
  CompletableFuture<Advertisement> find(String host, int port, String executorId);

  /** Like {@link #find}, after no rail reached the peer: what is cached may be out of date. */
  CompletableFuture<Advertisement> findAgain(String host, int port, String executorId);

  /** Hands over the peer's present rails, if they can be had, while a fetch waits for a path. */
  @SuppressWarnings("FutureReturnValueIgnored") // A failure leaves the fetch as it is.
  default void refresh(
      String host,
      int port,
      String executorId,
      Advertisement known,
      Consumer<Advertisement> found) {
    findAgain(host, port, executorId).thenAccept(found);
  }

  /** What goes before Spark's block ids, for a peer that serves several executors. */
  default String idPrefix(int port, String executorId) {
    return "";
  }
}
