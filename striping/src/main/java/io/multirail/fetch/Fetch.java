package io.multirail.fetch;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.OutstandingBlocks;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.fetch.transfer.Order;
import io.multirail.wire.Advertisement;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Owns the end of one call for blocks. Every report to its listener passes through here, and so
 * does its deadline: the peer timeout after it arrived, or after the peer last delivered. Nothing
 * else moves that. Any thread may call it.
 */
final class Fetch implements Order {
  private final Object task;
  private final Destination destination;
  private final FetchListener listener;
  private final OutstandingBlocks outstanding;
  private final Consumer<Fetch> onEnd;
  private volatile long waitingSinceNanos;

  /** Null until it has been handed to one. */
  private volatile @Nullable Peer peer;

  /** {@code onEnd} is called once nothing is outstanding, perhaps more than once. */
  Fetch(
      Object task,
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

  void start(Peer from, List<String> blockIds) {
    peer = from;
    from.fetch(this, blockIds, () -> !outstanding.isEmpty());
  }

  /** Ends it without a word, and returns the peer that may still be working on it. */
  Optional<Peer> cancel() {
    outstanding.takeAll();
    onEnd.accept(this);
    return Optional.ofNullable(peer);
  }

  /** Takes no lock. */
  boolean hasWaitedSince(long cutoffNanos) {
    return waitingSinceNanos() - cutoffNanos <= 0;
  }

  /**
   * Ends it, unless it only queues behind this process's other fetches and those move.
   *
   * @param anyDeliveryNanos when any peer last delivered
   */
  void expire(long cutoffNanos, long anyDeliveryNanos, String silence) {
    Peer from = peer;
    if (from != null && anyDeliveryNanos - cutoffNanos > 0 && from.waitsForCredit()) {
      waitingSinceNanos = anyDeliveryNanos;
      return;
    }
    if (from != null) {
      from.expire(this, silence);
    }
    failRest(Fault.PEER_UNREACHED, "The peer " + silence);
  }

  void failRest(Fault fault, String why) {
    report(outstanding.takeAll(), fault, why);
  }

  @Override
  public Object task() {
    return task;
  }

  @Override
  public Destination destination() {
    return destination;
  }

  @Override
  public void deliver(String blockId, BlockData data) {
    if (outstanding.take(blockId)) {
      endIfDone();
      listener.onBlock(blockId, data);
    } else {
      data.close();
    }
  }

  @Override
  public void lookUpAgain(Consumer<Advertisement> found) {
    listener.lookUpAgain(found);
  }

  @Override
  public void fail(List<String> blockIds, Fault fault, String why) {
    report(outstanding.take(blockIds), fault, why);
  }

  private void report(List<String> taken, Fault fault, String why) {
    endIfDone();
    if (!taken.isEmpty()) {
      FetchException cause = new FetchException(reasonOf(fault), why, waitingSinceNanos());
      PeerLock.runAlone(() -> listener.onFailure(taken, cause));
    }
  }

  private void endIfDone() {
    if (outstanding.isEmpty()) {
      onEnd.accept(this);
    }
  }

  private long waitingSinceNanos() {
    Peer from = peer;
    long since = waitingSinceNanos;
    return from == null ? since : from.lastDeliveryAfter(since);
  }

  private static FetchException.Reason reasonOf(Fault fault) {
    switch (fault) {
      case PEER_UNREACHED:
        return FetchException.Reason.NO_RAIL;
      case BLOCK_UNAVAILABLE:
        return FetchException.Reason.BLOCK_UNAVAILABLE;
      default:
        return FetchException.Reason.LOCAL;
    }
  }
}
