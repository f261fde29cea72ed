package io.multirail.lab.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Command;
import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The script also fails unless Spark's log shows the plugin at work. */
@LongRun
final class SparksOwnSuitesIT {
  @ParameterizedTest
  @ValueSource(strings = {"manager", "plugin"})
  void sortShuffleSuite(String entry) {
    assertThat(run("shuffle", entry))
        .containsPattern("Tests: succeeded \\d\\d+, failed 0, canceled 0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"manager", "plugin"})
  void adaptiveQueryExecSuite(String entry) {
    assertThat(run("adaptive", entry)).containsPattern("Tests: succeeded \\d\\d\\d+, failed 0");
  }

  private static String run(String suite, String entry) {
    return Command.of(Project.root().resolve("lab/check/spark-suite"), suite)
        .env("ENTRY", entry)
        .output(Duration.ofMinutes(20));
  }
}
