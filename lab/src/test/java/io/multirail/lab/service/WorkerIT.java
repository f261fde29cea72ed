package io.multirail.lab.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Two workers that run the service in their own process, set up by the template. */
@LongRun
final class WorkerIT extends InLab {
  private static final String VERSION =
      System.getProperty("multirail.spark", SparkCluster.DEFAULT_VERSION);

  @Test
  void anExecutorsEndCleansUpAllButItsShuffleFiles() throws IOException {
    Fabric fabric = Fabric.withManagement(lab(), 2, 2);
    fabric.shape(List.of(100, 100));
    Path template = Project.root().resolve("conf-templates/deployment/spark-defaults.conf");
    lab()
        .save(
            "spark-defaults.conf",
            Files.readString(template) + "spark.shuffle.multirail.include rail0,rail1\n");
    SparkCluster cluster =
        new SparkCluster(fabric, VERSION, Map.of(), "io.multirail.spark.MultirailWorker");
    Map<String, String> conf = new TreeMap<>(SparkCluster.pluginConf(Map.of()));
    conf.putAll(Job.CONF);
    conf.put("spark.dynamicAllocation.executorIdleTimeout", "1h");
    Job job = new Job(lab(), cluster.submit(conf));
    Host host = fabric.workers().get(0);

    job.run("write");
    for (String output : find(host, "*.data")) {
      host.command("touch", output + ".spill").output(Job.LIMIT);
    }
    assertThat(find(host, "*.spill")).isNotEmpty();
    cluster.executors().forEach(ProcessHandle::destroyForcibly);
    job.run("awaitRelease");
    Await.until("the spills are gone", Job.LIMIT, () -> find(host, "*.spill").isEmpty());

    job.run("read").withNothingRepeated().stripedOver(fabric.railNames());
    job.finish();
  }

  /** In the local directories of both workers, which only the hosts see. */
  private List<String> find(Host host, String name) {
    return host.command("find", lab().scratch(), "-ignore_readdir_race", "-name", name)
        .output(Job.LIMIT)
        .lines()
        .toList();
  }
}
