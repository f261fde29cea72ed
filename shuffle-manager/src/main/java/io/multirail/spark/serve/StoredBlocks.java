package io.multirail.spark.serve;

import io.multirail.serve.Block;
import java.io.IOException;
import org.apache.spark.storage.BlockData;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.ByteBufferBlockData;
import org.apache.spark.util.io.ChunkedByteBuffer;
import scala.Option;

/**
 * Gives out broadcast pieces, cached blocks and task results. A block is locked only while a disk
 * thread looks at it, so no peer can hold up its eviction.
 */
final class StoredBlocks {

  @FunctionalInterface
  private interface Use<T> {
    T of(BlockData locked) throws IOException;
  }

  private final BlockManager blocks;

  private final StoredBytes bytes;

  StoredBlocks(BlockManager blocks, StoredBytes bytes) {
    this.blocks = blocks;
    this.bytes = bytes;
  }

  Block find(String blockId) throws IOException {
    BlockId id = BlockId.apply(blockId);
    StoredBytes.Guard locking =
        (memory, copier) ->
            (offset, into) ->
                whileLocked(
                    id,
                    now -> {
                      requireSame(id, memory, now);
                      copier.fill(offset, into);
                      return into;
                    });
    return whileLocked(id, data -> bytes.of(id, data, locking));
  }

  @SuppressWarnings("ReferenceEquality")
  private static void requireSame(BlockId id, ChunkedByteBuffer found, BlockData now)
      throws IOException {
    if (!(now instanceof ByteBufferBlockData) || ((ByteBufferBlockData) now).buffer() != found) {
      throw new IOException(id + " left the memory during the fetch");
    }
  }

  private <T> T whileLocked(BlockId id, Use<T> use) throws IOException {
    Option<BlockData> found = blocks.getLocalBytes(id);
    if (found.isEmpty()) {
      throw new IOException(id + " is not stored here");
    }
    try {
      return use.of(found.get());
    } finally {
      blocks.releaseLockAndDispose(id, found.get(), Option.empty());
    }
  }
}
