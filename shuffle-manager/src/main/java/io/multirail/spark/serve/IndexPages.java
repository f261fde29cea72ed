package io.multirail.spark.serve;

import io.multirail.serve.Block;
import io.multirail.serve.FileVersion;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds blocks in recently read pages of Spark's index files, for a fraction of the system calls of
 * Spark's own lookup. It needs neither Spark's core nor Scala. Called on several disk threads at
 * once.
 */
public final class IndexPages {
  public static final int BLOCKS_PER_PAGE = 128;

  /** About how much heap a page takes, with its key and its files' names. */
  public static final int PAGE_WEIGHT_BYTES = 2 << 10;

  /** One map task's output. Equal for the same files. */
  public interface Output {
    Path index();

    Path data();

    /** Throws if the files, as they are now, may not be served. Asked whenever either changes. */
    default void check(int reducer) {}
  }

  /** By output and first reducer. The least recently used page goes first. */
  private final Map<Map.Entry<Output, Integer>, Page> pages;

  public IndexPages(long maxPages) {
    pages =
        Collections.synchronizedMap(
            new LinkedHashMap<>(16, 0.75f, true) {
              @Override
              protected boolean removeEldestEntry(
                  Map.Entry<Map.Entry<Output, Integer>, Page> eldest) {
                return size() > maxPages;
              }
            });
  }

  /** Null where one page does not tell, or a file is missing. Spark must then be asked. */
  public @Nullable Block find(Output output, int reducer, int count) {
    int slot = reducer % BLOCKS_PER_PAGE;
    if (count > BLOCKS_PER_PAGE - slot) {
      return null;
    }
    try {
      return page(output, reducer - slot).block(slot, slot + count);
    } catch (IOException e) {
      // Spark may have it in its fallback storage, and otherwise words the error.
      return null;
    }
  }

  private Page page(Output output, int firstReducer) throws IOException {
    Map.Entry<Output, Integer> key = Map.entry(output, firstReducer);
    Page page = pages.get(key);
    // A retried task or a migration may replace a map's output.
    if (page == null || !page.index.isCurrent() || !page.data.isCurrent()) {
      page = new Page(output, firstReducer);
      pages.put(key, page);
    }
    return page;
  }

  /** Where each block of a run of reducers starts in the data file, and where the last ends. */
  private static final class Page {
    private final FileVersion index;
    private final FileVersion data;
    private final ByteBuffer offsets = ByteBuffer.allocate((BLOCKS_PER_PAGE + 1) * Long.BYTES);

    Page(Output output, int firstReducer) throws IOException {
      Path indexFile = output.index();
      // Taken first, so that a file replaced in between looks stale and never current.
      index = new FileVersion(indexFile);
      data = new FileVersion(output.data());
      output.check(firstReducer);
      try (FileChannel file = FileChannel.open(indexFile)) {
        file.read(offsets, (long) firstReducer * Long.BYTES);
      }
      offsets.flip();
    }

    @Nullable Block block(int from, int to) throws IOException {
      if (to >= offsets.limit() / Long.BYTES) {
        return null;
      }
      long start = offsets.getLong(from * Long.BYTES);
      return Block.ofFile(data, start, offsets.getLong(to * Long.BYTES) - start);
    }
  }
}
