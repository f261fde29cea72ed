package io.multirail.spark.serve;

import io.multirail.serve.Block;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.storage.BlockData;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.ByteBufferBlockData;
import org.apache.spark.storage.DiskBlockData;
import org.apache.spark.storage.EncryptedBlockData;
import org.apache.spark.util.io.ChunkedByteBuffer;
import scala.Option;

/**
 * Gives out broadcast pieces, cached blocks and task results. A block is locked only while a disk
 * thread looks at it, so no peer can hold up its eviction. Under {@code spark.io.encryption} it
 * travels as Spark would write it to disk, so that the peer's spill files show nothing.
 */
final class StoredBlocks {
  private static final String TRANSFORMATION_KEY = "spark.io.crypto.cipher.transformation";

  @FunctionalInterface
  private interface Use<T> {
    T of(BlockData locked) throws IOException;
  }

  private final BlockManager blocks;

  private final Option<byte[]> key;

  /** {@code key} is that of {@code spark.io.encryption}. */
  StoredBlocks(BlockManager blocks, Option<byte[]> key) {
    this.blocks = blocks;
    this.key = key;
  }

  Block find(String blockId) throws IOException {
    BlockId id = BlockId.apply(blockId);
    return whileLocked(id, data -> blockOf(id, data));
  }

  private Block blockOf(BlockId id, BlockData data) throws IOException {
    if (data instanceof DiskBlockData || data instanceof EncryptedBlockData) {
      File file = blocks.diskBlockManager().getFile(id);
      return Block.ofFile(file.toPath(), 0, file.length());
    }
    if (!(data instanceof ByteBufferBlockData)) {
      throw new IOException(id + " is stored in a form that only Spark can give out");
    }
    ChunkedByteBuffer memory = ((ByteBufferBlockData) data).buffer();
    ChunkedBytes chunks = new ChunkedBytes(memory.getChunks());
    // The heap keeps its bytes for as long as they are leased, even if Spark drops the block.
    boolean onHeap = Arrays.stream(memory.getChunks()).noneMatch(ByteBuffer::isDirect);
    Block.Copier plain =
        onHeap
            ? chunks
            : (offset, into) ->
                whileLocked(
                    id,
                    now -> {
                      requireSame(id, memory, now);
                      chunks.fill(offset, into);
                      return into;
                    });
    if (key.isEmpty()) {
      return onHeap ? Block.of(chunks.length(), chunks) : Block.ofCopies(chunks.length(), plain);
    }
    if (!blocks
        .conf()
        .get(TRANSFORMATION_KEY, EncryptedCopy.TRANSFORMATION)
        .equalsIgnoreCase(EncryptedCopy.TRANSFORMATION)) {
      throw new IOException(id + " cannot be encrypted in slices under that " + TRANSFORMATION_KEY);
    }
    return Block.ofCopies(
        EncryptedCopy.COUNTER_BYTES + chunks.length(), new EncryptedCopy(plain, key.get()));
  }

  /** Spark frees memory outside the heap as soon as it drops the block. */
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
