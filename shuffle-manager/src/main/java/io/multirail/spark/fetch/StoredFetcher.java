package io.multirail.spark.fetch;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.FallbackReason;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.storage.BlockManager;
import org.jspecify.annotations.Nullable;

/**
 * Fetches broadcast pieces, cached blocks and task results, one at a time on the caller's thread.
 * Spark never releases those, so each lands outside the engine's memory.
 */
final class StoredFetcher {
  private final RailFetcher shared;
  private final Predicate<BlockHolder> serves;
  private final StoredForms forms;

  StoredFetcher(RailFetcher shared, SparkEnv env, Predicate<String> servesStoredBlocks) {
    this(
        shared,
        source ->
            servesStoredBlocks.test(source.executorId)
                && !isShuffleService(env.blockManager(), source),
        new StoredForms(env.conf(), env.securityManager().getIOEncryptionKey()));
  }

  StoredFetcher(RailFetcher shared, Predicate<BlockHolder> serves, StoredForms forms) {
    this.shared = shared;
    this.serves = serves;
    this.forms = forms;
  }

  /** A new executor's first task needs a broadcast, and should not wait for the rails to open. */
  boolean takes(BlockHolder source, String blockId) {
    return BlockKind.isStored(blockId)
        && serves.test(source)
        && !(kindOf(blockId) == BlockKind.BROADCAST && shared.fallsBack && shared.isOpening());
  }

  /**
   * A block that the peer refuses goes to {@code stock} even without fallback. It has been dropped,
   * which Spark's own server must tell the driver.
   */
  ManagedBuffer fetch(
      BlockHolder source,
      String blockId,
      @Nullable DownloadFileManager toDisk,
      Supplier<ManagedBuffer> stock)
      throws IOException, InterruptedException {
    try {
      return overRails(source, blockId, toDisk);
    } catch (AwaitedBlock.Missed missed) {
      if (!shared.fallsBack && missed.reason != FallbackReason.BLOCK_UNAVAILABLE) {
        throw RailFetcher.forbidden(missed.reason, missed.detail);
      }
      ManagedBuffer block = stock.get();
      shared.ledger.explain(missed.reason, missed.detail);
      shared.ledger.countFallback(missed.reason, block.size());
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
        throw new AwaitedBlock.Missed(FallbackReason.LOCAL_FAULT, why);
      }
    }
  }

  private BlockData await(BlockHolder source, String blockId, Destination destination)
      throws IOException, InterruptedException {
    AwaitedBlock block = new AwaitedBlock();
    try (LazySession session = new LazySession()) {
      new RailRequest(shared, session, source, kindOf(blockId), destination, block)
          .start(List.of(blockId));
      return block.await();
    }
  }

  private static BlockKind kindOf(String blockId) {
    return BlockKind.of(blockId).orElseThrow();
  }

  private static boolean isShuffleService(BlockManager blocks, BlockHolder source) {
    return blocks.externalShuffleServiceEnabled()
        && source.port == blocks.externalShuffleServicePort();
  }
}
