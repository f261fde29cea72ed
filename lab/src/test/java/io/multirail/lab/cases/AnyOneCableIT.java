package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.LongRun;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.node.Cli;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Workers with two NICs and no other, so that Spark's own RPC shares the rails' cables. */
class AnyOneCableIT extends InLab {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private Application application;
  private Shuffle shuffle;

  @LongRun
  @Test
  void eachCableIsPulledInTurn() {
    Fabric fabric = Fabric.inOneSubnet(lab(), 2, 2);
    fabric.shape(List.of(100, 100));
    fabric
        .workers()
        .forEach(
            worker ->
                worker.configure("sysctl -w net.ipv4.conf.all.ignore_routes_with_linkdown=1"));
    Host worker = fabric.workers().get(0);
    assertThat(Cli.run(worker, "doctor").toString()).contains("outlasts any one cable: rail1");
    SparkCluster cluster = new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, Map.of());
    List<Nic> nics = List.of(worker.nic("rail0"), worker.nic("rail1"));

    try (Application started = start(cluster)) {
      Set<ProcessHandle> executors = Set.copyOf(cluster.executors());
      for (Nic nic : nics) {
        readUntilAllCarry(nics);
        Traffic sent = Traffic.sentBy(List.of(nic));
        application.startRead(shuffle, shuffle.waves());
        Await.until("the read is under way", PATIENCE, () -> sent.bytes() > 2 * MIB);
        nic.setCarrier(false);
        application.awaitRead();
        application.read(shuffle, 2);
        nic.setCarrier(true);
      }
      readUntilAllCarry(nics);

      assertThat(application.failedTasks()).isZero();
      assertThat(cluster.executors()).containsExactlyInAnyOrderElementsOf(executors);
      lab().save("worker1/host.conf", "exclude = rail0");
      readUntilIdle(nics.get(0));
      assertThat(application.log()).doesNotContain("has no other cable");
    }
  }

  @LongRun
  @Test
  void drainingTheOnlyCableOfSparksRpcIsWarnedOf() {
    Fabric fabric = Fabric.ofRails(lab(), 2, 2);
    assertThat(Cli.run(fabric.workers().get(0), "doctor").toString())
        .contains("has only this cable");

    try (Application started =
        start(new SparkCluster(fabric, SparkCluster.DEFAULT_VERSION, Map.of()))) {
      application.read(shuffle, 1);
      lab().save("worker2/host.conf", "exclude = rail1");
      lab().save("worker1/host.conf", "exclude = rail0");

      Await.until(
          "the driver warns",
          PATIENCE,
          () -> application.log().contains("on worker1 has drained rail0, but Spark's own RPC"));
      assertThat(application.log()).doesNotContain("has drained rail1");
    }
  }

  private Application start(SparkCluster cluster) {
    Map<String, String> conf =
        SparkCluster.pluginConf(Map.of("fallback", "false", "hostFile", "../../host.conf"));
    conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    application = new Application(cluster, "cables", conf);
    shuffle = Shuffle.ofLargeBlocks(128 * MIB, cluster.slots());
    application.write(shuffle);
    return application;
  }

  private void readUntilAllCarry(List<Nic> nics) {
    Await.until(
        "both wires carry data",
        PATIENCE,
        () -> {
          Traffic sent = Traffic.sentBy(nics);
          application.read(shuffle, 2);
          return nics.stream().allMatch(nic -> sent.percent(nic.name()) > 20);
        });
  }

  private void readUntilIdle(Nic nic) {
    Await.until(
        "it is drained",
        PATIENCE,
        () -> {
          Traffic sent = Traffic.sentBy(List.of(nic));
          application.read(shuffle, 2);
          return sent.bytes() < MIB;
        });
  }
}
