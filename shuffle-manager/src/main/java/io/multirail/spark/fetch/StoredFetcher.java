package io.multirail.spark.fetch;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.FallbackReason;
import java.io.IOException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.jspecify.annotations.Nullable;

/**
 * Fetches broadcast pieces, cached blocks and task results, one at a time on the caller's thread.
 * Spark never releases those, so each lands outside the engine's memory.
 */
public final class StoredFetcher {
  private final RailFetcher shared;
  private final Predicate<BlockHolder> serves;
  private final StoredForms forms;

  public StoredFetcher(RailFetcher shared, Predicate<BlockHolder> serves, StoredForms forms) {
    this.shared = shared;
    this.serves = serves;
    this.forms = forms;
  }

  /** A new executor's first task needs a broadcast, and should not wait for the rails to open. */
  public boolean takes(BlockHolder source, String blockId) {
    return BlockKind.isStored(blockId)
        && serves.test(source)
        && !(kindOf(blockId) == BlockKind.BROADCAST && shared.fallsBack && shared.isOpening());
  }

  /**
   * A block that the peer refuses goes to {@code stock} even without fallback. It has been dropped,
   * which Spark's own server must tell the driver.
   */
  public ManagedBuffer fetch(
      BlockHolder source,
      String blockId,
      @Nullable DownloadFileManager toDisk,
      Supplier<ManagedBuffer> stock)
      throws IOException, InterruptedException {
    try {
      return overRails(source, blockId, toDisk);
    } catch (MissedException missed) {
      if (!shared.fallsBack && missed.reason != FallbackReason.BLOCK_UNAVAILABLE) {
        throw RailFetcher.forbidden(missed.reason, missed.detail);
      }
      ManagedBuffer block = stock.get();
      shared.ledger.explain(missed.reason, missed.detail);
      shared.ledger.countFallback(missed.reason, kindOf(blockId), block.size());
      return block;
    }
  }

  private ManagedBuffer overRails(
      BlockHolder source, String blockId, @Nullable DownloadFileManager toDisk)
      throws IOException, InterruptedException {
    try (BlockData data =
        await(source, blockId, toDisk == null ? Destination.HEAP : Destination.DISK)) {
      try {
        return toDisk == null ? forms.onHeap(data) : forms.inFile(data, toDisk);
      } catch (IOException e) {
        Cause why = new Cause(Code.LOCAL_FAULT, "From " + source + ": " + e);
        throw new MissedException(FallbackReason.LOCAL_FAULT, why);
      }
    }
  }

  private BlockData await(BlockHolder source, String blockId, Destination destination)
      throws IOException, InterruptedException {
    try (PeerRequests peer = new PeerRequests(shared, source)) {
      BlockData data = peer.ask(blockId, destination).await();
      shared.ledger.countFetched(kindOf(blockId), data.length());
      return data;
    }
  }

  private static BlockKind kindOf(String blockId) {
    return BlockKind.of(blockId).orElseThrow();
  }
}
