package io.multirail.spark.service;

import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import io.multirail.spark.serve.IndexPages;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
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
  private static final Pattern ID =
      Pattern.compile(
          "(?<executor>[^/]+)/shuffle_(?<shuffle>\\d+)_(?<map>\\d+)_(?<from>\\d+)(?:_(?<to>\\d+))?");

  private final ExternalShuffleBlockResolver resolver;
  private final Map<AppExecId, ExecutorShuffleInfo> executors;
  private final IndexPages indexes;

  RegisteredBlocks(ExternalShuffleBlockResolver resolver, long indexCacheBytes) throws IOException {
    this.resolver = resolver;
    executors = registerOf(resolver);
    indexes = new IndexPages(indexCacheBytes / IndexPages.PAGE_WEIGHT_BYTES);
  }

  /** What a client puts before Spark's id of a block that this executor wrote. */
  static String prefixOf(String executorId) {
    return executorId + '/';
  }

  @Override
  public Block find(String appId, String blockId) throws IOException {
    Matcher id = ID.matcher(blockId);
    if (!id.matches()) {
      throw refusal(blockId);
    }
    try {
      int from = Integer.parseInt(id.group("from"));
      int to = id.group("to") == null ? from + 1 : Integer.parseInt(id.group("to"));
      if (to <= from) {
        throw refusal(blockId);
      }
      String executorId = id.group("executor");
      int shuffle = Integer.parseInt(id.group("shuffle"));
      long map = Long.parseLong(id.group("map"));
      AppExecId key = new AppExecId(appId, executorId);
      ExecutorShuffleInfo executor = executors.get(key);
      Block indexed =
          executor == null
              ? null
              : indexes.find(new MapOutput(key, executor, shuffle, map), from, to - from);
      if (indexed != null) {
        return indexed;
      }
      FileSegmentManagedBuffer segment =
          (FileSegmentManagedBuffer)
              resolver.getContinuousBlocksData(appId, executorId, shuffle, map, from, to);
      return Block.ofFile(segment.getFile().toPath(), segment.getOffset(), segment.getLength());
    } catch (NumberFormatException e) {
      throw refusal(blockId);
    } catch (IndexOutOfBoundsException e) {
      throw new IOException(blockId + " lies beyond the partitions of its shuffle", e);
    }
  }

  private static IOException refusal(String id) {
    return new IOException(id + " is not an executor's shuffle block");
  }

  /** Spark shows it to its own package alone. */
  @SuppressWarnings("unchecked")
  private static Map<AppExecId, ExecutorShuffleInfo> registerOf(
      ExternalShuffleBlockResolver resolver) throws IOException {
    try {
      Field field = ExternalShuffleBlockResolver.class.getDeclaredField("executors");
      field.setAccessible(true);
      return (Map<AppExecId, ExecutorShuffleInfo>) field.get(resolver);
    } catch (ReflectiveOperationException e) {
      throw new IOException(
          "This Spark release's shuffle service does not fit the plugin: " + e, e);
    }
  }

  /** One map's files, as one registration of its executor places them. */
  private final class MapOutput implements IndexPages.Output {
    private final AppExecId key;
    private final ExecutorShuffleInfo executor;
    private final int shuffle;
    private final long map;

    MapOutput(AppExecId key, ExecutorShuffleInfo executor, int shuffle, long map) {
      this.key = key;
      this.executor = executor;
      this.shuffle = shuffle;
      this.map = map;
    }

    @Override
    public Path index() {
      return file(".index");
    }

    @Override
    public Path data() {
      return file(".data");
    }

    /** Recent releases of Spark refuse a file that links out of its executor's folders. */
    @Override
    public void check(int reducer) {
      resolver.getContinuousBlocksData(key.appId, key.execId, shuffle, map, reducer, reducer + 1);
    }

    private Path file(String suffix) {
      String name = "shuffle_" + shuffle + "_" + map + "_0" + suffix;
      return Path.of(
          ExecutorDiskUtils.getFilePath(executor.localDirs, executor.subDirsPerLocalDir, name));
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Each registration is an object of its own.
    public boolean equals(Object other) {
      return other instanceof MapOutput
          && executor == ((MapOutput) other).executor
          && shuffle == ((MapOutput) other).shuffle
          && map == ((MapOutput) other).map;
    }

    @Override
    public int hashCode() {
      return (System.identityHashCode(executor) * 31 + Long.hashCode(map)) * 31 + shuffle;
    }
  }
}
