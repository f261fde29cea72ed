package io.multirail.lab.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.release.LastRelease;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hadoop's own TeraSort on real YARN, with the deployed jar and the templates. */
@LongRun
class MapReduceIT extends InLab {
  @Test
  void teraSortIsStripedOnAMiniCluster() {
    Host node = lab().addHost("node");
    Site site =
        Deployments.site()
            .install(Project.sparkJar()) // The two must get on in one NodeManager.
            .set("yarn.nodemanager.recovery.enabled", false) // Its ports are not fixed.
            .set("mapreduce.map.output.compress", true)
            .set("mapreduce.shuffle.multirail.include", "127.0.0.2,127.0.0.3")
            .set("mapreduce.shuffle.multirail.scheduler", "weighted")
            .set("mapreduce.shuffle.multirail.sliceSize", "64k")
            .set("mapreduce.shuffle.multirail.fallback", false);
    YarnCluster cluster = YarnCluster.mini(node, site);
    TeraJobs jobs = new TeraJobs(cluster, 30, 2);

    Map<String, Long> counters = jobs.sort("-Dmapreduce.job.reduces=2").counters();
    jobs.validate();

    assertThat(counters)
        .containsEntry("SHUFFLED_MAPS", 4L)
        .containsEntry("MAPS_OVER_RAILS", 4L)
        .containsEntry("MAPS_OVER_HTTP", 0L)
        .containsEntry("FAILED_SHUFFLE", 0L);
    long shuffled = counters.get("REDUCE_SHUFFLE_BYTES");
    assertThat(counters.get("BYTES_OVER_TCP_1")).isGreaterThan(shuffled / 10);
    assertThat(counters.get("BYTES_OVER_TCP_2")).isGreaterThan(shuffled / 10);
    assertThat(cluster.nodeManagerLog(node)).contains("TCP rails use epoll");
  }

  @Test
  void aNodeManagerKilledInMidCopyComesBackAndNoMapRunsAgain() {
    Fabric fabric = Fabric.ofRails(lab(), 2, 2);
    fabric.shape(List.of(5, 5));
    Site site = Deployments.site().set("mapreduce.reduce.shuffle.fetch.retry.timeout-ms", 120_000);
    YarnCluster cluster = Deployments.mapsApartFromReducer(fabric, site);
    Host mapper = fabric.workers().get(0);
    Nic secondRail = mapper.nic(Fabric.railName(1));
    TeraJobs jobs = new TeraJobs(cluster, 30, 2);

    CompletableFuture<JobRecord> sort = CompletableFuture.supplyAsync(jobs::sort);
    Await.until(
        "the copy is under way",
        Duration.ofMinutes(5),
        () -> secondRail.sentBytes() > MIB / 2 || sort.isDone());
    cluster.restartNodeManager(mapper);
    fabric.railNics().forEach(Nic::unshape);
    Map<String, Long> counters = sort.join().counters();
    jobs.validate(TeraJobs.LOCALLY);

    assertThat(counters)
        .containsEntry("TOTAL_LAUNCHED_MAPS", 2L)
        .containsEntry("TOTAL_LAUNCHED_REDUCES", 1L)
        .containsEntry("MAPS_OVER_RAILS", 2L)
        .containsEntry("MAPS_OVER_HTTP", 0L);
    assertThat(counters.get("FAILOVERS")).as("a restart is no rail's fault").isZero();
  }

  @ParameterizedTest(name = "the NodeManager has the release: {0}")
  @ValueSource(booleans = {true, false})
  void theLatestReleaseAndThisCodeServeEachOthersJobs(boolean nodeIsReleased) {
    Path released = LastRelease.require().hadoopJar();
    Host node = lab().addHost("node");
    Site site = Deployments.site(nodeIsReleased ? released : Project.hadoopJar());
    String tasksClassPath =
        YarnCluster.confDirectory(node)
            + ","
            + site.classPath().get(0)
            + ","
            + (nodeIsReleased ? Project.hadoopJar() : released);
    site.set("yarn.application.classpath", tasksClassPath)
        .set("mapreduce.application.classpath", tasksClassPath)
        .set("yarn.nodemanager.recovery.enabled", false)
        .set("mapreduce.shuffle.multirail.include", "127.0.0.2,127.0.0.3")
        .set("mapreduce.shuffle.multirail.fallback", false);
    YarnCluster cluster = YarnCluster.mini(node, site);
    TeraJobs jobs = new TeraJobs(cluster, 10, 1);

    Map<String, Long> counters = jobs.sort().counters();
    jobs.validate(TeraJobs.LOCALLY);

    assertThat(counters)
        .containsEntry("MAPS_OVER_RAILS", 1L)
        .containsEntry("MAPS_OVER_HTTP", 0L)
        .containsKeys("BYTES_OVER_TCP_1", "BYTES_OVER_TCP_2", "BYTES_OVER_HTTP", "FAILOVERS");
    assertThat(
            cluster.nodeManagerLog(node).contains("runs Multirail Shuffle " + LastRelease.VERSION))
        .isEqualTo(nodeIsReleased);
  }
}
