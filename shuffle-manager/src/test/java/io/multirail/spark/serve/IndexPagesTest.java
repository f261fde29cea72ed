package io.multirail.spark.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IndexPagesTest {
  /** Refuses links, as recent releases of Spark's shuffle service refuse those that lead out. */
  private record Guarded(Path index, Path data) implements IndexPages.Output {
    @Override
    public void check(int reducer) {
      if (Files.isSymbolicLink(data)) {
        throw new IllegalArgumentException("it leads elsewhere");
      }
    }
  }

  @Test
  void aDataFileSwappedForALinkIsCheckedAgain(@TempDir Path folder) throws IOException {
    Path index =
        Files.write(folder.resolve("index"), ByteBuffer.allocate(16).putLong(8, 4).array());
    Path data = Files.writeString(folder.resolve("data"), "ours");
    IndexPages pages = new IndexPages(8);
    assertThat(pages.find(new Guarded(index, data), 0, 1).length()).isEqualTo(4);

    Path other = Files.writeString(folder.resolve("other"), "else");
    Files.delete(data);
    Files.createSymbolicLink(data, other);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> pages.find(new Guarded(index, data), 0, 1));
  }
}
