package io.multirail.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.memory.LruMap;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Reducers read 256 MiB from a made-up disk, whose cache holds 96 and may or may not be asked. */
@ParameterizedClass(name = "the cache can tell: {0}")
@ValueSource(booleans = {true, false})
class ReadAheadTest {
  private static final int KIB = 1 << 10;
  private static final int PAGE_BYTES = 4 * KIB;
  private static final int MAPS = 32;
  private static final int FILE_BYTES = 8 << 20;

  @Parameter boolean canTell;
  @TempDir Path folder;

  private final Map<Long, Boolean> pages = new LruMap<>((96 << 20) / PAGE_BYTES);
  private final List<FileVersion> files = new ArrayList<>();
  private long nowNanos;
  private final ReadAhead ahead = new ReadAhead(() -> nowNanos);
  private long seekNanos = 2_500_000;
  private long blocks;
  private long askedBytes;
  private long diskReads;
  private long diskBytes;

  @BeforeEach
  void makeEmptyFiles() throws IOException {
    for (int map = 0; map < MAPS; map++) {
      Path path = folder.resolve("map" + map);
      try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
        file.setLength(FILE_BYTES);
      }
      files.add(new FileVersion(path));
    }
  }

  @Test
  void reducersNearlyInTurnNeedFewReadsAndNoMoreBytes() throws IOException {
    read(31_000, 32, 1);

    assertThat(readsPerBlock()).isLessThan(0.25);
    assertThat(bytesPerByte()).isLessThan(1.1);
  }

  @Test
  void aShuffleThatIsReadAgainGainsAgain() throws IOException {
    read(32 * KIB, 32, 1);
    nowNanos += ReadAhead.AGE_NANOS;
    read(32 * KIB, 32, 1);

    assertThat(readsPerBlock()).isLessThan(0.25);
  }

  @Test
  void neighboursThatLeaveTheCacheUnusedAreNotLoadedForLong() throws IOException {
    read(32 * KIB, 1 << 20, 1);

    assertThat(readsPerBlock()).isLessThanOrEqualTo(1);
    assertThat(bytesPerByte()).isLessThan(1.1);
  }

  @Test
  void neighboursThatNobodyAsksForCostOnlyTheFirstAllowance() throws IOException {
    read(32 * KIB, 32, 8);

    assertThat(diskBytes).isLessThan(askedBytes * 51 / 50 + ReadAhead.FIRST_ALLOWANCE_BYTES);
  }

  @Test
  void aBlockThatIsAskedForInSlicesIsOneRead() throws IOException {
    read(1024 * KIB, 1 << 20, 1);

    assertThat(readsPerBlock()).isLessThan(1.05);
    assertThat(bytesPerByte()).isEqualTo(1);
  }

  @Test
  void itResumesSoonOnceReducersComeInTurnAgain() throws IOException {
    read(32 * KIB, 1 << 20, 1);
    nowNanos += ReadAhead.AGE_NANOS;
    pages.clear();
    blocks = 0;
    diskReads = 0;

    read(32 * KIB, 32, 1);

    assertThat(readsPerBlock()).isLessThan(0.33);
  }

  @Test
  void aQuickDiskIsLeftAlone() throws IOException {
    seekNanos = 80_000;

    read(32 * KIB, 32, 1);

    assertThat(readsPerBlock()).isEqualTo(1);
    assertThat(bytesPerByte()).isEqualTo(1);
  }

  private double readsPerBlock() {
    return (double) diskReads / (double) blocks;
  }

  private double bytesPerByte() {
    return (double) diskBytes / (double) askedBytes;
  }

  private void read(int blockBytes, int placesOutOfTurn, int every) throws IOException {
    Random random = new Random(1);
    int[] place =
        IntStream.range(0, FILE_BYTES / blockBytes)
            .map(each -> each + random.nextInt(placesOutOfTurn))
            .toArray();
    for (int reducer :
        IntStream.range(0, place.length)
            .filter(each -> each % every == 0)
            .boxed()
            .sorted(Comparator.comparingInt(each -> place[each]))
            .toList()) {
      for (int map = 0; map < MAPS; map++) {
        serve(
            new Disk(map),
            (FileBlock)
                Block.ofSealedFile(files.get(map), (long) reducer * blockBytes, blockBytes));
      }
    }
  }

  /** As {@link FileRange} does, in slices of 64 KiB. */
  private void serve(Disk disk, FileBlock block) throws IOException {
    blocks++;
    askedBytes += block.length();
    for (long done = 0; done < block.length(); done += 64 * KIB) {
      int count = (int) Math.min(64 * KIB, block.length() - done);
      long startNanos = nowNanos;
      ahead.prepare(disk, block, block.start + done, count);
      disk.load(block.start + done, count);
      ahead.pace.onRead(nowNanos - startNanos, count);
    }
  }

  private final class Disk implements PageCache {
    private final long base;

    Disk(int map) {
      base = (long) map * FILE_BYTES;
    }

    @Override
    public boolean canTell() {
      return canTell;
    }

    @Override
    public boolean holds(long position, int count) {
      return !canTell || pagesOf(position, count).allMatch(pages::containsKey);
    }

    @Override
    public void load(long position, int count) {
      long missing = pagesOf(position, count).filter(page -> pages.put(page, true) == null).count();
      diskReads += Long.signum(missing);
      diskBytes += missing * PAGE_BYTES;
      nowNanos += missing == 0 ? 10_000 : seekNanos + missing * PAGE_BYTES;
    }

    private LongStream pagesOf(long position, int count) {
      return LongStream.rangeClosed(
          (base + position) / PAGE_BYTES, (base + position + count - 1) / PAGE_BYTES);
    }
  }
}
