package io.multirail.block;

import io.multirail.wire.Advertisement;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Hears of each block of a fetch exactly once, in any order. Transport threads call it, several at
 * once and perhaps before {@code fetch} returns, so it must not block.
 */
public interface FetchListener {
  /** A whole block. The listener owns {@code data} and must close it. */
  void onBlock(String blockId, BlockData data);

  /** These blocks will not come over the rails. */
  void onFailure(List<String> blockIds, FetchException cause);

  /**
   * No path to the peer answers, so its rails may have changed. A listener that can find its
   * present advertisement hands that to {@code found}, later and on any thread.
   */
  default void lookUpAgain(Consumer<Advertisement> found) {}

  /**
   * By {@link System#nanoTime}, since when it has waited for these blocks, if that began before the
   * fetch. The deadline counts from then.
   */
  default OptionalLong waitingSinceNanos() {
    return OptionalLong.empty();
  }
}
