package io.multirail.fetch;

import io.multirail.fetch.shared.PeerLock;
import io.multirail.fetch.transfer.Fetch;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Ends the fetches that have waited too long, whatever state their peers are in. Thread-safe. */
final class Deadlines {
  final Map<Fetch, Peer> unfinished = Collections.synchronizedMap(new LinkedHashMap<>());
  private final long timeoutNanos;

  // Of the thread that ticks.
  private long deliveredBytes;
  private long deliveredNanos;

  Deadlines(long timeoutNanos, long nowNanos) {
    this.timeoutNanos = timeoutNanos;
    deliveredNanos = nowNanos - timeoutNanos;
  }

  /** One thread at a time. {@code fetchedBytes} is the sum over all peers so far. */
  void tick(long fetchedBytes, long nowNanos) {
    deliveredNanos = fetchedBytes == deliveredBytes ? deliveredNanos : nowNanos;
    deliveredBytes = fetchedBytes;
    long cutoff = nowNanos - timeoutNanos;
    matching(fetch -> fetch.waitingSinceNanos() - cutoff <= 0)
        .forEach((fetch, peer) -> PeerLock.runAlone(() -> expire(fetch, peer, cutoff)));
  }

  /** No tick follows. */
  void failAll(Cause why) {
    matching(any -> true).keySet().forEach(fetch -> fetch.failRest(why));
  }

  private void expire(Fetch fetch, Peer peer, long cutoffNanos) {
    if (deliveredNanos - cutoffNanos > 0 && peer.waitsForCredit()) {
      fetch.excuseWaitUntil(deliveredNanos);
      return;
    }
    long seconds = TimeUnit.NANOSECONDS.toSeconds(timeoutNanos);
    Cause silence = new Cause(Code.PEER_SLOW, peer + " has not answered for " + seconds + " s");
    peer.expire(fetch, silence);
    fetch.failRest(silence);
  }

  private Map<Fetch, Peer> matching(Predicate<Fetch> test) {
    Map<Fetch, Peer> found = new LinkedHashMap<>();
    unfinished.forEach(
        (fetch, peer) -> {
          if (test.test(fetch)) {
            found.put(fetch, peer);
          }
        });
    return found;
  }
}
