package io.multirail.spark.serve;

import static io.multirail.spark.serve.IndexPages.BLOCKS_PER_PAGE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.multirail.serve.Block;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Random;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class IndexPagesTest {
  private static final int MAX_PAGES = 8;
  private static final long MAP = 1L << 40;
  private static final String INDEX = "shuffle_3_" + MAP + "_0.index";
  private static final String DATA = "shuffle_3_" + MAP + "_0.data";

  @TempDir Path folder;
  private int indexReads;
  private final IndexPages pages = new IndexPages((long) MAX_PAGES * IndexPages.PAGE_WEIGHT_BYTES);

  @Test
  void findsEveryBlockWithOneReadPerPage() throws IOException {
    int[] lengths = new Random(1).ints(2 * BLOCKS_PER_PAGE + 5, 0, 1000).toArray();
    writeOutput(lengths);
    for (int reducer = 0; reducer < lengths.length; reducer++) {
      assertThat(find(block(reducer)).length()).isEqualTo(lengths[reducer]);
    }
    assertThat(indexReads).isEqualTo(3);
  }

  @Test
  void findsBatchesWithinAPageAndLeavesLongerOnesToSpark() throws IOException {
    int[] lengths = new Random(2).ints(2 * BLOCKS_PER_PAGE, 0, 1000).toArray();
    writeOutput(lengths);
    assertThat(find(batch(BLOCKS_PER_PAGE + 7, lengths.length)).length())
        .isEqualTo(Arrays.stream(lengths).skip(BLOCKS_PER_PAGE + 7).sum());
    assertThat(find(batch(7, BLOCKS_PER_PAGE + 1))).isNull();
    assertThat(find(batch(7, Integer.MAX_VALUE))).isNull();
  }

  @Test
  void noticesAnIndexReplacedByOneOfTheSameSizeAndTime() throws IOException {
    writeOutput(10, 20);
    assertThat(find(block(0)).length()).isEqualTo(10);
    writeOutput(20, 10);
    assertThat(find(block(0)).length()).isEqualTo(20);
  }

  @Test
  void noticesAMigrationOverAnOutputThatHasStoodForLong() throws IOException {
    writeOutput(10, 20);
    Files.setLastModifiedTime(folder.resolve(DATA), FileTime.fromMillis(0));
    for (int i = 0; i < 3; i++) {
      assertThat(find(block(0)).length()).isEqualTo(10);
    }

    Files.move(
        Files.write(folder.resolve("aside"), new byte[30]), folder.resolve(DATA), REPLACE_EXISTING);
    for (int i = 0; i < 3; i++) {
      find(block(0));
    }
    Files.move(
        Files.write(
            folder.resolve("aside"),
            ByteBuffer.allocate(24).putLong(0).putLong(20).putLong(30).array()),
        folder.resolve(INDEX),
        REPLACE_EXISTING);

    assertThat(find(block(0)).length()).isEqualTo(20);
  }

  @Test
  void leavesToSparkWhatTheFilesDoNotHold() throws IOException {
    assertThat(find(block(0))).isNull();
    writeOutput(10, 20);
    assertThat(find(block(2))).isNull();
    assertThat(find(block(Integer.MAX_VALUE - 1))).isNull();
    assertThat(find(new ShuffleBlockId(4, MAP, 0))).isNull();

    Files.write(folder.resolve(DATA), new byte[29]);
    assertThat(find(block(0)).length()).isEqualTo(10);
    assertThat(find(block(1))).isNull();

    Files.delete(folder.resolve(INDEX));
    assertThat(find(block(0))).isNull();
  }

  @Test
  void forgetsTheLeastRecentlyUsedPage() throws IOException {
    writeOutput(new int[(MAX_PAGES + 1) * BLOCKS_PER_PAGE]);
    for (int page = 0; page <= MAX_PAGES; page++) {
      find(block(page * BLOCKS_PER_PAGE));
      find(block(0));
    }
    assertThat(indexReads).isEqualTo(MAX_PAGES + 1);
    find(block(BLOCKS_PER_PAGE));
    assertThat(indexReads).isEqualTo(MAX_PAGES + 2);
  }

  @Test
  void aDataFileSwappedForALinkIsCheckedAgain() throws IOException {
    writeOutput(4);
    assertThat(find(block(0)).length()).isEqualTo(4);

    Files.delete(folder.resolve(DATA));
    Files.createSymbolicLink(
        folder.resolve(DATA), Files.writeString(folder.resolve("other"), "else"));

    assertThatIllegalArgumentException().isThrownBy(() -> find(block(0)));
  }

  private Block find(BlockId id) throws IOException {
    return pages.find(new ShuffleBlockName(id.name(), 0), "", this::path, this::refuseLinks);
  }

  /** As recent releases of Spark's shuffle service refuse those that lead out. */
  private boolean refuseLinks() {
    if (Files.isSymbolicLink(folder.resolve(DATA))) {
      throw new IllegalArgumentException("it leads elsewhere");
    }
    return true;
  }

  private Path path(String file) {
    indexReads += file.equals(INDEX) ? 1 : 0;
    return folder.resolve(file);
  }

  /** As Spark commits a map's output: the index is written aside, and then renamed. */
  private void writeOutput(int... lengths) throws IOException {
    ByteBuffer index = ByteBuffer.allocate((lengths.length + 1) * Long.BYTES).putLong(0);
    int end = 0;
    for (int length : lengths) {
      end += length;
      index.putLong(end);
    }
    Files.write(folder.resolve(DATA), new byte[end]);
    Path aside = Files.write(folder.resolve("aside"), index.array());
    Files.setLastModifiedTime(aside, FileTime.fromMillis(0));
    Files.move(aside, folder.resolve(INDEX), REPLACE_EXISTING);
  }

  private static BlockId block(int reducer) {
    return new ShuffleBlockId(3, MAP, reducer);
  }

  private static BlockId batch(int from, int to) {
    return new ShuffleBlockBatchId(3, MAP, from, to);
  }
}
