package io.multirail.lab.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.multirail.lab.Await;
import io.multirail.lab.Prerequisites;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The same seeded jobs in two applications: with the lean writer, and with Spark's. */
@ParameterizedClass(name = "Spark {0}")
@MethodSource("releases")
final class WriterIT {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private static Application lean;
  private static Application sparks;

  @Parameter String release;

  static List<String> releases() {
    return List.of(System.getProperty("spark.releases", Submission.NEWEST).split(",", -1));
  }

  @BeforeParameterizedClassInvocation
  static void start(String release) throws IOException {
    Prerequisites.requirePrograms("prlimit");
    lean = submission(release).start();
    sparks = submission(release).set("spark.shuffle.multirail.writer", "Spark").start();
  }

  @AfterParameterizedClassInvocation(injectArguments = false)
  static void eachHadItsWriter() throws IOException {
    try (Application one = lean;
        Application other = sparks) {
      Await.until(
          "the map tasks are counted",
          PATIENCE,
          () ->
              one.run("writers").result().contains("Lean writer: SQL's rows")
                  && other.run("writers").result().contains("writer=spark"));
      assertThat(one.run("writers").result()).doesNotContain("Spark's writer");
      assertThat(other.run("writers").result()).doesNotContain("Lean");
    }
  }

  @Test
  void anyShapeGivesTheSameRecordsAndMetricsAndIsCleanedUp() {
    Facts ours = lean.run("shapes");
    Facts theirs = sparks.run("shapes");

    assertThat(ours.result()).isEqualTo(theirs.result());
    ours.cameByRail();
    assertThat(ours.count("recordsWritten")).isEqualTo(theirs.count("recordsWritten"));
    assertThat(ours.count("bytesWritten"))
        .isCloseTo(theirs.count("bytesWritten"), withinPercentage(1));
    assertThat(List.of(ours.count("writeTime"), ours.count("peakMemory"))).doesNotContain(0L);
    assertThat(ours.count("spilledBytes")).isZero();
    assertThat(ours.text("failures")).isEmpty();
    Await.until(
        "Spark removes the first shuffle",
        PATIENCE,
        () -> lean.run("filesAfterCleaning").result().equals("[]"));
  }

  @Test
  void itSpillsForWhoeverNeedsTheMemory() {
    Facts ours = lean.run("underPressure");

    assertThat(ours.result()).isEqualTo(sparks.run("underPressure").result());
    assertThat(ours.count("mapsThatSpilled")).isEqualTo(6);
    assertThat(ours.text("failures")).isEmpty();
    assertThat(lean.run("temporaryFiles").result()).isEqualTo("[]");
  }

  @Test
  void aFailedOrKilledMapLeavesNoFile() {
    Facts ours = lean.run("retried");

    assertThat(ours.result()).isEqualTo(sparks.run("retried").result());
    assertThat(ours.text("failures")).contains("a planned failure", "a planned kill");
    assertThat(lean.run("temporaryFiles").result()).isEqualTo("[]");
  }

  @Test
  void aFullDiskFailsTheJobAndLeavesNoFile() {
    assertThat(lean.run("fullDisk").result())
        .isEqualTo(sparks.run("fullDisk").result())
        .isEqualTo("[refused, refused]");
    Await.until(
        "the other maps end", PATIENCE, () -> lean.run("temporaryFiles").result().equals("[]"));
  }

  @Test
  void sqlLearnsTheSameSizesAndRowChecksums() {
    assertThat(lean.run("rowStatistics").result())
        .isEqualTo(sparks.run("rowStatistics").result())
        .startsWith("[20000, ")
        .doesNotContain(" 0");
  }

  private static Submission submission(String release) {
    return Submission.onRails(release).set("spark.unsafe.exceptionOnMemoryLeak", true);
  }
}
