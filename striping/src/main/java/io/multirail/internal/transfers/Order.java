package io.multirail.internal.transfers;

import io.multirail.memory.BlockData;
import java.util.List;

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
  boolean toDisk();

  /** The receiver owns {@code data}. */
  void deliver(String blockId, BlockData data);

  void fail(List<String> blockIds, Fault fault, String why);
}
