package io.multirail.lab.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.multirail.lab.cluster.SparkCluster;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Replication and migration on each Spark release, under each kind of encryption. */
final class UploadsIT {
  private static final String CRYPTO = "spark.network.crypto.enabled";
  private static final String SASL = "spark.authenticate.enableSaslEncryption";
  private static final String SSL = "spark.ssl.rpc.enabled";

  /** Without a list of releases, CI has one case. */
  static Stream<Arguments> cases() {
    if (System.getProperty("spark.releases") == null) {
      return Stream.of(arguments(Submission.NEWEST, CRYPTO));
    }
    return ReleasesIT.releases().stream()
        .flatMap(
            release ->
                Stream.of(CRYPTO, SASL, SSL)
                    .filter(key -> !(key.equals(SSL) && release.startsWith("3.")))
                    .map(key -> arguments(release, key)));
  }

  @ParameterizedTest(name = "Spark {0}, {1}")
  @MethodSource("cases")
  void blocksAreCopiedAndHandedOver(String release, String encryption) throws IOException {
    Submission submission =
        Submission.onRails(
                release, encryption.equals(SASL) ? EntryPoint.PLUGIN : EntryPoint.MANAGER)
            .authenticated()
            .set(encryption, true)
            .set("spark.io.encryption.enabled", encryption.equals(CRYPTO))
            .set("spark.memory.offHeap.enabled", true)
            .set("spark.memory.offHeap.size", "64m");
    SparkCluster.MIGRATION.forEach(submission::set);
    if (encryption.equals(SSL)) {
      SiteKeyStore.protect(submission, submission.directory().resolve("site.p12"));
    }
    if (encryption.equals(SASL)) {
      // Blocks for the memory then pass through a file, as the largest do.
      submission
          .set("spark.network.maxRemoteBlockSizeFetchToMem", "1m")
          .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    }
    try (Application spark = submission.start()) {
      assertThat(spark.run("replicas").uploadedByRail("REPLICA", 4).result())
          .isEqualTo("[2, 2, 2, 2]");
      Facts moved =
          spark.run("handOver").uploadedByRail("MIGRATED", 1).uploadedByRail("REPLICA", 1);
      assertThat(moved.result()).isEqualTo("true");
      assertThat(moved.count("ShuffleMapTask")).isOne();
      assertThat(moved.count("stockTASK_RESULT"))
          .as("to a driver without rails")
          .isGreaterThan(18 << 20);
      assertThat(spark.transferLines()).singleElement().asString().contains(encryption);
      assertThat(spark.finish().checked())
          .containsPattern(
              "Migrated shuffle files: [1-9]\\d+ bytes over the rails, 0 by Spark's own");
    }
  }
}
