package io.multirail.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.net.Lab;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Jobs that are compiled with the shuffle manager's tests, which have Spark on their path. */
public final class TestJobs {
  private TestJobs() {}

  /** A jar of one package, named by its folder. */
  public static Path pack(Lab lab, String folder) {
    Path jar = lab.directory().resolve("job.jar");
    Path classes = Project.root().resolve("shuffle-manager/target/test-classes");
    String[] words = {"cf", "" + jar, "-C", "" + classes, folder};
    assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, words))
        .isZero();
    return jar;
  }
}
