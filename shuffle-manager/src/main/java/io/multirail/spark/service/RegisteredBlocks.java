package io.multirail.spark.service;

import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import io.multirail.spark.serve.IndexPages;
import io.multirail.spark.serve.ShuffleBlockName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.ExecutorDiskUtils;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.shuffle.ExternalShuffleBlockResolver;
import org.apache.spark.network.shuffle.ExternalShuffleBlockResolver.AppExecId;
import org.apache.spark.network.shuffle.MergedShuffleFileManager;
import org.apache.spark.network.shuffle.protocol.ExecutorShuffleInfo;

/**
 * Gives out what Spark's service does. An id is {@code EXECUTOR/} and Spark's id of a shuffle
 * block, a batch, a merged chunk or a cached block on disk. Only its numbers reach a file name: the
 * executor is a key in Spark's register of the asking application.
 */
final class RegisteredBlocks implements BlockSource {

  private static final Pattern CHUNK =
      Pattern.compile("[^/]+/shuffleChunk_(\\d+)_(\\d+)_(\\d+)_(\\d+)");
  private static final Pattern CACHED = Pattern.compile("([^/]+)/rdd_(\\d+)_(\\d+)");

  private final ExternalShuffleBlockResolver resolver;
  private final MergedShuffleFileManager merger;
  private final Map<AppExecId, ExecutorShuffleInfo> executors;
  private final IndexPages indexes;

  @SuppressWarnings("unchecked")
  RegisteredBlocks(ExternalBlockHandler handler, long indexCacheBytes) throws IOException {
    resolver = handler.getBlockResolver();

    try {
      // Spark shows these to its own package alone.
      merger = (MergedShuffleFileManager) FieldUtils.readField(handler, "mergeManager", true);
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
    return blockId.startsWith("shuffle_", slash + 1)
        ? shuffleBlock(appId, blockId, slash)
        : otherBlock(appId, blockId);
  }

  private Block otherBlock(String appId, String blockId) throws IOException {
    Matcher chunk = CHUNK.matcher(blockId);
    if (chunk.matches()) {
      return blockOf(
          merger.getMergedBlockData(
              appId, number(chunk, 1), number(chunk, 2), number(chunk, 3), number(chunk, 4)));
    }
    Matcher cached = CACHED.matcher(blockId);
    if (!cached.matches()) {
      throw new IOException(blockId + " is not a shuffle block, a merged chunk or a cached block");
    }
    ManagedBuffer file =
        resolver.getRddBlockData(appId, cached.group(1), number(cached, 2), number(cached, 3));
    if (file == null) {
      throw new IOException(blockId + " is not on this host's disks");
    }
    return blockOf(file);
  }

  private Block shuffleBlock(String appId, String blockId, int slash) throws IOException {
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
      return blockOf(spark.get());
    } catch (IndexOutOfBoundsException e) {
      throw new IOException(blockId + " lies beyond the partitions of its shuffle", e);
    }
  }

  private static Path pathOf(ExecutorShuffleInfo executor, String file) {
    return Path.of(
        ExecutorDiskUtils.getFilePath(executor.localDirs, executor.subDirsPerLocalDir, file));
  }

  private static Block blockOf(ManagedBuffer data) throws IOException {
    FileSegmentManagedBuffer segment = (FileSegmentManagedBuffer) data;
    return Block.ofFile(segment.getFile().toPath(), segment.getOffset(), segment.getLength());
  }

  private static int number(Matcher id, int group) {
    return Integer.parseInt(id.group(group));
  }
}
