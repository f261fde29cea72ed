package io.multirail.spark.serve;

import io.multirail.serve.Block;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockId;
import org.jspecify.annotations.Nullable;

/** Finds the shuffle blocks of a block manager. Called on several disk threads at once. */
final class ShuffleBlocks {
  private static final String PREFIX = "shuffle_";

  private final @Nullable IndexCache indexes;
  private final Function<BlockId, ManagedBuffer> localBlocks;

  /**
   * @param indexes null where the shuffle manager keeps its blocks in a way of its own
   */
  ShuffleBlocks(@Nullable IndexCache indexes, Function<BlockId, ManagedBuffer> localBlocks) {
    this.indexes = indexes;
    this.localBlocks = localBlocks;
  }

  Block find(String blockId) throws IOException {
    BlockId id = parse(blockId);
    Block indexed = indexes == null ? null : indexes.find(id);
    return indexed != null ? indexed : askSpark(id);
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

  /**
   * Reads {@code shuffle_SHUFFLE_MAP_REDUCE}, or a batch's {@code shuffle_SHUFFLE_MAP_FROM_TO}.
   * Spark's own parser tries one regular expression after another, and knows every kind of block.
   */
  private static BlockId parse(String id) throws IOException {
    if (!id.startsWith(PREFIX)) {
      throw refusal(id);
    }
    long[] numbers = new long[4];
    int count = 0;
    try {
      for (int from = PREFIX.length(); from <= id.length(); count++) {
        int separator = id.indexOf('_', from);
        int to = separator < 0 ? id.length() : separator;
        if (count == numbers.length || (numbers[count] = Long.parseLong(id, from, to, 10)) < 0) {
          throw refusal(id);
        }
        from = to + 1;
      }
      int shuffle = Math.toIntExact(numbers[0]);
      int reduce = Math.toIntExact(numbers[2]);
      if (count == 3) {
        return new ShuffleBlockId(shuffle, numbers[1], reduce);
      }
      if (count == 4 && reduce < numbers[3]) {
        return new ShuffleBlockBatchId(shuffle, numbers[1], reduce, Math.toIntExact(numbers[3]));
      }
      throw refusal(id);
    } catch (NumberFormatException | ArithmeticException e) {
      throw refusal(id);
    }
  }

  private static IOException refusal(String id) {
    return new IOException(id + " is not a shuffle block");
  }
}
