package io.multirail.lab.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.LongRun;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** A large cached block costs its holder no heap, and its reader one file. */
final class StoredBlockCostIT {
  private static final long BLOCK_MIB = 96;

  @LongRun
  @Test
  void encryptedAndFetchedToDisk() throws IOException {
    check(Submission.onRails(Submission.NEWEST).set("spark.io.encryption.enabled", true));
  }

  @LongRun
  @Test
  void plainAndFetchedToDisk() throws IOException {
    check(Submission.onRails(Submission.OLDEST));
  }

  private static void check(Submission submission) throws IOException {
    try (Application spark =
        submission.set("spark.network.maxRemoteBlockSizeFetchToMem", "1m").start()) {
      Facts crowd = spark.run("crowdedCache");
      assertThat(crowd.count("result")).as("MiB of heap added").isLessThan(32);
      assertThat(crowd.count("CACHED") >> 20).isEqualTo(6 * BLOCK_MIB);

      Facts one = spark.run("cacheToDisk");
      assertThat(one.count("result")).as("MiB written").isEqualTo(BLOCK_MIB);
      assertThat(one.count("CACHED") >> 20).isEqualTo(BLOCK_MIB);
      System.out.println("Six readers added " + crowd.result() + " MiB of heap");
    }
  }
}
