package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.LongRun;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Cached blocks and broadcasts between hosts, with rails on the driver and no fallback. */
class StoredBlocksIT extends InLab {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final List<String> LEVELS =
      List.of("MEMORY_ONLY", "MEMORY_ONLY_SER", "OFF_HEAP", "DISK_ONLY");
  private static final long BYTES = 32 * MIB;

  private Fabric fabric;

  @LongRun
  @Test
  void theyAreStripedAndSurviveADropAndACut() {
    try (Application application = start(true, Map.of())) {
      LEVELS.forEach(level -> assertCacheIsStriped(application, level));

      Nic faulty = fabric.master().nic("rail1");
      fabric.railNames().forEach(rail -> fabric.master().nic(rail).shape(50));
      Traffic sent = Traffic.sentBy(List.of(faulty));
      application.startBroadcast(BYTES);
      Await.until("mid-broadcast", PATIENCE, () -> sent.bytes() > 2 * MIB);
      faulty.cut();
      application.awaitRead();
      assertThat(application.gauge("rail.rail1.failovers")).isPositive();
      assertThat(application.gauge("blocks.broadcast.fetchedBytes")).isGreaterThan(2 * BYTES);
      assertThat(application.gauge("fallbackBytes")).isZero();
      assertThat(application.stockTransferBytes()).isLessThan(MIB / 8);
      faulty.mend();

      LEVELS.forEach(level -> assertDroppedBlocksAreComputedAgain(application, level));
    }
  }

  @LongRun
  @Test
  void stockSparkEndsADropTheSameWay() {
    try (Application application = start(false, Map.of())) {
      LEVELS.forEach(level -> assertDroppedBlocksAreComputedAgain(application, level));
    }
  }

  @LongRun
  @Test
  void underEncryptionAndFetchedToDisk() {
    Map<String, String> site =
        Map.of(
            "spark.authenticate", "true",
            "spark.authenticate.secret", "a-secret-of-this-test",
            "spark.network.crypto.enabled", "true",
            "spark.io.encryption.enabled", "true",
            "spark.network.maxRemoteBlockSizeFetchToMem", "512k");
    try (Application application = start(true, site)) {
      LEVELS.forEach(level -> assertCacheIsStriped(application, level));
      application.broadcast(BYTES);
      assertThat(application.gauge("blocks.broadcast.fetchedBytes")).isGreaterThan(2 * BYTES);
      assertThat(application.gauge("fallbackBytes")).isZero();
      assertThat(application.failedTasks()).isZero();
    }
  }

  private Application start(boolean onRails, Map<String, String> siteConf) {
    fabric = Fabric.withDriverOnRails(lab(), 2, 2);
    SparkCluster cluster = new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, siteConf);
    Map<String, String> conf =
        SparkCluster.pluginConf(Map.of("driverRails", "true", "fallback", "false"));
    if (!onRails) {
      conf.clear();
    }
    if (siteConf.isEmpty()) {
      conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    }
    conf.put("spark.memory.offHeap.enabled", "true");
    conf.put("spark.memory.offHeap.size", "256m");
    return new Application(cluster, "test", conf);
  }

  private void assertCacheIsStriped(Application application, String level) {
    fabric.shape(List.of(50, 50));
    application.cache(BYTES, level);
    long counted = application.gauge("blocks.cached.fetchedBytes");
    Traffic received = Traffic.receivedBy(fabric.railNics());
    application.readCache();
    assertThat(received.bytes()).as(level).isGreaterThan(BYTES);
    assertThat(received.percent("rail0")).as(level).isBetween(20.0, 80.0);
    assertThat(application.gauge("blocks.cached.fetchedBytes") - counted)
        .as(level)
        .isBetween(BYTES, BYTES + MIB);
  }

  private void assertDroppedBlocksAreComputedAgain(Application application, String level) {
    fabric.shape(List.of(5, 5));
    application.cache(BYTES, level);
    Traffic received = Traffic.receivedBy(fabric.railNics());
    application.startReadingCache();
    Await.until("mid-fetch", PATIENCE, () -> received.bytes() > 3 * MIB / 2);
    assertThat(application.dropCache()).as("records computed again, %s", level).isPositive();
    assertThat(application.failedTasks()).as(level).isZero();
  }
}
