package io.multirail.fetch.transfer;

import io.multirail.block.BlockData;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.memory.Landing;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.wire.BatchLayout;
import io.multirail.wire.TransferFrames.Opened;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Blocks that are opened together and fetched as one range, in slices. Under the peer's lock. */
final class Batch {

  private enum State {
    UNOPENED,
    OPENED,
    OVER
  }

  private static final int MAX_OPENS = 8;
  private static final int BUSY_PAUSES_PER_STALL_TIMEOUT = 20;

  final Fetch fetch;
  final List<String> blockIds;
  private final PeerContext peer;
  private final WorkQueue queue;
  private final int attempt;

  /** The blocks that the fetch has not heard of. */
  private final BitSet unsettled = new BitSet();

  /** The open, or ranges that are wanted again. They go before the ranges never asked for. */
  private final ArrayDeque<Piece> wanted = new ArrayDeque<>(2);

  private State state = State.UNOPENED;
  private @Nullable Assembly assembly;
  private long leaseId = Opened.NO_LEASE;
  private long nextOffset;
  private long unaskedBytes;
  private int writers;
  private int busyReplies;
  private long firstBusyNanos;
  private long lastBusyNanos;

  Batch(PeerContext peer, WorkQueue queue, Fetch fetch, List<String> blockIds, int attempt) {
    this.peer = peer;
    this.queue = queue;
    this.fetch = fetch;
    this.blockIds = blockIds;
    this.attempt = attempt;
    unsettled.set(0, blockIds.size());
    wanted.add(new Piece(Piece.OPEN, 0));
  }

  boolean isOver() {
    return state == State.OVER;
  }

  boolean isOpened() {
    return assembly != null;
  }

  /** Bytes that came with an open and were lost are fetched in slices, which can be repeated. */
  boolean mayComeWithOpen() {
    return attempt == 1;
  }

  long leaseId() {
    return leaseId;
  }

  long unaskedBytes() {
    return unaskedBytes;
  }

  Landing landing() {
    return Objects.requireNonNull(assembly).landing;
  }

  boolean spills() {
    return assembly != null && assembly.landing.disk() != null;
  }

  boolean needsOpen() {
    return state == State.UNOPENED && !wanted.isEmpty() && !isBackingOff();
  }

  boolean needsSlice() {
    return unaskedBytes > 0 && !isBackingOff();
  }

  Piece takeOpen() {
    Piece open = wanted.remove();
    open.onAsked();
    return open;
  }

  Piece takeSlice(int maxBytes) {
    Piece slice = wanted.poll();
    if (slice == null) {
      slice = new Piece(nextOffset, (int) Math.min(maxBytes, unaskedBytes));
      nextOffset += slice.bytes;
    } else if (slice.bytes > maxBytes && slice.unanswered() == 0) {
      wanted.push(new Piece(slice.offset + maxBytes, slice.bytes - maxBytes));
      slice = new Piece(slice.offset, maxBytes);
    }
    unaskedBytes -= slice.bytes;
    slice.onAsked();
    return slice;
  }

  void wantAgain(Piece piece) {
    piece.moveTo(Piece.State.WANTED);
    wanted.add(piece);
    unaskedBytes += piece.bytes;
  }

  /** Gives the piece to a reply, unless another came first. */
  boolean claim(Piece piece) {
    if (isOver() || piece.is(Piece.State.LANDING) || piece.is(Piece.State.LANDED)) {
      return false;
    }
    if (piece.is(Piece.State.WANTED)) {
      wanted.remove(piece);
      unaskedBytes -= piece.bytes;
    }
    piece.moveTo(Piece.State.LANDING);
    return true;
  }

  /** It may be over afterwards. */
  void onOpened(Opened reply) {
    BatchLayout layout = reply.layout;
    leaseId = reply.leaseId;
    try {
      assembly = new Assembly(layout, peer.shared.landings.create(layout, fetch.destination));
    } catch (OutOfMemoryError e) {
      fail(new Cause(Code.LOCAL_FAULT, "No memory for blocks of " + peer.address + ": " + e));
      return;
    }
    state = State.OPENED;
    if (attempt == 1) {
      peer.onDelivery();
    }
    unaskedBytes = leaseId == Opened.NO_LEASE ? 0 : layout.totalBytes();
    BitSet unavailable = new BitSet();
    for (int block = 0; block < layout.blockCount(); block++) {
      if (!layout.isAvailable(block)) {
        unavailable.set(block);
      } else if (layout.start(block) == layout.end(block)) {
        deliver(block);
      }
    }
    if (!unavailable.isEmpty()) {
      String why = peer.address + " does not give out " + reply.problem;
      report(unavailable, new Cause(Code.BLOCK_UNAVAILABLE, why));
    }
  }

  /** The landing is kept until the matching {@link #endWriting}, whatever becomes of the batch. */
  void beginWriting() {
    writers++;
  }

  void endWriting() {
    writers--;
    freeIfUnused();
  }

  void onLanded(long offset, int bytes) {
    if (!isOver()) {
      busyReplies = 0;
      peer.onDelivery();
      Objects.requireNonNull(assembly).onLanded(offset, bytes, this::deliver);
      if (unsettled.isEmpty()) {
        cancel();
      }
    }
  }

  /** The server is at a limit, so the next request waits a little. */
  void onBusy(String message) {
    lastBusyNanos = peer.lock.nowNanos();
    firstBusyNanos = busyReplies++ > 0 ? firstBusyNanos : lastBusyNanos;
    if (lastBusyNanos - firstBusyNanos > peer.options.peerTimeoutNanos) {
      fail(new Cause(Code.PEER_SLOW, peer.address + " stays at a limit: " + message));
    }
  }

  void fail(Cause why) {
    if (!isOver()) {
      report((BitSet) unsettled.clone(), why);
      cancel();
    }
  }

  /** Ends the batch without a word to its fetch. */
  void cancel() {
    if (isOver()) {
      return;
    }
    state = State.OVER;
    queue.remove(this);
    if (leaseId != Opened.NO_LEASE) {
      peer.unsentReleases.add(leaseId);
    }
    freeIfUnused();
  }

  /** Starts the unfinished blocks afresh, so that bytes of two leases never mix. */
  void reopen(String why) {
    if (attempt == MAX_OPENS) {
      fail(new Cause(Code.NO_PATH, "Gave up on " + peer.address + " after many tries: " + why));
    } else if (!isOver() && !unsettled.isEmpty()) {
      queue.add(new Batch(peer, queue, fetch, idsOf(unsettled), attempt + 1));
    }
    cancel();
  }

  private boolean isBackingOff() {
    return busyReplies > 0
        && peer.lock.nowNanos() - lastBusyNanos
            < peer.options.stallNanos / BUSY_PAUSES_PER_STALL_TIMEOUT;
  }

  private void freeIfUnused() {
    if (isOver() && writers == 0 && assembly != null) {
      peer.lock.afterUnlock(assembly::freeRest);
    }
  }

  private void deliver(int block) {
    unsettled.clear(block);
    BlockData data = Objects.requireNonNull(assembly).handOver(block);
    peer.lock.afterUnlock(() -> fetch.deliver(blockIds.get(block), data));
  }

  private void report(BitSet blocks, Cause why) {
    if (!blocks.isEmpty()) {
      unsettled.andNot(blocks);
      peer.lock.afterUnlock(() -> fetch.fail(idsOf(blocks), why));
    }
  }

  private List<String> idsOf(BitSet blocks) {
    List<String> ids = new ArrayList<>();
    blocks.stream().forEach(block -> ids.add(blockIds.get(block)));
    return ids;
  }
}
