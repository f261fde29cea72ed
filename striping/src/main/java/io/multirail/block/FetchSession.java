package io.multirail.block;

import io.multirail.wire.Advertisement;
import java.util.List;
import java.util.Map;

/** The fetches of one task. Rails are shared fairly between sessions. Any thread may call it. */
public interface FetchSession extends AutoCloseable {
  /** Never blocks. If it throws, the fetch has not begun and the listener hears nothing. */
  void fetch(
      Advertisement peer, List<String> blockIds, Destination destination, FetchListener listener);

  /** Into the engine's memory. */
  default void fetch(Advertisement peer, List<String> blockIds, FetchListener listener) {
    fetch(peer, blockIds, Destination.PAGES, listener);
  }

  /** By rail, the payload that has come so far. */
  Map<String, Long> fetchedBytes();

  /**
   * Cancels what is unfinished and frees what it held. Its listeners hear no more, except for a
   * call that another thread is already making.
   */
  @Override
  void close();
}
