package io.multirail.spark.upload;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.serve.Block;
import io.multirail.spark.fetch.BlockHolder;
import io.multirail.spark.fetch.MissedException;
import io.multirail.spark.fetch.PeerRequests;
import io.multirail.spark.fetch.RailFetcher;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.FallbackReason;
import io.multirail.spark.serve.StoredBytes;
import io.multirail.spark.upload.UploadName.Step;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.storage.BlockId;

/**
 * Hands blocks to other executors, each on its caller's thread. It repeats its notice until the
 * block is stored, since the answers show whether the receiver lives and gets on.
 */
public final class Sender {
  private static final Duration NOTICE_INTERVAL = Duration.ofMillis(500);

  /** Makes the bytes of an upload into a block. */
  @FunctionalInterface
  interface Bytes {
    Block of(BlockId id, ManagedBuffer data, StoredBytes.Guard guard) throws IOException;
  }

  private final RailFetcher shared;
  private final String ownId;
  private final Predicate<BlockKind> carries;
  private final Bytes bytes;
  private final Serializer serializer;
  private final Map<UUID, Offer> offers = new ConcurrentHashMap<>();

  Sender(
      RailFetcher shared,
      String ownId,
      Predicate<BlockKind> carries,
      Bytes bytes,
      Serializer serializer) {
    this.shared = shared;
    this.ownId = ownId;
    this.carries = carries;
    this.bytes = bytes;
    this.serializer = serializer;
  }

  /**
   * Returns once the block is stored there.
   *
   * @param stock Spark's own upload, which blocks too. Spark's callers read the text of its errors
   */
  public void send(BlockHolder receiver, Upload upload, ManagedBuffer data, Runnable stock)
      throws IOException, InterruptedException {
    long size = data.size();
    if (!carries.test(upload.kind())) {
      stock.run();
      shared.ledger.countStock(upload.kind(), size);
      shared.reportNow();
      return;
    }
    try {
      overRails(receiver, upload, data);
    } catch (MissedException missed) {
      if (!shared.fallsBack) {
        throw RailFetcher.forbidden(missed.reason, missed.detail);
      }
      stock.run();
      // Only now: a receiver that refuses Spark's upload too is no fault of the rails.
      shared.ledger.explain(missed.reason, missed.detail);
      shared.ledger.countFallback(missed.reason, upload.kind(), size);
      shared.reportNow();
    }
  }

  /** On a disk thread. */
  Block answer(UploadName asked) throws IOException {
    Offer offer = offers.get(asked.token);
    if (offer == null) {
      throw new IOException("nothing is offered under that token");
    }
    return offer.answer(asked);
  }

  private void overRails(BlockHolder receiver, Upload upload, ManagedBuffer data)
      throws MissedException, InterruptedException {
    Offer offer = new Offer();
    try (offer;
        PeerRequests peer = new PeerRequests(shared, receiver)) {
      Block block = bytes.of(upload.id, data, (memory, copier) -> offer.guard(copier));
      offer.fill(headOf(receiver, upload, block), block);
      offers.put(offer.token, offer);
      follow(offer, peer, receiver);
    } catch (IOException | RuntimeException e) {
      if (!offer.isStored()) {
        throw missed(upload, e);
      }
    } finally {
      offers.remove(offer.token);
    }
  }

  private void follow(Offer offer, PeerRequests peer, BlockHolder receiver)
      throws IOException, InterruptedException {
    String notice = UploadName.of(Step.NOTICE, offer.token, ownId);
    long movedNanos = System.nanoTime();
    for (long known = 0; !offer.isStored(); offer.awaitNews(NOTICE_INTERVAL)) {
      long progress;
      try (BlockData answer = peer.ask(notice, Destination.HEAP).await()) {
        progress = answer.onHeap().orElseThrow().getLong();
      }
      if (progress == Receiver.STORED) {
        return;
      }
      if (progress != known) {
        known = progress;
        movedNanos = System.nanoTime();
      } else if (System.nanoTime() - movedNanos > shared.peerTimeout.toNanos()) {
        String why = receiver + " has not got on for " + shared.peerTimeout.toSeconds() + " s";
        throw new MissedException(FallbackReason.NOT_STORED, new Cause(Code.PEER_SLOW, why));
      }
    }
  }

  private Block headOf(BlockHolder receiver, Upload upload, Block block) throws IOException {
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(head)) {
      out.writeUTF(receiver.executorId);
      out.writeLong(block.length());
      upload.writeTo(out, serializer.newInstance());
    }
    return Block.ofBytes(ByteBuffer.wrap(head.toByteArray()));
  }

  private static MissedException missed(Upload upload, Exception failure) {
    String what = "Uploading " + upload.id + ": ";
    if (!(failure instanceof MissedException)) {
      return new MissedException(
          FallbackReason.LOCAL_FAULT, new Cause(Code.LOCAL_FAULT, what + failure));
    }
    MissedException missed = (MissedException) failure;
    // A receiver tells of its failure by refusing the notice.
    boolean refused = missed.reason == FallbackReason.BLOCK_UNAVAILABLE;
    return new MissedException(
        refused ? FallbackReason.NOT_STORED : missed.reason, missed.detail.after(what));
  }
}
