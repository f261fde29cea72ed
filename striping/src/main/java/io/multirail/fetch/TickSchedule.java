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
  /** A tick has two halves, since a thread stuck in one peer's read starves the others' too. */
  interface Member {
    /** Returns whether a transport thread is stuck. */
    boolean look();

    void tick(boolean stuck);
  }

  @GuardedBy("this")
  private Set<Member> next = new LinkedHashSet<>();

  @GuardedBy("this")
  private final Map<Member, Long> alarmOf = new HashMap<>();

  @GuardedBy("this")
  private final PriorityQueue<Map.Entry<Member, Long>> alarms =
      new PriorityQueue<>((one, other) -> Long.signum(one.getValue() - other.getValue()));

  synchronized void include(Member member) {
    next.add(member);
  }

  /** Includes it in the first round after that time, unless an earlier alarm is set. */
  synchronized void includeAt(long nanos, Member member) {
    Long set = alarmOf.get(member);
    if (set == null || nanos - set < 0) {
      alarmOf.put(member, nanos);
      alarms.add(Map.entry(member, nanos));
    }
  }

  /** One thread at a time, holding no peer's lock. */
  void run(long nowNanos) {
    Set<Member> due = takeDue(nowNanos);
    boolean anyStuck = false;
    for (Member member : due) {
      anyStuck |= member.look();
    }
    boolean stuck = anyStuck;
    due.forEach(member -> PeerLock.runAlone(() -> member.tick(stuck)));
  }

  private synchronized Set<Member> takeDue(long nowNanos) {
    Set<Member> due = next;
    next = new LinkedHashSet<>();
    while (!alarms.isEmpty() && alarms.element().getValue() - nowNanos < 0) {
      Map.Entry<Member, Long> alarm = alarms.remove();
      if (alarmOf.remove(alarm.getKey(), alarm.getValue())) {
        due.add(alarm.getKey());
      }
    }
    return due;
  }
}
