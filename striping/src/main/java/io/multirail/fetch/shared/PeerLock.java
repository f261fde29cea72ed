package io.multirail.fetch.shared;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns all the state of one peer. It covers only decisions: payloads move, listeners are called and
 * other peers are woken outside it, so no thread ever holds two. Any thread may make a change.
 */
public final class PeerLock {
  private static final Logger LOG = LoggerFactory.getLogger(PeerLock.class);

  private final LongSupplier clock;
  private final Runnable dispatch;
  private final Consumer<Throwable> recover;
  private final Runnable wakeOthers;
  private List<Runnable> deferred = new ArrayList<>();
  private long nowNanos;
  private boolean hasTurn;

  /**
   * {@code dispatch} ends each change under the lock, and {@code recover} one that has thrown.
   * {@code wakeOthers} follows outside it.
   */
  public PeerLock(
      LongSupplier clock, Runnable dispatch, Consumer<Throwable> recover, Runnable wakeOthers) {
    this.recover = recover;
    this.clock = clock;
    this.dispatch = dispatch;
    this.wakeOthers = wakeOthers;
    nowNanos = clock.getAsLong();
  }

  /** Makes the change, dispatches, and runs what was deferred outside the lock. Never throws. */
  public void change(Runnable change) {
    change(change, false);
  }

  /** Lets a peer that has waited in a line go ahead of those that have not. */
  void takeTurn() {
    change(() -> {}, true);
  }

  /** Looks at the peer's state, and changes nothing. */
  public synchronized <T> T read(Supplier<T> look) {
    return look.get();
  }

  /** The time at which the current change began. */
  public long nowNanos() {
    return nowNanos;
  }

  public void afterUnlock(Runnable action) {
    deferred.add(action);
  }

  boolean hasTurn() {
    return hasTurn;
  }

  /** Runs one of several actions, none of which may keep the others from running. */
  public static void runAlone(Runnable action) {
    try {
      action.run();
    } catch (Throwable e) {
      LOG.error("A fetch listener, or the fetcher itself, threw", e);
    }
  }

  private void change(Runnable change, boolean inTurn) {
    List<Runnable> toRun = List.of();
    try {
      synchronized (this) {
        try {
          nowNanos = clock.getAsLong();
          hasTurn = inTurn;
          change.run();
          dispatch.run();
        } catch (Throwable e) {
          runAlone(() -> recover.accept(e));
          afterUnlock(
              () -> LOG.error("The fetcher threw, and gives up its fetches from that peer", e));
        } finally {
          if (!deferred.isEmpty()) {
            toRun = deferred;
            deferred = new ArrayList<>();
          }
        }
      }
    } finally {
      toRun.forEach(PeerLock::runAlone);
      wakeOthers.run();
    }
  }
}
