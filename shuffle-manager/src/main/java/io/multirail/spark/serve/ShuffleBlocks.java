package io.multirail.spark.serve;

import io.multirail.serve.Block;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockId;
import org.jspecify.annotations.Nullable;

/** Finds the shuffle blocks of a block manager. Called on several disk threads at once. */
final class ShuffleBlocks {
  static final int INDEX_CACHE_BYTES = 8 << 20;

  private final IndexPages indexes;
  private final @Nullable Function<String, Path> files;
  private final Function<BlockId, ManagedBuffer> localBlocks;

  /**
   * {@code files} gives the path for a file's name; null where the shuffle manager has a way of its
   * own.
   */
  ShuffleBlocks(
      IndexPages indexes,
      @Nullable Function<String, Path> files,
      Function<BlockId, ManagedBuffer> localBlocks) {
    this.indexes = indexes;
    this.files = files;
    this.localBlocks = localBlocks;
  }

  Block find(String blockId) throws IOException {
    ShuffleBlockName name = new ShuffleBlockName(blockId, 0);
    Block indexed = files == null ? null : indexes.find(name, "", files, () -> name);
    if (indexed != null) {
      return indexed;
    }
    return askSpark(
        name.isBatch
            ? new ShuffleBlockBatchId(name.shuffle, name.map, name.from, name.to)
            : new ShuffleBlockId(name.shuffle, name.map, name.from));
  }

  private Block askSpark(BlockId id) throws IOException {
    ManagedBuffer data = localBlocks.apply(id);
    if (data instanceof FileSegmentManagedBuffer) {
      FileSegmentManagedBuffer segment = (FileSegmentManagedBuffer) data;
      return Block.ofFile(segment.getFile().toPath(), segment.getOffset(), segment.getLength());
    }
    // From Spark's fallback storage or another manager's memory, which a release may free.
    try (InputStream in = data.createInputStream()) {
      return Block.ofBytes(ByteBuffer.wrap(in.readAllBytes()));
    } finally {
      data.release();
    }
  }
}
