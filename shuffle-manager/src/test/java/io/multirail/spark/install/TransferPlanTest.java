package io.multirail.spark.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.engine.Engine;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.security.Security;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TransferPlanTest {
  private final SparkConf strict =
      new SparkConf(false).setMaster("yarn").set("spark.shuffle.multirail.fallback", "false");

  @Test
  void refusesSettingsThatLeaveNoTransfer() {
    assertThatThrownBy(() -> new TransferPlan(strict, List.of("it lacks X.y")))
        .hasMessageContainingAll("fallback=false", "it lacks X.y");
  }

  @Test
  void outwaitsARestartingServiceOnlyWithoutFallback() {
    strict.set("spark.shuffle.service.enabled", " TRUE ").set("spark.shuffle.io.maxRetries", "10");
    TransferPlan plan = new TransferPlan(strict, List.of());
    assertThat(plan.toString()).contains("MultirailShuffleService");
    assertThat(plan.servicePatience()).isEqualTo(Duration.ofSeconds(100));
    strict.remove("spark.shuffle.multirail.fallback");
    assertThat(new TransferPlan(strict, List.of()).servicePatience()).isZero();
  }

  @Test
  void aBadHostFileFailsOnlyWhatNeedsTheSettings(@TempDir Path host) throws IOException {
    Path file = Files.writeString(host.resolve("multirail.conf"), "schedular=weighted\n");
    strict.set("spark.shuffle.multirail.hostFile", file.toString());
    TransferPlan plan = new TransferPlan(strict, List.of());
    assertThat(plan.fallsBack()).isFalse();
    assertThatThrownBy(plan::settings).hasMessageContainingAll("schedular", file.toString());
  }

  @ParameterizedTest
  @CsvSource({
    "'', 300",
    "connectionTimeout=10s, 10",
    "connectionTimeout=600s, 600",
    "connectionTimeout=0, 2147483",
    "connectionCreationTimeout=5s, 35",
    "connectionCreationTimeout=5s maxRetries=0, 5",
    "connectionCreationTimeout=0 connectionTimeout=10s, 10",
  })
  void aSilentPeerGetsNoLongerThanSparkGivesIt(String settings, long seconds) {
    strict.set("spark.network.timeout", "300s");
    TransferPlan plan = new TransferPlan(with("spark.shuffle.io.", settings), List.of());
    assertThat(plan.peerTimeout().toSeconds()).isEqualTo(seconds);
    assertThat(plan.patience()).isEqualTo(plan.peerTimeout());
  }

  @Test
  void aShortTimeoutShortensTheOtherWaits() {
    SparkConf conf = with("spark.shuffle.io.", "connectionTimeout=1s maxRetries=10");
    assertThat(new TransferPlan(conf, List.of()).servicePatience()).hasSeconds(60);
    conf.remove("spark.shuffle.multirail.fallback");
    assertThat(new TransferPlan(conf, List.of()).patience()).hasSeconds(1);
  }

  @Test
  void aFetchFromASilentHostFailsByTheConnectionTimeout() throws IOException {
    SparkConf conf =
        with("spark.", "shuffle.io.connectionTimeout=2s network.timeout=300s")
            .set("spark.shuffle.multirail.include", "127.0.0.2");
    CompletableFuture<FetchException> failure = new CompletableFuture<>();
    FetchListener listener =
        new FetchListener() {
          @Override
          public void onBlock(String blockId, BlockData data) {
            data.close();
            failure.completeExceptionally(new AssertionError("nobody serves " + blockId));
          }

          @Override
          public void onFailure(List<String> blockIds, FetchException cause) {
            failure.complete(cause);
          }
        };
    try (ServerSocket silent = new ServerSocket(0, 64, InetAddress.getByName("127.0.0.2"));
        Engine engine =
            new TransferPlan(conf, List.of())
                .engine(Security.open("app"), false, List.of())
                .start()) {
      Rail rail = Rail.builder("127.0.0.2", RailKind.TCP, Cidr.parse("127.0.0.2/8")).build();
      Advertisement peer =
          new Advertisement(UUID.randomUUID(), "peer", Map.of(rail, silent.getLocalPort()));
      engine.newSession().fetch(peer, List.of("shuffle_0_0_0"), listener);

      assertThat(failure)
          .succeedsWithin(Duration.ofSeconds(30))
          .matches(FetchException::isPeerUnreached);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "4.0.0, '', 384",
    "4.0.0, executor.memory=20g, 2048",
    "4.0.0, executor.memory=20480, 2048",
    "4.0.0, executor.memory=20g executor.memoryOverhead=100, 100",
    "4.0.0, yarn.executor.memoryOverhead=2g, 2048",
    "4.0.0, executor.memory=4g executor.memoryOverheadFactor=0.25, 1024",
    "4.0.0, executor.memory=4g kubernetes.memoryOverheadFactor=0.5, 409",
    "4.0.0, master=k8s://a executor.memory=4g kubernetes.memoryOverheadFactor=0.5, 2048",
    "4.0.0, master=k8s://a kubernetes.memoryOverheadFactor=2 executor.memoryOverheadFactor=1, 1024",
    "4.0.0, executor.minMemoryOverhead=1g, 1024",
    "3.5.0, executor.minMemoryOverhead=1g, 384",
  })
  void theOverheadIsSparks(String version, String settings, long mebibytes) {
    assertThat(MemoryOverhead.bytes(with("spark.", settings), version, false))
        .isEqualTo(mebibytes << 20);
  }

  @ParameterizedTest
  @CsvSource({
    "'', 192",
    "shuffle.io.preferDirectBufs=false, 0",
    "network.io.preferDirectBufs=false, 0"
  })
  void blocksGetHalfOfItUnlessDirectMemoryIsUnwanted(String settings, long mebibytes) {
    assertThat(new TransferPlan(with("spark.", settings), List.of()).directMemoryBytes(false))
        .isEqualTo(mebibytes << 20);
  }

  @ParameterizedTest
  @CsvSource({
    "org.apache.spark.shuffle.celeborn.SparkShuffleManager",
    "org.apache.spark.shuffle.gluten.uniffle.UniffleShuffleManager",
    "' org.apache.spark.shuffle.RssShuffleManager '",
    "org.apache.spark.shuffle.DelegationRssShuffleManager"
  })
  void aManagerWithItsOwnServersIsLeftAloneEvenWithoutFallback(String manager) {
    TransferPlan plan = new TransferPlan(strict.set("spark.shuffle.manager", manager), List.of());
    assertThat(plan.standsAside()).isTrue();
    assertThat(plan.toString()).contains(manager.trim(), "servers of its own");
  }

  @ParameterizedTest
  @CsvSource({
    "'', true, false",
    "driverRails=true, true, true",
    "shuffleOnly=true, false, false",
    "shuffleOnly=true driverRails=true, false, false"
  })
  void whoServesStoredBlocks(String settings, boolean executors, boolean driver) {
    TransferPlan plan = new TransferPlan(with("spark.shuffle.multirail.", settings), List.of());
    assertThat(plan.servesStoredBlocks("7")).isEqualTo(executors);
    assertThat(plan.servesStoredBlocks("driver")).isEqualTo(driver);
  }

  @Test
  void theDriverHasAnOverheadOfItsOwn() {
    SparkConf conf = with("spark.", "executor.memoryOverhead=8g driver.memoryOverhead=1g");
    assertThat(new TransferPlan(conf, List.of()).directMemoryBytes(true)).isEqualTo(512 << 20);
  }

  @Test
  void localModeNeedsNoTransfer() {
    assertThat(new TransferPlan(strict.setMaster("local[*]"), List.of()).obstacle).isPresent();
  }

  @Test
  void waitsLongForRailsOnlyWithoutFallback() {
    strict.set("spark.network.timeout", "10min");
    assertThat(new TransferPlan(strict, List.of()).patience()).isEqualTo(Duration.ofMinutes(10));
    strict.remove("spark.shuffle.multirail.fallback");
    assertThat(new TransferPlan(strict, List.of()).patience()).isEqualTo(Duration.ofSeconds(5));
  }

  private SparkConf with(String prefix, String settings) {
    for (String setting : settings.split(" ", -1)) {
      String[] parts = setting.split("=", 2);
      if (parts.length == 2) {
        strict.set(prefix + parts[0], parts[1]);
      }
    }
    return strict;
  }
}
