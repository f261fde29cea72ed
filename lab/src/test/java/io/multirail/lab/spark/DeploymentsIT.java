package io.multirail.lab.spark;

import static io.multirail.lab.spark.Submission.MIDDLE;
import static io.multirail.lab.spark.Submission.OLDEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.LongRun;
import io.multirail.lab.Result;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Set-ups in which the rails carry little or nothing. Each works, or fails saying why. */
final class DeploymentsIT {
  private static final String SERVICE = "spark.shuffle.service.enabled";
  private static final String FALLBACK = "spark.shuffle.multirail.fallback";

  @LongRun
  @Test
  void bothEntryPointsAtOnceAreOne() throws IOException {
    try (Application spark =
        Submission.onRails(MIDDLE)
            .set(EntryPoint.PLUGIN.key, EntryPoint.PLUGIN.className)
            .start()) {
      spark.run("large").equalsStock(MIDDLE).wasStriped();
      assertThat(spark.transferLines()).hasSize(1);
    }
  }

  @LongRun
  @Test
  void shuffleOnly() throws IOException {
    try (Application spark =
        Submission.onRails(MIDDLE, EntryPoint.PLUGIN)
            .set("spark.shuffle.multirail.shuffleOnly", true)
            .set("spark.shuffle.multirail.driverRails", true)
            .start()) {
      for (String check : List.of("cached", "broadcast", "taskResult")) {
        Facts stored = spark.run(check);
        assertThat(stored.result()).isEqualTo("true");
        assertThat(stored.count("railBytes") + stored.count("fallbackBytes")).isZero();
      }
      Facts replicas = spark.run("replicas");
      assertThat(replicas.count("stockREPLICA")).isGreaterThan(27 << 20);
      assertThat(replicas.count("railBytes") + replicas.count("fallbackBytes")).isZero();
      spark.run("large").equalsStock(MIDDLE).wasStriped();
    }
  }

  @LongRun
  @ParameterizedTest
  @EnumSource
  void localMode(EntryPoint entry) throws IOException {
    try (Application spark =
        Submission.onRails(MIDDLE, entry).set("spark.master", "local[2]").start()) {
      assertThat(spark.run("rdd").equalsStock(MIDDLE).count("railBytes")).isZero();
      assertThat(spark.transferLines())
          .singleElement()
          .asString()
          .contains("Spark's own", "local mode");
    }
  }

  @LongRun
  @Test
  void executorsOfOneHostReadEachOthersFiles() throws IOException {
    try (Application spark =
        Submission.onRails(OLDEST).set("spark.shuffle.readHostLocalDisk", true).start()) {
      Facts large = spark.run("large").equalsStock(OLDEST);
      assertThat(large.count("localBytes")).isGreaterThan(64 << 20);
      assertThat(large.count("SHUFFLE") + large.count("fallbackBytes")).isZero();
    }
  }

  @LongRun
  @Test
  void migratedBlocksComeFromAnExecutorThatRanNoMapTask() throws IOException {
    try (Application spark =
        Submission.onRails(OLDEST)
            .executors(3)
            .set("spark.decommission.enabled", true)
            .set("spark.storage.decommission.enabled", true)
            .set("spark.storage.decommission.shuffleBlocks.enabled", true)
            .start()) {
      Facts read = spark.run("decommission");
      assertThat(read.result()).isEqualTo("1000");
      assertThat(read.count("ShuffleMapTask")).isOne();
      assertThat(read.text("failures")).isEmpty();
      assertThat(read.count("SHUFFLE")).isPositive().isEqualTo(read.count("remoteBytes"));
      assertThat(read.count("fallbackBytes")).isZero();
    }
  }

  @LongRun
  @ParameterizedTest
  @EnumSource
  void stockShuffleService(EntryPoint entry) throws IOException {
    try (Application spark = Submission.onRails(MIDDLE, entry).set(SERVICE, true).start()) {
      spark.run("rdd").equalsStock(MIDDLE).fellBack();
      assertThat(spark.transferLines()).singleElement().asString().contains(SERVICE);
      assertThat(spark.finish().checked()).contains("is not a MultirailShuffleService");
    }
  }

  @LongRun
  @Test
  void executorsWithoutRailsFallBackAndSaySo() throws IOException {
    try (Application spark = withoutRails().start()) {
      long bytes = spark.run("large").equalsStock(OLDEST).fellBack().count("fallbackBytes");
      assertThat(spark.finish().checked())
          .contains("Spark's own transfer carried " + bytes + " bytes")
          .containsPattern("\\d+ bytes: .*rails");
    }
  }

  @LongRun
  @Test
  void withoutFallbackTheyFail() throws IOException {
    try (Application spark =
        withoutRails().set(FALLBACK, false).set("spark.stage.maxConsecutiveAttempts", 1).start()) {
      Facts large = spark.run("large");
      assertThat(large.text("error")).contains("fallback=false");
      assertThat(large.count("fallbackBytes")).isZero();
    }
  }

  @LongRun
  @ParameterizedTest
  @CsvSource({"false, fallback=false", "true, FetchFailedException"})
  void aSilentExecutorFailsAFetchByTheConnectionTimeout(boolean fallback, String cause)
      throws IOException {
    try (Application spark =
        Submission.onRails(OLDEST)
            .set(FALLBACK, fallback)
            .set("spark.network.timeout", "300s")
            .set("spark.shuffle.io.connectionTimeout", "10s")
            .set("spark.shuffle.io.maxRetries", 0)
            .set("spark.stage.maxConsecutiveAttempts", 1)
            .start()) {
      String outcome = spark.run("freeze").result();
      assertThat(outcome).contains(cause);
      assertThat(Integer.parseInt(outcome.substring(0, outcome.indexOf(" s: ")))).isBetween(9, 60);
    }
  }

  @Test
  void aMisspeltSettingStopsTheDriver() throws IOException {
    try (Application spark =
        Submission.onRails(OLDEST).set("spark.shuffle.multirail.schedular", "weighted").start()) {
      Result result = spark.finish();
      assertThat(result.exitCode()).isNotZero();
      assertThat(result.output()).contains("schedular", "spark.shuffle.multirail.scheduler");
    }
  }

  private static Submission withoutRails() {
    return Submission.onRails(OLDEST).set("spark.shuffle.multirail.exclude", "127.0.0.0/8");
  }
}
