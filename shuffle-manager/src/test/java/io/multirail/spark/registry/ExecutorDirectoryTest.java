package io.multirail.spark.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class ExecutorDirectoryTest implements Listings {
  private final Registry registry = new Registry();
  private long nowNanos;
  private int questions;
  private boolean driverAnswers = true;
  private final ExecutorDirectory directory =
      new ExecutorDirectory(this, Duration.ofHours(1), () -> nowNanos);

  @Test
  void oneQuestionFindsAThousandPeers() {
    for (int id = 0; id < 1000; id++) {
      advertise(id);
    }
    for (int fetch = 0; fetch < 2000; fetch++) {
      assertThat(directory.find("h", 1, "" + fetch % 1000).join().name)
          .isEqualTo("" + fetch % 1000);
    }
    assertThat(questions).isOne();
  }

  @Test
  void anUnreachablePeerCostsOneQuestionPerInterval() {
    advertise(7);
    for (int fetch = 0; fetch < 100; fetch++) {
      assertThat(directory.findAgain("h", 1, "7")).isCompleted();
    }
    assertThat(questions).isEqualTo(2);
    Advertisement restarted = advertise(7);
    nowNanos += ExecutorDirectory.RECHECK_INTERVAL.toNanos();
    assertThat(directory.findAgain("h", 1, "7")).isCompletedWithValue(restarted);
  }

  @Test
  void aFailedQuestionIsAskedAgain() {
    advertise(7);
    driverAnswers = false;
    assertThat(directory.find("h", 1, "7")).isCompletedExceptionally();
    driverAnswers = true;
    assertThat(directory.find("h", 1, "7")).isCompleted();
  }

  @Test
  void executorsOfAHostGetTheLowestFreeOrdinals() {
    assertThat(registry.join("1", "a")).isZero();
    assertThat(registry.join("2", "a")).isOne();
    assertThat(registry.join("3", "b")).isZero();
    registry.remove("1");
    assertThat(registry.join("4", "a")).isZero();
  }

  @Override
  public CompletableFuture<News> since(int version) {
    return counted(registry.since(version));
  }

  @Override
  public CompletableFuture<Listing> await(String executorId) {
    return counted(registry.await(executorId));
  }

  private <T> CompletableFuture<T> counted(CompletableFuture<T> answer) {
    questions++;
    return driverAnswers ? answer : CompletableFuture.failedFuture(new IOException("timed out"));
  }

  private Advertisement advertise(int id) {
    Advertisement advertisement = new Advertisement(UUID.randomUUID(), "" + id, Map.of());
    registry.publish(Listing.of("" + id, advertisement));
    return advertisement;
  }
}
