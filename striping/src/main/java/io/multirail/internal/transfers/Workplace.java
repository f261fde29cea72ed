package io.multirail.internal.transfers;

import io.multirail.internal.connections.PeerLock;
import io.multirail.internal.connections.Terms;
import java.util.function.LongConsumer;

/** What the batches of one peer have in common. Under that peer's lock. */
final class Workplace {
  final Terms terms;
  final PeerLock lock;
  final String peerName;
  final Spilling spilling;
  final BlockSizes sizes;
  final LongConsumer releaseLease;

  /** Slices of spilled batches that are long in coming. No more are asked for meanwhile. */
  int heldUpSpills;

  private volatile long lastDeliveryNanos;
  private volatile boolean hasDelivered;

  Workplace(
      Terms terms,
      PeerLock lock,
      String peerName,
      Spilling spilling,
      BlockSizes sizes,
      LongConsumer releaseLease) {
    this.terms = terms;
    this.lock = lock;
    this.peerName = peerName;
    this.spilling = spilling;
    this.sizes = sizes;
    this.releaseLease = releaseLease;
  }

  /** Only for what brings a batch nearer to its end, and so cannot recur for ever. */
  void onDelivery() {
    lastDeliveryNanos = lock.nowNanos();
    hasDelivered = true;
  }

  long lastDeliveryAfter(long nanos) {
    return hasDelivered && lastDeliveryNanos - nanos > 0 ? lastDeliveryNanos : nanos;
  }
}
