package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.lab.Await;
import io.multirail.lab.LongRun;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Read;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Capture;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Real Spark on two rails and a management link. Each test does much, as Spark is slow to start.
 */
class SparkOnRailsIT extends InLab {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final List<String> RAILS = List.of("rail0", "rail1");

  private Fabric fabric;
  private Shuffle shuffle;

  @BeforeEach
  void layOut() {
    Prerequisites.requirePrograms("tcpdump");
    fabric = Fabric.withManagement(lab(), 2, RAILS.size());
    fabric.shape(List.of(200, 200));
  }

  @LongRun
  @Test
  void plainRailsSurviveACutReturnWhenMendedAndFallBackWhenAllAreDead() {
    try (Application application = start(Map.of(), true)) {
      assertThat(railsShowingRecords(application)).isEqualTo(RAILS);

      Nic faulty = fabric.workers().get(0).nic("rail1");
      Traffic received = Traffic.receivedBy(List.of(faulty));
      application.startRead(shuffle, shuffle.waves());
      Await.until("mid-read", PATIENCE, () -> received.bytes() > 2 * MIB);
      faulty.cut();
      application.awaitRead();
      assertThat(application.gauge("rail.rail1.failovers")).isPositive();

      faulty.mend();
      Await.until("rail1 is readmitted", PATIENCE, () -> read(application).percent("rail1") > 30);
      assertThat(application.stockTransferBytes()).isLessThan(MIB);

      killAllRails();
      Read overManagement = application.read(shuffle, 1);
      assertThat(application.stockTransferBytes()).isGreaterThan(overManagement.remoteBytes());
      assertThat(application.failedTasks()).isZero();
    }
  }

  @Test
  void encryptedRailsShowNoRecordsAndWithoutFallbackNothingTakesTheManagementLink() {
    Map<String, String> site =
        Map.of(
            "spark.authenticate", "true",
            "spark.authenticate.secret", "a-secret-of-this-test",
            "spark.network.crypto.enabled", "true");
    try (Application application = start(site, false)) {
      assertThat(railsShowingRecords(application)).isEmpty();
      assertThat(application.failedTasks()).isZero();

      killAllRails();
      Traffic management = Traffic.sentBy(fabric.nics(Fabric.MANAGEMENT));
      assertThatThrownBy(() -> application.read(shuffle, 1)).hasMessageContaining("fallback=false");
      assertThat(management.bytes()).isLessThan(MIB);
    }
  }

  private Application start(Map<String, String> siteConf, boolean fallback) {
    SparkCluster cluster = new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, siteConf);
    Map<String, String> conf =
        SparkCluster.pluginConf(
            Map.of("exclude", Fabric.MANAGEMENT, "fallback", Boolean.toString(fallback)));
    if (siteConf.isEmpty()) {
      // Not with encryption: only the optimising compiler uses the CPU's AES instructions.
      conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    }
    conf.put("spark.stage.maxConsecutiveAttempts", "1");
    Application application = new Application(cluster, "test", conf);
    shuffle = Shuffle.ofLargeBlocks(192 * MIB, cluster.slots());
    application.write(shuffle);
    return application;
  }

  private Traffic read(Application application) {
    Traffic received = Traffic.receivedBy(fabric.railNics());
    Read read = application.read(shuffle, 2);
    assertThat(received.bytes()).isGreaterThan(read.remoteBytes());
    return received;
  }

  /** Captures a read that both rails carry, and looks for the marker that begins each record. */
  private List<String> railsShowingRecords(Application application) {
    Host host = fabric.workers().get(0);
    Map<String, Capture> captures =
        RAILS.stream().collect(Collectors.toMap(rail -> rail, rail -> new Capture(host, rail)));
    assertThat(read(application).percent("rail0")).isBetween(20.0, 80.0);
    return RAILS.stream()
        .filter(rail -> captures.get(rail).shows(Shuffle.MARKER, 2 * MIB))
        .toList();
  }

  /** With errors rather than silence, which would be taken for a pause and waited out. */
  private void killAllRails() {
    fabric.railNics().forEach(Nic::down);
    fabric.railNics().forEach(Nic::resetConnections);
  }
}
