package io.multirail.rdma.pool;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What the connections of one direction hold, over all rails. Any thread may call it. */
public final class ConnectionRoom {
  /** This part is kept for those that are coming or going. */
  private static final int PART_FOR_PASSING = 8;

  final PinBudget.Use use;

  /** Of the open rails. One's idle slabs may be the room that another needs. */
  final Set<RegionPool> pools = ConcurrentHashMap.newKeySet();

  final AtomicLong heldBytes = new AtomicLong();
  final AtomicInteger connections = new AtomicInteger();

  private final long shareBytes;
  private volatile long roomBytes;

  ConnectionRoom(PinBudget.Use use, long shareBytes) {
    this.use = use;
    this.shareBytes = shareBytes;
    roomBytes = shareBytes;
  }

  public int connections() {
    return connections.get();
  }

  public boolean isCrowded() {
    return connections.get() > 1 && heldBytes.get() > roomBytes - roomBytes / PART_FOR_PASSING;
  }

  /**
   * The card pins more than we estimate, so what is held now is all that fits, until {@link
   * #forgetRefusal}. Returns false, and changes nothing, if there is no connection to spare.
   */
  public boolean shrink() {
    if (connections.get() <= 1) {
      return false;
    }
    roomBytes = Math.min(roomBytes, heldBytes.get());
    return true;
  }

  public void forgetRefusal() {
    roomBytes = shareBytes;
  }
}
