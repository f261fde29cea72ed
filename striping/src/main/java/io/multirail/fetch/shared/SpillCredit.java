package io.multirail.fetch.shared;

import io.multirail.block.Destination;
import io.multirail.memory.Landings;

/**
 * Bounds the heap that replies take on their way to spill files. A slow disk then holds back the
 * requests for spilled batches, and no transport thread. Any thread may call it.
 */
public final class SpillCredit {
  private static final long LIMIT_BYTES = 16 << 20;

  public final Landings landings;

  /** Slices asked for, and replies not yet written. */
  public final Credit credit = new Credit(LIMIT_BYTES);

  public SpillCredit(Landings landings) {
    this.landings = landings;
  }

  public SharedResource awaited() {
    return credit;
  }

  /** Whether bytes that hold no credit, such as an open's, have a place. They may overdraw it. */
  public boolean hasPlaceFor(long bytes, Destination destination) {
    return credit.usedBytes() < 2 * LIMIT_BYTES
        || destination == Destination.HEAP
        || (destination == Destination.PAGES && landings.roomBytes() > bytes);
  }
}
