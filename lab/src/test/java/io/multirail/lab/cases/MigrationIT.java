package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.LongRun;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Traffic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Uploads between hosts. Spark's own traffic has a NIC that {@code include} leaves out. */
class MigrationIT extends InLab {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final int MAPS = 16;
  private static final Shuffle SHUFFLE = Shuffle.of(MAPS, 8, 512 << 10);

  private Fabric fabric;
  private SparkCluster cluster;
  private Host retiring;
  private Host receiver;

  @Test
  void noBlockCrossesTheExcludedNicEvenWhenARailIsCut() {
    layOut(2);
    try (Application application = start(Map.of())) {
      application.writeOn(retiring, SHUFFLE);
      fabric.shape(List.of(100, 100));
      Traffic excluded = Traffic.sentBy(fabric.nics(Fabric.MANAGEMENT));
      Traffic copies = Traffic.sentBy(fabric.railNics());
      application.cache(32 * MIB, "DISK_ONLY_2");
      assertThat(copies.bytes()).isGreaterThan(32 * MIB);
      assertThat(copies.percent("rail0")).isBetween(20.0, 80.0);
      application.dropCache();
      application.cache(16 * MIB, "MEMORY_ONLY");

      retireUntil(retiring.nic("rail1"), 4 * MIB);
      retiring.nic("rail1").cut();

      assertThat(mapsRunAgain(application, 1, SHUFFLE)).isZero();
      assertThat(excluded.bytes()).isLessThan(MIB);
      assertThat(application.gauge("blocks.migrated.fetchedBytes")).isGreaterThan(SHUFFLE.bytes());
      assertThat(application.gauge("blocks.replica.fetchedBytes"))
          .as("half of each cache")
          .isBetween(24 * MIB, 25 * MIB);
      assertThat(application.gauge("rail.rail1.failovers")).isPositive();
      assertThat(application.failedTasks()).isZero();
    }
  }

  @LongRun
  @Test
  void aKilledReceiverCostsOnlyWhatItHadStored() {
    layOut(3);
    try (Application application = startMigrating()) {
      ProcessHandle victim = cluster.executorOn(receiver);
      // Stopped first, so that it stores nothing after the count.
      Command.of("kill", "-STOP", victim.pid()).output(PATIENCE);
      long stored = filesOn(receiver, "*.index").size();
      victim.destroyForcibly();

      assertThat(mapsRunAgain(application, 2, SHUFFLE))
          .isLessThanOrEqualTo(stored)
          .isLessThan(MAPS / 2);
    }
  }

  @LongRun
  @Test
  void aReceiverThatRetiresTooCostsNothing() {
    layOut(3);
    try (Application application = startMigrating()) {
      cluster.retire(receiver);

      assertThat(mapsRunAgain(application, 2, SHUFFLE)).isZero();
    }
  }

  @LongRun
  @Test
  void aFullDiskCostsNothingAndKeepsNoPart() {
    layOut(3);
    Path disk = lab().scratch().resolve(receiver.name());
    receiver
        .command("sh", "-c", "mkdir \"$0\" && mount -t tmpfs -o size=7m tmpfs \"$0\"", disk)
        .output(PATIENCE);
    try (Application application = startMigrating()) {
      assertThat(mapsRunAgain(application, 1, SHUFFLE)).isZero();
      assertThat(filesOn(receiver, "shuffle_*")).as("the one map that fits").hasSize(2);
    }
  }

  @LongRun
  @Test
  void aFileOfOverTwoGibMigratesOnASmallHeap() {
    layOut(2);
    Shuffle huge = Shuffle.of(1, 544, 4 << 20);
    try (Application application =
        start(
            Map.of(
                "spark.executor.memory",
                "512m",
                "spark.executor.cores",
                "1",
                "spark.cores.max",
                "2",
                "spark.shuffle.multirail.fallback",
                "false"))) {
      application.writeOn(retiring, huge);
      cluster.retire(retiring);

      assertThat(mapsRunAgain(application, 1, huge)).isZero();
      assertThat(application.gauge("blocks.migrated.fetchedBytes")).isGreaterThan(2L << 30);
      assertThat(application.gauge("usage.spilledBytes")).isZero();
    }
  }

  private void layOut(int workers) {
    fabric = Fabric.withManagement(lab(), workers, 2);
    retiring = fabric.workers().get(0);
    receiver = fabric.workers().get(1);
  }

  private Application start(Map<String, String> more) {
    cluster = new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, Map.of());
    Map<String, String> conf = SparkCluster.pluginConf(Map.of("include", "rail0,rail1"));
    conf.putAll(SparkCluster.MIGRATION);
    conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    conf.putAll(more);
    return new Application(cluster, "test", conf);
  }

  /** Returns in the middle of the receiver's second map output. */
  private Application startMigrating() {
    Application application = start(Map.of());
    application.writeOn(retiring, SHUFFLE);
    fabric.shape(List.of(50, 50));
    Traffic received = Traffic.receivedBy(List.of(receiver.nic("rail0"), receiver.nic("rail1")));
    cluster.retire(retiring);
    Await.until("mid-upload", PATIENCE, () -> received.bytes() > 5 * MIB);
    return application;
  }

  private void retireUntil(Nic nic, long bytes) {
    Traffic sent = Traffic.sentBy(List.of(nic));
    cluster.retire(retiring);
    Await.until("mid-upload", PATIENCE, () -> sent.bytes() > bytes);
  }

  /** Also reads and checks the shuffle, once the executors that end have been replaced. */
  private long mapsRunAgain(Application application, int replaced, Shuffle shuffle) {
    long before = application.mapTasks();
    application.expectNewExecutors(replaced);
    application.awaitRead();
    fabric.railNics().forEach(Nic::unshape);
    application.read(shuffle, shuffle.waves());
    return application.mapTasks() - before;
  }

  private List<String> filesOn(Host host, String name) {
    return host.command("find", host.shuffleFolder(), "-type", "f", "-name", name)
        .output(PATIENCE)
        .lines()
        .toList();
  }
}
