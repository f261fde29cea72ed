package io.multirail.fetch.transfer;

import io.multirail.block.Destination;
import io.multirail.fetch.connection.Request;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.rail.Cause;
import io.multirail.wire.Protocol;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished fetches from one peer: opens them, cuts them into slices, lands the replies and
 * asks again for what was lost. It knows nothing of paths. Under the peer's lock.
 */
public final class PeerTransfers {
  private final PeerContext peer;
  private final WorkQueue work = new WorkQueue();
  private final Predicate<Batch> mayAskForSlice = this::mayAskForSlice;

  public PeerTransfers(PeerContext peer) {
    this.peer = peer;
  }

  /** The fetch is asked here, under the lock, so that its task's end cannot miss it. */
  public void add(Fetch fetch, List<String> blockIds) {
    fetch.peer = peer;
    for (int at = 0; at < blockIds.size() && !fetch.isOver(); at += Protocol.MAX_BLOCKS_PER_OPEN) {
      int end = Math.min(blockIds.size(), at + Protocol.MAX_BLOCKS_PER_OPEN);
      work.add(new Batch(peer, work, fetch, blockIds.subList(at, end), 1));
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
    Destination destination = batch.fetch.destination;
    int maxBytes = eagerBytes;
    int expectedBytes = eagerBytes;
    if (!batch.mayComeWithOpen() || !peer.shared.hasPlaceFor(eagerBytes, destination)) {
      maxBytes = 0;
    } else if (hopedBytes > eagerBytes
        && destination != Destination.DISK
        && peer.shared.landings.roomBytes() > hopedBytes) {
      maxBytes = hopedBytes;
      expectedBytes =
          (int) Math.min(hopedBytes, peer.shared.meanBlockBytes * batch.blockIds.size());
    }
    return new PieceRequest(peer, batch, batch.takeOpen(), maxBytes, expectedBytes);
  }

  /** The next slice, or null if the spill disk has just run out of credit. */
  public @Nullable Request takeSlice(int maxBytes) {
    Batch batch = work.first(mayAskForSlice);
    if (batch == null) {
      return null;
    }
    Piece slice = batch.takeSlice(maxBytes);
    work.onAsked(batch, slice.bytes);
    return new PieceRequest(peer, batch, slice, slice.bytes, slice.bytes);
  }

  public @Nullable Fetch oldestFetch() {
    Batch batch = work.first(any -> true);
    return batch == null ? null : batch.fetch;
  }

  public void cancel(TaskTally task) {
    work.allOf(task).forEach(Batch::cancel);
  }

  public void fail(Fetch fetch, Cause why) {
    work.allOf(fetch.task).stream()
        .filter(batch -> batch.fetch.equals(fetch))
        .forEach(batch -> batch.fail(why));
  }

  public void failAll(Cause why) {
    work.all().forEach(batch -> batch.fail(why));
  }

  private boolean mayAskForSlice(Batch batch) {
    return batch.needsSlice()
        && (!batch.spills()
            || (peer.heldUpSpills == 0 && peer.shared.spillCredit.admitsOrQueues(peer.lock)));
  }
}
