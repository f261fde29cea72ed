package io.multirail.spark.serve;

import io.multirail.serve.Block;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.storage.BlockData;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockManagerManagedBuffer;
import org.apache.spark.storage.ByteBufferBlockData;
import org.apache.spark.storage.DiskBlockData;
import org.apache.spark.storage.EncryptedBlockData;
import org.apache.spark.util.io.ChunkedByteBuffer;
import scala.Option;

/**
 * Turns what Spark stores into a block for the rails. Under {@code spark.io.encryption} it travels
 * as Spark would write it to disk, so that the peer's spill files show nothing.
 */
public final class StoredBytes {
  private static final String TRANSFORMATION_KEY = "spark.io.crypto.cipher.transformation";

  /** Spark frees memory outside the heap as soon as it is done with the block. */
  @FunctionalInterface
  public interface Guard {
    /** A copier that fails unless that memory is still there, and keeps it there meanwhile. */
    Block.Copier around(ChunkedByteBuffer memory, Block.Copier copier);
  }

  private final BlockManager blocks;
  private final Option<byte[]> key;

  /** {@code key} is that of {@code spark.io.encryption}. */
  public StoredBytes(BlockManager blocks, Option<byte[]> key) {
    this.blocks = blocks;
    this.key = key;
  }

  public Block of(BlockId id, BlockData data, Guard guard) throws IOException {
    if (data instanceof DiskBlockData || data instanceof EncryptedBlockData) {
      // Not by the id: a block that is still being stored lies in a temporary file.
      File file = (File) privateField(data, "file");
      return Block.ofFile(file.toPath(), 0, file.length());
    }
    if (!(data instanceof ByteBufferBlockData)) {
      throw new IOException(id + " is stored in a form that only Spark can give out");
    }
    ChunkedByteBuffer memory = ((ByteBufferBlockData) data).buffer();
    ChunkedBytes chunks = new ChunkedBytes(memory.getChunks());
    // The heap keeps its bytes for as long as they are leased, even if Spark drops the block.
    boolean onHeap = Arrays.stream(memory.getChunks()).noneMatch(ByteBuffer::isDirect);
    Block.Copier plain = onHeap ? chunks : guard.around(memory, chunks);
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

  /** What Spark hands over to be uploaded: a shuffle's file, or a stored block. */
  public Block of(BlockId id, ManagedBuffer upload, Guard guard) throws IOException {
    if (id.isShuffle() && upload instanceof FileSegmentManagedBuffer) {
      FileSegmentManagedBuffer segment = (FileSegmentManagedBuffer) upload;
      return Block.ofFile(segment.getFile().toPath(), segment.getOffset(), segment.getLength());
    }
    if (!id.isShuffle() && upload instanceof BlockManagerManagedBuffer) {
      return of(id, (BlockData) privateField(upload, "data"), guard);
    }
    throw new IOException(id + " is in a form that only Spark can upload");
  }

  private static Object privateField(Object owner, String name) throws IOException {
    try {
      return FieldUtils.readDeclaredField(owner, name, true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new IOException("This Spark release's block store does not fit the plugin", e);
    }
  }
}
