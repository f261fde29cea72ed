package io.multirail.fetch.shared;

import io.multirail.fetch.connection.ColdStart;
import io.multirail.wire.Advertisement;
import java.util.ArrayList;
import java.util.List;

/** What all the paths and connections to one peer have in common. Under that peer's lock. */
public final class PeerContext {
  public final FetcherContext commons;
  public final Terms terms;
  public final PeerLock lock;
  public final ConnectionBudget.Account account;
  public final ColdStart coldStart;
  public final PeerLimits serverRoom;

  /** Leases that have ended, with no connection yet to say so on. */
  public final List<Long> unsentReleases = new ArrayList<>();

  /** The latest that is known of the peer's rails. */
  public Advertisement address;

  public PeerContext(
      FetcherContext commons, PeerLock lock, Advertisement address, Runnable giveUpConnections) {
    this.commons = commons;
    this.lock = lock;
    this.address = address;
    terms = commons.terms;
    account = commons.budget.new Account(lock, giveUpConnections);
    coldStart = new ColdStart(terms.stallNanos);
    serverRoom = new PeerLimits(terms.idleNanos);
  }

  /** The paths follow at the end of the change. An old revision is ignored. */
  public void learn(Advertisement news) {
    if (address.revision() > 0
        && news.processId().equals(address.processId())
        && news.supersedes(address)) {
      address = news;
    }
  }

  public long nowNanos() {
    return lock.nowNanos();
  }
}
