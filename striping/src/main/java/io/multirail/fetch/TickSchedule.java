package io.multirail.fetch;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.fetch.shared.PeerLock;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

/** Whom the next tick visits. The others cost it nothing. Any thread may add to it. */
final class TickSchedule {

  @GuardedBy("this")
  private Set<Peer> next = new LinkedHashSet<>();

  @GuardedBy("this")
  private final Map<Peer, Long> alarmOf = new HashMap<>();

  @GuardedBy("this")
  private final PriorityQueue<Map.Entry<Peer, Long>> alarms =
      new PriorityQueue<>((one, other) -> Long.signum(one.getValue() - other.getValue()));

  synchronized void include(Peer peer) {
    next.add(peer);
  }

  /** Includes it in the first round after that time, unless an earlier alarm is set. */
  synchronized void includeAt(long nanos, Peer peer) {
    Long set = alarmOf.get(peer);
    if (set == null || nanos - set < 0) {
      alarmOf.put(peer, nanos);
      alarms.add(Map.entry(peer, nanos));
    }
  }

  /**
   * A tick has two halves, since a thread stuck in one peer's read starves the others' too. One
   * thread at a time, holding no peer's lock.
   */
  void run(long nowNanos) {
    Set<Peer> due = takeDue(nowNanos);
    boolean anyStuck = false;
    for (Peer peer : due) {
      anyStuck |= peer.look();
    }
    boolean stuck = anyStuck;
    due.forEach(peer -> PeerLock.runAlone(() -> peer.tick(stuck)));
  }

  private synchronized Set<Peer> takeDue(long nowNanos) {
    Set<Peer> due = next;
    next = new LinkedHashSet<>();
    while (!alarms.isEmpty() && alarms.element().getValue() - nowNanos < 0) {
      Map.Entry<Peer, Long> alarm = alarms.remove();
      if (alarmOf.remove(alarm.getKey(), alarm.getValue())) {
        due.add(alarm.getKey());
      }
    }
    return due;
  }
}
