package io.multirail.fetch.transfer;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.wire.Advertisement;
import java.util.List;
import java.util.function.Consumer;

/** One call for blocks: whose it is, and who hears of them. Called outside the peer's lock. */
public interface Order {
  /** Where a failure's fault lies. */
  enum Fault {
    PEER_UNREACHED,
    BLOCK_UNAVAILABLE,
    LOCAL
  }

  /** Equal for the orders of one task. Called under the lock too. */
  Object task();

  /** Called under the lock too. */
  Destination destination();

  /** The receiver owns {@code data}. */
  void deliver(String blockId, BlockData data);

  /** Asks its owner for the peer's present rails. {@code found} may be called on any thread. */
  void lookUpAgain(Consumer<Advertisement> found);

  void fail(List<String> blockIds, Fault fault, String why);
}
