package io.multirail.fetch.shared;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.config.EngineOptions;

/**
 * Caps outgoing connections. Only a connection that a peer cannot do without displaces another:
 * first a peer's spare one, and then those of the peer that has been idle longest.
 */
public final class ConnectionBudget implements SharedResource {
  /** What a connection is wanted for. */
  public enum Need {
    /** A peer with work has no other. It waits in line if there is no room. */
    FIRST,
    /** More speed. It is made only if there is room. */
    EXTRA,
    /** Telling a dead path from a paused peer. Some room is kept for this. */
    CHECK
  }

  /** What a peer could give up. */
  public enum Offer {
    NOTHING,
    A_SPARE,
    ALL
  }

  /** One peer's part. Called under that peer's lock. */
  public final class Account {
    private final PeerLock peer;
    private final Runnable giveUp;
    private int held;
    private Offer offer = Offer.NOTHING;
    private volatile boolean waits;

    /** {@code giveUp} closes what the peer offers by then. */
    Account(PeerLock peer, Runnable giveUp) {
      this.peer = peer;
      this.giveUp = giveUp;
    }

    public boolean tryTake(Need need) {
      if (need == Need.EXTRA && (!waiting.isEmpty() || taken >= ordinaryCap())) {
        return false;
      }
      synchronized (ConnectionBudget.this) {
        boolean behindOthers = need == Need.FIRST && !waiting.isEmpty() && !peer.hasTurn();
        if (behindOthers || taken >= (need == Need.CHECK ? cap : ordinaryCap())) {
          if (need != Need.EXTRA) {
            waits = true;
            waiting.join(this);
          }
          return false;
        }
        count(1);
      }
      stopWaiting();
      return true;
    }

    public void giveBack() {
      synchronized (ConnectionBudget.this) {
        count(-1);
      }
    }

    public int held() {
      return held;
    }

    public boolean waits() {
      return waits;
    }

    public void stopWaiting() {
      if (waits) {
        waits = false;
        waiting.leave(this);
      }
    }

    public void offer(Offer next) {
      if (next != offer && offer != Offer.NOTHING) {
        lineOf(offer).leave(this);
      }
      if (next != offer && next != Offer.NOTHING) {
        lineOf(next).join(this);
      }
      offer = next;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the budget's lock.
    private void count(int change) {
      connectedPeers -= Integer.signum(held);
      held += change;
      connectedPeers += Integer.signum(held);
      taken += change;
    }
  }

  private static final int TICKS_AT_HOST_LIMIT = 5 * EngineOptions.TICKS_PER_STALL_TIMEOUT;

  private final int fullCap;
  private final WaitingLine<Account> waiting = new WaitingLine<>();
  private final WaitingLine<Account> withSpares = new WaitingLine<>();
  private final WaitingLine<Account> idle = new WaitingLine<>();

  // Written under this object's lock.
  private volatile int cap;
  private volatile int taken;
  private volatile int connectedPeers;

  @GuardedBy("this")
  private int ticksUntilFullCap;

  ConnectionBudget(int cap) {
    fullCap = cap;
    this.cap = cap;
  }

  public int taken() {
    return taken;
  }

  public int connectedPeers() {
    return connectedPeers;
  }

  /** The host has run out. For a while, an eighth of what is held is left to the host program. */
  public synchronized void onHostLimit() {
    cap = Math.max(1, Math.min(cap, taken - taken / 8));
    ticksUntilFullCap = TICKS_AT_HOST_LIMIT;
  }

  public synchronized void tick() {
    if (ticksUntilFullCap > 0 && --ticksUntilFullCap == 0) {
      cap = fullCap;
    }
  }

  @Override
  public boolean isDue() {
    return !waiting.isEmpty()
        && (taken < ordinaryCap() || !withSpares.isEmpty() || !idle.isEmpty());
  }

  @Override
  public void serveNext() {
    if (taken < ordinaryCap()) {
      Account next = waiting.next();
      if (next != null) {
        next.waits = false;
        next.peer.takeTurn();
      }
      return;
    }
    Account giver = withSpares.isEmpty() ? idle.next() : withSpares.next();
    if (giver != null) {
      giver.peer.change(
          () -> {
            giver.offer(Offer.NOTHING);
            giver.giveUp.run();
          });
    }
  }

  private int ordinaryCap() {
    int all = cap;
    return Math.max(1, all - 1 - all / 64);
  }

  private WaitingLine<Account> lineOf(Offer offer) {
    return offer == Offer.ALL ? idle : withSpares;
  }
}
