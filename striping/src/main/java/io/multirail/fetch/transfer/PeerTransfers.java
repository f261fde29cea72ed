package io.multirail.fetch.transfer;

import io.multirail.block.Destination;
import io.multirail.fetch.connection.Request;
import io.multirail.fetch.shared.BlockSizes;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.fetch.shared.SpillCredit;
import io.multirail.fetch.shared.Terms;
import io.multirail.wire.Protocol;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished fetches from one peer: opens them, cuts them into slices, lands the replies and
 * asks again for what was lost. It knows nothing of paths. Under the peer's lock.
 */
public final class PeerTransfers {
  private final Workplace place;
  private final WorkQueue work = new WorkQueue();
  private final Predicate<Batch> mayAskForSlice = this::mayAskForSlice;
  private final Batch.Owner batchEvents =
      new Batch.Owner() {
        @Override
        public void onOver(Batch batch) {
          work.remove(batch);
        }

        @Override
        public void reopen(Order order, List<String> blockIds, int attempt) {
          work.add(new Batch(place, this, order, blockIds, attempt));
        }
      };

  public PeerTransfers(
      Terms terms,
      PeerLock lock,
      String peerName,
      SpillCredit spilling,
      BlockSizes sizes,
      LongConsumer releaseLease) {
    place = new Workplace(terms, lock, peerName, spilling, sizes, releaseLease);
  }

  public void add(Order order, List<String> blockIds) {
    for (int at = 0; at < blockIds.size(); at += Protocol.MAX_BLOCKS_PER_OPEN) {
      int end = Math.min(blockIds.size(), at + Protocol.MAX_BLOCKS_PER_OPEN);
      work.add(new Batch(place, batchEvents, order, blockIds.subList(at, end), 1));
    }
  }

  public boolean isEmpty() {
    return work.isEmpty();
  }

  public int batchCount() {
    return work.all().size();
  }

  /** The bytes not yet asked for, taking each batch of unknown size as {@code unopenedBytes}. */
  public long backlogBytes(int unopenedBytes) {
    return work.backlogBytes(unopenedBytes);
  }

  public boolean needsOpen() {
    return work.first(Batch::needsOpen) != null;
  }

  /** If only the spill disk holds a slice back, the peer dispatches again once it does not. */
  public boolean needsSlice() {
    return work.first(mayAskForSlice) != null;
  }

  /**
   * The next open. It brings the bytes too if they are no more than {@code eagerBytes}, or than
   * {@code hopedBytes} while memory is ample.
   */
  public Request takeOpen(int eagerBytes, int hopedBytes) {
    Batch batch = Objects.requireNonNull(work.first(Batch::needsOpen));
    Destination destination = batch.order.destination();
    int maxBytes = eagerBytes;
    int expectedBytes = eagerBytes;
    if (!batch.mayComeWithOpen() || !place.spilling.hasPlaceFor(eagerBytes, destination)) {
      maxBytes = 0;
    } else if (hopedBytes > eagerBytes
        && destination != Destination.DISK
        && place.spilling.landings.roomBytes() > hopedBytes) {
      maxBytes = hopedBytes;
      expectedBytes = (int) Math.min(hopedBytes, place.sizes.expectedBytes(batch.blockIds.size()));
    }
    return new PieceRequest(place, batch, batch.takeOpen(), maxBytes, expectedBytes);
  }

  /** The next slice, or null if the spill disk has just run out of credit. */
  public @Nullable Request takeSlice(int maxBytes) {
    Batch batch = work.first(mayAskForSlice);
    if (batch == null) {
      return null;
    }
    Piece slice = batch.takeSlice(maxBytes);
    work.onAsked(batch, slice.bytes);
    return new PieceRequest(place, batch, slice, slice.bytes, slice.bytes);
  }

  public @Nullable Order oldestOrder() {
    Batch batch = work.first(any -> true);
    return batch == null ? null : batch.order;
  }

  public void cancel(Object task) {
    work.allOf(task).forEach(Batch::cancel);
  }

  public void fail(Order order, Order.Fault fault, String why) {
    work.allOf(order.task()).stream()
        .filter(batch -> batch.order.equals(order))
        .forEach(batch -> batch.fail(fault, why));
  }

  /** That time, or the last delivery's if that came later. Any thread may ask. */
  public long lastDeliveryAfter(long nanos) {
    return place.lastDeliveryAfter(nanos);
  }

  public void failAll(Order.Fault fault, String why) {
    work.all().forEach(batch -> batch.fail(fault, why));
  }

  private boolean mayAskForSlice(Batch batch) {
    return batch.needsSlice()
        && (!batch.spills()
            || (place.heldUpSpills == 0 && place.spilling.credit.admitsOrQueues(place.lock)));
  }
}
