package io.multirail.fetch.transfer;

import io.multirail.block.Destination;
import io.multirail.fetch.connection.Request;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.memory.Landing;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.wire.TransferFrames;
import io.multirail.wire.TransferFrames.Failed;
import io.multirail.wire.TransferFrames.Opened;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** One request for a piece of a batch, and what its reply does to it. Under the peer's lock. */
final class PieceRequest implements Request {
  private final PeerContext peer;
  private final Batch batch;
  private final Piece piece;

  /** The most that its reply may bring. */
  private final int maxBytes;

  private final int expectedBytes;
  private int spillCreditBytes;
  private int payloadBytes;

  /** It has given up its spill credit, so that a slow peer holds up no other. */
  private boolean heldUp;

  private boolean claimed;

  /** Set while its reply is the one that lands. */
  private Landing.@Nullable Writer writer;

  PieceRequest(PeerContext peer, Batch batch, Piece piece, int maxBytes, int expectedBytes) {
    this.peer = peer;
    this.batch = batch;
    this.piece = piece;
    this.maxBytes = maxBytes;
    this.expectedBytes = expectedBytes;
    holdSpillCredit(batch.spills() ? expectedBytes : 0);
  }

  @Override
  public int bytes() {
    return expectedBytes;
  }

  @Override
  public boolean isSlice() {
    return !piece.isOpen();
  }

  @Override
  public ByteBuffer encode(int requestId) {
    return piece.isOpen()
        ? new TransferFrames.Open(requestId, maxBytes, batch.blockIds).encode()
        : new TransferFrames.Read(requestId, batch.leaseId(), piece.offset, piece.bytes).encode();
  }

  @Override
  public boolean isAnsweredBy(@Nullable Opened opened, int bytes) {
    if (opened == null) {
      return isSlice() && bytes == piece.bytes;
    }
    return piece.isOpen()
        && bytes == opened.payloadBytes()
        && bytes <= maxBytes
        && opened.layout.blockCount() == batch.blockIds.size();
  }

  @Override
  public Landing.@Nullable Writer onReplyBegan(@Nullable Opened opened, int bytes) {
    boolean hasPlace = !heldUp || peer.shared.hasPlaceFor(bytes, Destination.DISK);
    stopAwaiting();
    if (!hasPlace) {
      wantAgainIfOnly(0);
      return null;
    }
    claimed = batch.claim(piece);
    if (!claimed) {
      if (opened != null && opened.leaseId != Opened.NO_LEASE) {
        peer.unsentReleases.add(opened.leaseId);
      }
      return null;
    }
    if (opened != null) {
      peer.shared.noteSizes(opened.layout);
      if (bytes > 0 && !peer.shared.hasPlaceFor(bytes, batch.fetch.destination)) {
        batch.reopen("this process had no place for its bytes");
        return null;
      }
      batch.onOpened(opened);
      if (batch.isOver()) {
        return null;
      }
    }
    payloadBytes = bytes;
    batch.beginWriting();
    if (batch.spills() && bytes > 0) {
      holdSpillCredit(bytes);
      writer = new StagedReply(bytes);
    } else {
      writer = batch.landing().writerAt(start());
    }
    return writer;
  }

  @Override
  public boolean onReplyEnded(boolean whole, String railName) {
    Landing.Writer written = writer;
    if (written == null) {

      return false;
    }
    writer = null;
    // Not once its task has ended, or the totals would move after that task's last report.
    boolean ofUse = whole && !batch.isOver();
    batch.fetch.task.count(railName, ofUse ? payloadBytes : 0);
    if (ofUse && written instanceof StagedReply) {
      spill((StagedReply) written);
    } else if (whole) {
      onStored(null);
    } else {
      onCutShort();
    }
    return ofUse;
  }

  @Override
  public void onRefused(Failed reply) {
    boolean awaited = piece.is(Piece.State.ASKED) || piece.is(Piece.State.WANTED);
    if (awaited && !batch.isOver()) {
      if (reply.code == Failed.BUSY) {
        batch.onBusy(reply.message);
      } else if (reply.code == Failed.LEASE_GONE) {
        batch.reopen(reply.message);
      } else {
        String why = peer.address + " could not read a block: " + reply.message;
        batch.fail(new Cause(Code.BLOCK_UNAVAILABLE, why));
      }
    }
    onLost();
  }

  @Override
  public void onLost() {
    stopAwaiting();
    wantAgainIfOnly(0);
  }

  @Override
  public void onHeldUp() {
    if (spillCreditBytes > 0 && !claimed) {
      heldUp = true;
      peer.heldUpSpills++;
    }
    holdSpillCredit(0);
  }

  @Override
  public void onOverdue() {
    wantAgainIfOnly(1);
  }

  private void stopAwaiting() {
    piece.onNoLongerAwaited();
    holdSpillCredit(0);
    peer.heldUpSpills -= heldUp ? 1 : 0;
  }

  private void wantAgainIfOnly(int unanswered) {
    if (!batch.isOver() && piece.is(Piece.State.ASKED) && piece.unanswered() == unanswered) {
      batch.wantAgain(piece);
    }
  }

  private void spill(StagedReply staged) {
    Landing file = batch.landing();
    holdSpillCredit(payloadBytes);
    Runnable write =
        () -> {
          Throwable failure = staged.writeTo(file, start());
          peer.lock.change(() -> onStored(failure));
        };
    peer.lock.afterUnlock(
        () -> {
          try {
            Objects.requireNonNull(file.disk()).execute(write);
          } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            peer.lock.change(() -> onStored(noThread));
          }
        });
  }

  private void onStored(@Nullable Throwable failure) {
    holdSpillCredit(0);
    piece.moveTo(Piece.State.LANDED);
    batch.endWriting();
    if (failure == null) {
      batch.onLanded(start(), payloadBytes);
    } else {
      batch.fail(new Cause(Code.LOCAL_FAULT, "Could not write a spill file: " + failure));
    }
  }

  private void onCutShort() {
    holdSpillCredit(0);
    batch.endWriting();
    if (piece.isOpen()) {
      batch.reopen("the reply to its open was cut short");
    } else {
      piece.moveTo(Piece.State.ASKED);
      wantAgainIfOnly(Math.min(1, piece.unanswered()));
    }
  }

  private void holdSpillCredit(int bytes) {
    if (bytes != spillCreditBytes) {
      peer.shared.spillCredit.take((long) bytes - spillCreditBytes);
      spillCreditBytes = bytes;
    }
  }

  private long start() {
    return piece.isOpen() ? 0 : piece.offset;
  }
}
