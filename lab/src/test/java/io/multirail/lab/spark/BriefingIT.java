package io.multirail.lab.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Spark asks for itself where a briefing fails, so only a look into the executor proves one. */
final class BriefingIT {
  static List<String> releases() {
    return List.of(System.getProperty("spark.releases", Submission.OLDEST).split(",", -1));
  }

  @ParameterizedTest
  @MethodSource("releases")
  void smallBroadcastsAndSmallShufflesComeInOneAnswer(String release) throws IOException {
    try (Application spark =
        Submission.onRails(release, EntryPoint.PLUGIN)
            .authenticated()
            .set("spark.network.crypto.enabled", true)
            .set("spark.io.encryption.enabled", true)
            .start()) {
      // An executor's first tasks do not wait until it has greeted the driver.
      Await.until(
          "the smaller shuffle alone is known ahead",
          Duration.ofMinutes(1),
          () -> spark.run("briefedShuffles").result().equals("[(true,10), (false,10)]"));

      Facts broadcasts = spark.run("briefedBroadcasts");

      assertThat(broadcasts.result()).isEqualTo("[(true,true), (false,true)]");
      assertThat(broadcasts.text("failures")).isEmpty();
    }
  }
}
