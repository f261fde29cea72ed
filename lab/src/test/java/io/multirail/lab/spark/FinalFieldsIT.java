package io.multirail.lab.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Executors whose JVM refuses to set final fields. That takes Java 26, so a class of the same name
 * stands in for the one that makes the call, and throws as such a JVM does.
 */
final class FinalFieldsIT {
  private static final String FLAG = "--enable-final-field-mutation=ALL-UNNAMED";

  @TempDir Path patch;

  @BeforeEach
  void compileTheRefusal() throws IOException {
    Path source =
        Files.writeString(
            patch.resolve("FinalFields.java"),
            """
            package io.multirail.spark.fetch;
            public final class FinalFields {
              public static void set(java.lang.reflect.Field field, Object owner, Object value) throws IllegalAccessException {
                throw new IllegalAccessException("cannot set final field " + field.getName());
              }
            }
            """);
    assertThat(
            ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(System.out, System.err, "-d", patch.toString(), source.toString()))
        .isZero();
  }

  @Test
  void withoutFallbackThePluginStopsTheJobAndTheDriverNamesTheFlag() throws IOException {
    stopsTheJob(EntryPoint.PLUGIN);
  }

  @LongRun
  @Test
  void soDoesTheManager() throws IOException {
    stopsTheJob(EntryPoint.MANAGER);
  }

  @LongRun
  @Test
  void withFallbackTheJobRunsAndTheDriverNamesTheFlag() throws IOException {
    try (Application spark = refusing(EntryPoint.MANAGER).start()) {
      assertThat(spark.run("rdd").equalsStock(Submission.OLDEST).count("railBytes")).isZero();
      assertThat(spark.finish().output()).containsPattern("WARN.*has no rails.*" + FLAG);
    }
  }

  private void stopsTheJob(EntryPoint entry) throws IOException {
    try (Application spark =
        refusing(entry).set("spark.shuffle.multirail.fallback", false).start()) {
      Facts job = spark.run("rdd");

      assertThat(job.text("error")).contains("fallback=false", FLAG);
      assertThat(job.count("remoteBytes")).isZero();
      assertThat(spark.finish().output()).containsPattern("WARN.*has no rails.*" + FLAG);
    }
  }

  private Submission refusing(EntryPoint entry) {
    return Submission.onRails(Submission.OLDEST, entry).classPath(patch + ":" + Project.sparkJar());
  }
}
