package io.multirail.fetch.shared;

import io.multirail.config.EngineOptions;
import io.multirail.wire.Advertisement;
import java.util.ArrayList;
import java.util.List;

/** What the transfers, paths and connections of one peer have in common. Under that peer's lock. */
public final class PeerContext {
  public final FetcherContext shared;
  public final EngineOptions options;
  public final PeerLock lock;
  public final ConnectionBudget.Account account;
  public final ColdStart coldStart;
  public final PeerLimits limits;

  /** Leases that have ended. The peer is told at the end of the change, or once it is connected. */
  public final List<Long> unsentReleases = new ArrayList<>();

  /** The latest that is known of the peer's rails. */
  public Advertisement address;

  /** Slices of spilled batches that are long in coming. No more are asked for meanwhile. */
  public int heldUpSpills;

  private volatile long lastDeliveryNanos;
  private volatile boolean hasDelivered;

  public PeerContext(
      FetcherContext shared, PeerLock lock, Advertisement address, Runnable giveUpConnections) {
    this.shared = shared;
    this.lock = lock;
    this.address = address;
    options = shared.options;
    account = shared.budget.new Account(lock, giveUpConnections);
    coldStart = new ColdStart(options.stallNanos);
    limits = new PeerLimits(options.idleNanos);
  }

  /** The paths follow at the end of the change. An old revision is ignored. */
  public void learn(Advertisement news) {
    if (address.revision > 0
        && news.processId.equals(address.processId)
        && news.supersedes(address)) {
      address = news;
    }
  }

  public long nowNanos() {
    return lock.nowNanos();
  }

  /** Only for what brings a batch nearer to its end, and so cannot recur for ever. */
  public void onDelivery() {
    lastDeliveryNanos = nowNanos();
    hasDelivered = true;
  }

  /** That time, or the last delivery's if that came later. Any thread may ask. */
  public long lastDeliveryAfter(long nanos) {
    return hasDelivered && lastDeliveryNanos - nanos > 0 ? lastDeliveryNanos : nanos;
  }
}
