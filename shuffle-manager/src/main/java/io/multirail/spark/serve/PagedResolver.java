package io.multirail.spark.serve;

import io.multirail.spark.fetch.FinalFields;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockId;
import org.jspecify.annotations.Nullable;
import org.objenesis.ObjenesisStd;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * Spark's resolver, which finds the blocks of this host without opening an index for each. Any
 * thread may call it.
 */
public final class PagedResolver extends IndexShuffleBlockResolver {
  private static final Logger LOG = LoggerFactory.getLogger(PagedResolver.class);

  IndexPages pages;
  private TransportConf transport;

  /** Never runs: Spark's releases have no constructor in common. */
  @SuppressWarnings("NullAway")
  private PagedResolver() {
    super(null, null, null);
  }

  /**
   * A twin that shares all the state of Spark's resolver, or that one itself if the JVM refuses.
   */
  public static IndexShuffleBlockResolver over(IndexShuffleBlockResolver sparks) {
    try {
      PagedResolver twin = new ObjenesisStd(false).newInstance(PagedResolver.class);
      for (Field field : IndexShuffleBlockResolver.class.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          FinalFields.set(field, twin, field.get(sparks));
        }
      }
      twin.pages = new IndexPages(ShuffleBlocks.INDEX_CACHE_BYTES);
      twin.transport = (TransportConf) FieldUtils.readDeclaredField(sparks, "transportConf", true);
      return twin;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      LOG.debug("Spark's own resolver finds this host's blocks", e);
      return sparks;
    }
  }

  /** {@code folders} are those of another executor of this host. */
  @Override
  public ManagedBuffer getBlockData(BlockId id, Option<String[]> folders) {
    ShuffleBlockName name = nameOf(id);
    ManagedBuffer found =
        name == null
            ? null
            : pages.find(
                name,
                folders.isEmpty() ? "" : List.of(folders.get()),
                file ->
                    (file.endsWith(".data")
                            ? getDataFile(name.shuffle, name.map, folders)
                            : getIndexFile(name.shuffle, name.map, folders))
                        .toPath(),
                () -> name,
                (data, start, length) ->
                    new FileSegmentManagedBuffer(transport, data.path.toFile(), start, length));
    return found != null ? found : super.getBlockData(id, folders);
  }

  private static @Nullable ShuffleBlockName nameOf(BlockId id) {
    if (id instanceof ShuffleBlockId) {
      ShuffleBlockId one = (ShuffleBlockId) id;
      return new ShuffleBlockName(one.shuffleId(), one.mapId(), one.reduceId(), one.reduceId() + 1);
    }
    if (id instanceof ShuffleBlockBatchId) {
      ShuffleBlockBatchId run = (ShuffleBlockBatchId) id;
      return new ShuffleBlockName(
          run.shuffleId(), run.mapId(), run.startReduceId(), run.endReduceId());
    }
    return null;
  }
}
