package io.multirail.spark.serve;

import io.multirail.memory.LruMap;
import io.multirail.serve.Block;
import io.multirail.serve.FileVersion;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds blocks in recently read pages of Spark's index files, for a fraction of the system calls of
 * Spark's own lookup. It needs neither Spark's core nor Scala. Called on several disk threads at
 * once.
 */
public final class IndexPages {
  static final int BLOCKS_PER_PAGE = 128;

  /** About how much heap a page takes, with its key and its files' names. */
  static final int PAGE_WEIGHT_BYTES = 2 << 10;

  /** Makes the caller's form of a block from its place in the data file. */
  @FunctionalInterface
  interface Range<T> {
    T of(FileVersion data, long start, long length) throws IOException;
  }

  /** By executor, shuffle, map and first reducer. */
  private final Map<List<Object>, Page> pages;

  public IndexPages(long maxBytes) {
    pages = Collections.synchronizedMap(new LruMap<>(maxBytes / PAGE_WEIGHT_BYTES));
  }

  /**
   * Null where one page does not tell, or a file is missing. Spark must then be asked.
   *
   * @param executor equal for those whose files lie in the same places
   * @param places gives the path for a file's name
   * @param check throws if the files, as they are now, may not be served; run whenever either
   *     changes
   */
  public @Nullable Block find(
      ShuffleBlockName name, Object executor, Function<String, Path> places, Supplier<?> check) {
    return find(name, executor, places, check, Block::ofSealedFile);
  }

  <T> @Nullable T find(
      ShuffleBlockName name,
      Object executor,
      Function<String, Path> places,
      Supplier<?> check,
      Range<T> range) {
    int first = name.from - name.from % BLOCKS_PER_PAGE;
    if (name.to - first > BLOCKS_PER_PAGE) {
      return null;
    }
    List<Object> key = List.of(executor, name.shuffle, name.map, first);
    try {
      Page page = pages.get(key);
      // A retried task or a migration may replace a map's output.
      if (page == null || !page.isCurrent()) {
        page =
            new Page(
                places.apply(name.fileName(".index")),
                places.apply(name.fileName(".data")),
                first,
                check);
        pages.put(key, page);
      }
      return page.block(name.from - first, name.to - first, range);
    } catch (IOException e) {
      // Spark may have it in its fallback storage, and otherwise words the error.
      return null;
    }
  }

  /** Where each block of a run of reducers starts in the data file, and where the last ends. */
  private static final class Page {
    /** Longer than any file system's clock takes to tick. */
    private static final long SETTLING_MILLIS = 1000;

    private final FileVersion index;
    private final FileVersion data;
    private final ByteBuffer offsets = ByteBuffer.allocate((BLOCKS_PER_PAGE + 1) * Long.BYTES);

    private volatile boolean settled;

    Page(Path indexFile, Path dataFile, int firstReducer, Supplier<?> check) throws IOException {
      // Taken first, so that a file replaced in between looks stale and never current.
      index = new FileVersion(indexFile);
      data = new FileVersion(dataFile);
      Object unused = check.get();
      try (FileChannel file = FileChannel.open(indexFile)) {
        file.read(offsets, (long) firstReducer * Long.BYTES);
      }
      offsets.flip();
    }

    /**
     * A commit and a migration both write the index after the data. So once such a pair has stood
     * for a while, it cannot change without its data file, and that alone is checked.
     */
    boolean isCurrent() throws IOException {
      if (settled) {
        return data.isCurrent();
      }
      boolean hasStood =
          index.modifiedMillis() >= data.modifiedMillis()
              && System.currentTimeMillis() - index.modifiedMillis() > SETTLING_MILLIS;
      boolean current = index.isCurrent() && data.isCurrent();
      settled = current && hasStood;
      return current;
    }

    <T> @Nullable T block(int from, int to, Range<T> range) throws IOException {
      if (to >= offsets.limit() / Long.BYTES) {
        return null;
      }
      long start = offsets.getLong(from * Long.BYTES);
      return range.of(data, start, offsets.getLong(to * Long.BYTES) - start);
    }
  }
}
