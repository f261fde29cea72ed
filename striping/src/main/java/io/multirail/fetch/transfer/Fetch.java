package io.multirail.fetch.transfer;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.OutstandingBlocks;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.rail.Cause;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Owns the end of one call for blocks. Every report to its listener passes through here, and so
 * does its deadline: the peer timeout after it arrived, or after the peer last delivered. Any
 * thread may call it, outside the peer's lock.
 */
public final class Fetch {
  final TaskTally task;
  final Destination destination;
  public final FetchListener listener;
  private final OutstandingBlocks outstanding;
  private final Consumer<Fetch> onEnd;
  private volatile long waitingSinceNanos;

  /** Null until it has been handed to one. */
  volatile @Nullable PeerContext peer;

  /** {@code onEnd} is called once nothing is outstanding, perhaps more than once. */
  public Fetch(
      TaskTally task,
      List<String> blockIds,
      Destination destination,
      FetchListener listener,
      long arrivedNanos,
      Consumer<Fetch> onEnd) {
    this.task = task;
    this.destination = destination;
    this.listener = listener;
    this.onEnd = onEnd;
    outstanding = new OutstandingBlocks(blockIds);
    waitingSinceNanos = arrivedNanos;
  }

  /** Ends it without a word. */
  public void cancel() {
    outstanding.takeAll();
    onEnd.accept(this);
  }

  public long waitingSinceNanos() {
    PeerContext from = peer;
    return from == null ? waitingSinceNanos : from.lastDeliveryAfter(waitingSinceNanos);
  }

  /** Until then it only queued behind this process's other fetches, and those moved. */
  public void excuseWaitUntil(long nanos) {
    waitingSinceNanos = nanos;
  }

  public void failRest(Cause why) {
    report(outstanding.takeAll(), why);
  }

  public void fail(List<String> blockIds, Cause why) {
    report(outstanding.take(blockIds), why);
  }

  boolean isOver() {
    return outstanding.isEmpty();
  }

  /** Takes over {@code data}. */
  void deliver(String blockId, BlockData data) {
    if (outstanding.take(blockId)) {
      endIfDone();
      listener.onBlock(blockId, data);
    } else {
      data.close();
    }
  }

  private void report(List<String> taken, Cause why) {
    endIfDone();
    if (!taken.isEmpty()) {
      FetchException failure = new FetchException(why, waitingSinceNanos());
      PeerLock.runAlone(() -> listener.onFailure(taken, failure));
    }
  }

  private void endIfDone() {
    if (isOver()) {
      onEnd.accept(this);
    }
  }
}
