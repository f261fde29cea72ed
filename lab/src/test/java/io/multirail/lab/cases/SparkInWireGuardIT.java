package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.LongRun;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Capture;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.net.WireGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Real Spark on hosts whose routes send its peers through WireGuard, beside a second NIC. */
class SparkInWireGuardIT extends InLab {
  private Fabric fabric;

  @BeforeEach
  void layOut() {
    Prerequisites.requirePrograms("tcpdump", "wireguard-go", "wg");
    fabric = Fabric.ofRails(lab(), 2, 2);
    fabric.shape(List.of(100, 100));
    WireGuard.connect(fabric.workers(), "rail0");
    WireGuard.divert(fabric.workers(), true);
  }

  @Test
  void noCableShowsARecordUntilIncludeNamesIt() throws IOException {
    Path file = lab().directory().resolve("application.conf");
    try (Application application = start(Map.of(), Map.of("applicationFile", file.toString()))) {
      Shuffle shuffle = written(application);
      Capture cable = new Capture(fabric.workers().get(0), "rail0");

      assertThat(read(application, shuffle).bytes("rail1")).isLessThan(TwoHosts.CHATTER_BYTES);
      assertThat(cable.shows(Shuffle.MARKER, 4 * MIB)).isFalse();
      assertThat(application.log())
          .containsPattern("WARN.*keeps data off rail1.*tunnel wg0.*include=\\*,rail1");

      Files.writeString(file, "include = *,rail1");
      Await.until(
          "rail1 carries data",
          TwoHosts.PATIENCE,
          () -> read(application, shuffle).percent("rail1") > 20);
      cable = new Capture(fabric.workers().get(0), "rail0");
      Capture second = new Capture(fabric.workers().get(0), "rail1");
      read(application, shuffle);

      assertThat(cable.shows(Shuffle.MARKER, MIB)).isFalse();
      assertThat(second.shows(Shuffle.MARKER, MIB)).isTrue();
    }
  }

  @LongRun
  @Test
  void underSparksEncryptionBothRailsCarryDataWithNoSetting() {
    Map<String, String> site =
        Map.of(
            "spark.authenticate",
            "true",
            "spark.authenticate.secret",
            "a-secret-of-this-test",
            "spark.network.crypto.enabled",
            "true");
    try (Application application = start(site, Map.of())) {
      Shuffle shuffle = written(application);
      Capture second = new Capture(fabric.workers().get(0), "rail1");

      assertThat(read(application, shuffle).percent("rail1")).isGreaterThan(20);
      assertThat(second.shows(Shuffle.MARKER, MIB)).isFalse();
    }
  }

  private Application start(Map<String, String> site, Map<String, String> settings) {
    Map<String, String> conf = SparkCluster.pluginConf(settings);
    conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    return new Application(
        new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, site), "test", conf);
  }

  private static Shuffle written(Application application) {
    Shuffle shuffle = Shuffle.ofLargeBlocks(32 * MIB, application.cluster().slots());
    application.write(shuffle);
    return shuffle;
  }

  private Traffic read(Application application, Shuffle shuffle) {
    long before = application.gauge("blocks.shuffle.fetchedBytes");
    Traffic received = Traffic.receivedBy(fabric.railNics());
    long remoteBytes = application.read(shuffle, shuffle.waves()).remoteBytes();
    assertThat(application.gauge("blocks.shuffle.fetchedBytes") - before)
        .isGreaterThanOrEqualTo(remoteBytes);
    assertThat(received.bytes()).isGreaterThan(remoteBytes);
    return received;
  }
}
