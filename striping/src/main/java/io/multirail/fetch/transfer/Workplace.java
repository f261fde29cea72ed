package io.multirail.fetch.transfer;

import io.multirail.fetch.shared.BlockSizes;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.fetch.shared.SpillCredit;
import io.multirail.fetch.shared.Terms;
import java.util.function.LongConsumer;

/** What the batches of one peer have in common. Under that peer's lock. */
final class Workplace {
  final Terms terms;
  final PeerLock lock;
  final String peerName;
  final SpillCredit spilling;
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
      SpillCredit spilling,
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
