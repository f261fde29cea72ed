package io.multirail.spark.service;

import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import io.multirail.spark.serve.IndexPages;
import io.multirail.spark.serve.ShuffleBlockName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.ExecutorDiskUtils;
import org.apache.spark.network.shuffle.ExternalShuffleBlockResolver;
import org.apache.spark.network.shuffle.ExternalShuffleBlockResolver.AppExecId;
import org.apache.spark.network.shuffle.protocol.ExecutorShuffleInfo;

/**
 * Gives out the shuffle blocks of the executors that have registered with Spark's service. An id is
 * {@code EXECUTOR/shuffle_SHUFFLE_MAP_REDUCE}, or ends in {@code _FROM_TO} for a batch. Only its
 * numbers reach a file name: the executor is a key in Spark's register of the asking application.
 */
final class RegisteredBlocks implements BlockSource {

  private final ExternalShuffleBlockResolver resolver;
  private final Map<AppExecId, ExecutorShuffleInfo> executors;
  private final IndexPages indexes;

  @SuppressWarnings("unchecked")
  RegisteredBlocks(ExternalShuffleBlockResolver resolver, long indexCacheBytes) throws IOException {
    this.resolver = resolver;

    try {
      // Spark shows it to its own package alone.
      executors =
          (Map<AppExecId, ExecutorShuffleInfo>) FieldUtils.readField(resolver, "executors", true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new IOException("This Spark release's shuffle service does not fit the plugin", e);
    }
    indexes = new IndexPages(indexCacheBytes);
  }

  /** What a client puts before Spark's id of a block that this executor wrote. */
  static String prefixOf(String executorId) {
    return executorId + '/';
  }

  @Override
  public Block find(String appId, String blockId) throws IOException {
    int slash = blockId.indexOf('/');
    ShuffleBlockName name = new ShuffleBlockName(blockId, slash + 1);
    if (slash <= 0) {
      throw new IOException(blockId + " is not a shuffle block of any executor");
    }
    String executorId = blockId.substring(0, slash);
    // Recent releases of Spark refuse a file that links out of its executor's folders.
    Supplier<ManagedBuffer> spark =
        () ->
            resolver.getContinuousBlocksData(
                appId, executorId, name.shuffle, name.map, name.from, name.to);
    ExecutorShuffleInfo executor = executors.get(new AppExecId(appId, executorId));
    try {
      Block indexed =
          executor == null
              ? null
              : indexes.find(name, executor, file -> pathOf(executor, file), spark);
      if (indexed != null) {
        return indexed;
      }
      FileSegmentManagedBuffer segment = (FileSegmentManagedBuffer) spark.get();
      return Block.ofFile(segment.getFile().toPath(), segment.getOffset(), segment.getLength());
    } catch (IndexOutOfBoundsException e) {
      throw new IOException(blockId + " lies beyond the partitions of its shuffle", e);
    }
  }

  private static Path pathOf(ExecutorShuffleInfo executor, String file) {
    return Path.of(
        ExecutorDiskUtils.getFilePath(executor.localDirs, executor.subDirsPerLocalDir, file));
  }
}
