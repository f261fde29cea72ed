package io.multirail.serve;

import static java.nio.channels.FileChannel.MapMode.READ_ONLY;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileReadsTest {
  private static final int BYTES = 2 << 20;

  @TempDir Path folder;

  @Test
  void aColdRangeIsCachedBeforeItIsSentEvenAfterSparkHasMergedSpills() throws Exception {
    Path data = Files.write(folder.resolve("data"), new byte[2 * BYTES], CREATE, SYNC);
    try (FileChannel spill = FileChannel.open(data);
        FileChannel merged = FileChannel.open(folder.resolve("merged"), CREATE, APPEND)) {
      spill.transferTo(0, BYTES, merged);
    }
    evict(data);
    assumeFalse(isCached(data), "the temporary folder lies in memory, so nothing in it is cold");
    OpenFiles files = new OpenFiles(1);
    ReplyPart range = Block.ofFile(data, 100, BYTES).part(0, BYTES);

    range.read(files, new ReadAhead(System::nanoTime), SendMemory.NONE, true);

    assertThat(range.unpacked).singleElement().isInstanceOf(Message.FilePart.class);
    assertThat(isCached(data)).isTrue();
    range.release();
    files.closeAll(Runnable::run);
  }

  private static void evict(Path file) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("dd", "if=" + file, "iflag=nocache", "count=0").start().waitFor())
        .isZero();
  }

  private static boolean isCached(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      return channel.map(READ_ONLY, 100, BYTES).isLoaded();
    }
  }
}
