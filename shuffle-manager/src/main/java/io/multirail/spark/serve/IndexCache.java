package io.multirail.spark.serve;

import io.multirail.serve.Block;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockId;
import org.apache.spark.storage.ShuffleDataBlockId;
import org.apache.spark.storage.ShuffleIndexBlockId;
import org.jspecify.annotations.Nullable;

/** Finds an executor's own blocks in {@link IndexPages}. Called on several disk threads at once. */
final class IndexCache {
  static final int BLOCKS_PER_PAGE = IndexPages.BLOCKS_PER_PAGE;
  static final int MAX_PAGES = (8 << 20) / IndexPages.PAGE_WEIGHT_BYTES;

  private final Function<BlockId, Path> paths;
  private final IndexPages pages = new IndexPages(MAX_PAGES);

  IndexCache(Function<BlockId, Path> paths) {
    this.paths = paths;
  }

  /** Null where Spark must be asked. */
  @Nullable Block find(BlockId id) {
    if (id instanceof ShuffleBlockBatchId) {
      ShuffleBlockBatchId batch = (ShuffleBlockBatchId) id;
      int count = batch.endReduceId() - batch.startReduceId();
      return pages.find(
          new MapOutput(batch.shuffleId(), batch.mapId()), batch.startReduceId(), count);
    }
    ShuffleBlockId block = (ShuffleBlockId) id;
    return pages.find(new MapOutput(block.shuffleId(), block.mapId()), block.reduceId(), 1);
  }

  private final class MapOutput implements IndexPages.Output {
    private final int shuffle;
    private final long map;

    MapOutput(int shuffle, long map) {
      this.shuffle = shuffle;
      this.map = map;
    }

    @Override
    public Path index() {
      return paths.apply(new ShuffleIndexBlockId(shuffle, map, 0));
    }

    @Override
    public Path data() {
      return paths.apply(new ShuffleDataBlockId(shuffle, map, 0));
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof MapOutput
          && shuffle == ((MapOutput) other).shuffle
          && map == ((MapOutput) other).map;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(map) * 31 + shuffle;
    }
  }
}
