package io.multirail.fetch;

import static java.util.stream.Collectors.toList;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.fetch.transfer.Order;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Ends the fetches that have waited too long, whatever state their peers are in. Thread-safe. */
final class Deadlines {
  private final long timeoutNanos;

  @GuardedBy("this")
  private final Set<Fetch> unfinished = new LinkedHashSet<>();

  // Of the thread that ticks.
  private long deliveredBytes;
  private long deliveredNanos;

  Deadlines(long timeoutNanos, long nowNanos) {
    this.timeoutNanos = timeoutNanos;
    deliveredNanos = nowNanos - timeoutNanos;
  }

  synchronized void add(Fetch fetch) {
    unfinished.add(fetch);
  }

  synchronized void remove(Fetch fetch) {
    unfinished.remove(fetch);
  }

  /** One thread at a time. {@code fetchedBytes} is the sum over all peers so far. */
  void tick(long fetchedBytes, long nowNanos) {
    deliveredNanos = fetchedBytes == deliveredBytes ? deliveredNanos : nowNanos;
    deliveredBytes = fetchedBytes;
    long cutoff = nowNanos - timeoutNanos;
    for (Fetch late : matching(fetch -> fetch.hasWaitedSince(cutoff))) {
      String silence =
          "has not answered for " + TimeUnit.NANOSECONDS.toSeconds(timeoutNanos) + " s";
      PeerLock.runAlone(() -> late.expire(cutoff, deliveredNanos, silence));
    }
  }

  /** No tick follows. */
  void failAll(String why) {
    matching(any -> true).forEach(fetch -> fetch.failRest(Order.Fault.LOCAL, why));
  }

  private synchronized List<Fetch> matching(Predicate<Fetch> test) {
    return unfinished.stream().filter(test).collect(toList());
  }
}
