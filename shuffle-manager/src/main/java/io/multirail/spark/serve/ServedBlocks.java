package io.multirail.spark.serve;

import io.multirail.serve.BlockSource;
import io.multirail.spark.report.BlockKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.storage.BlockManager;
import org.jspecify.annotations.Nullable;

/** What a Spark process gives out over its rails, and only ever to its own application. */
public final class ServedBlocks {
  /** Begins the ids by which executors hand each other blocks. */
  public static final String UPLOAD_PREFIX = "upload/";

  private ServedBlocks() {}

  /** The environment must have its shuffle manager. */
  public static BlockSource of(SparkEnv env, boolean shuffleOnly, BlockSource uploads) {
    BlockManager blocks = env.blockManager();
    Function<String, Path> files = name -> blocks.diskBlockManager().getFile(name).toPath();
    Object resolver = resolverOf(env.shuffleManager());
    ShuffleBlocks shuffle =
        resolver instanceof PagedResolver
            ? new ShuffleBlocks(((PagedResolver) resolver).pages, files, blocks::getLocalBlockData)
            : new ShuffleBlocks(
                new IndexPages(ShuffleBlocks.INDEX_CACHE_BYTES),
                resolver != null && resolver.getClass() == IndexShuffleBlockResolver.class
                    ? files
                    : null,
                blocks::getLocalBlockData);
    StoredBlocks stored =
        new StoredBlocks(
            blocks, new StoredBytes(blocks, env.securityManager().getIOEncryptionKey()));
    return ofApplication(
        env.conf().getAppId(),
        (app, id) -> {
          if (id.startsWith(UPLOAD_PREFIX)) {
            return uploads.find(app, id);
          }
          return !shuffleOnly && BlockKind.isStored(id) ? stored.find(id) : shuffle.find(id);
        });
  }

  static BlockSource ofApplication(String appId, BlockSource blocks) {
    return (askingAppId, blockId) -> {
      if (!appId.equals(askingAppId)) {
        throw new IOException("This executor does not belong to application " + askingAppId);
      }
      return blocks.find(appId, blockId);
    };
  }

  /** By name, since Spark 4.3 moves the method to another interface. */
  private static @Nullable Object resolverOf(Object manager) {
    try {
      return manager.getClass().getMethod("shuffleBlockResolver").invoke(manager);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}
