package io.multirail.lab.service;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Traffic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Two workers with two rails each, and a service beside each worker, set up by the template. */
@LongRun
final class StandaloneServiceIT extends InLab {
  private static final String VERSION =
      System.getProperty("multirail.spark", SparkCluster.DEFAULT_VERSION);
  private static final List<String> SITE_CONF =
      List.of(
          "spark.shuffle.multirail.include rail0,rail1",
          "spark.authenticate true",
          "spark.authenticate.secret the-lab's-secret",
          "spark.network.crypto.enabled true",
          "spark.metrics.conf.shuffleService.sink.csv.class org.apache.spark.metrics.sink.CsvSink",
          "spark.metrics.conf.shuffleService.sink.csv.period 1",
          "spark.metrics.conf.shuffleService.sink.csv.directory .",
          "");

  private Fabric fabric;
  private SparkCluster cluster;

  @Test
  void aShuffleOutlivesItsWritersAndTheService() throws IOException {
    fabric = Fabric.withManagement(lab(), 2, 2);
    fabric.shape(List.of(100, 100));
    Path template = Project.root().resolve("conf-templates/deployment/spark-defaults.conf");
    lab().save("spark-defaults.conf", Files.readString(template) + String.join("\n", SITE_CONF));
    cluster = new SparkCluster(fabric, VERSION, Map.of("spark.shuffle.service.enabled", "false"));
    List<Running> services = fabric.workers().stream().map(cluster::startService).collect(toList());
    services.forEach(StandaloneServiceIT::awaitRails);
    Job job = submit();

    job.run("write");
    List<ProcessHandle> writers = cluster.executors();
    job.run("awaitRelease");
    Await.until(
        "the writers end", Job.LIMIT, () -> writers.stream().noneMatch(ProcessHandle::isAlive));

    Traffic wires = Traffic.sentBy(fabric.railNics());
    Job.Moved read = job.run("read").withNothingRepeated().stripedOver(fabric.railNames());
    assertThat(read.get("railBytes")).isEqualTo(read.get("remoteBytes"));
    assertThat(read.get("remoteBytesToDisk")).isZero();
    for (String rail : fabric.railNames()) {
      assertThat(wires.bytes(rail)).isGreaterThan(read.get(rail));
    }

    Job.Moved batches = job.run("readInBatches").stripedOver(fabric.railNames());
    assertThat(batches.get("blocks")).isEqualTo(read.get("blocks") / 2);
    assertThat(batches.get("remoteBytesToDisk")).isEqualTo(batches.get("remoteBytes"));

    readAcrossARestart(job, fabric.workers().get(0), services.get(0));

    job.finish();
    for (Host host : fabric.workers()) {
      Await.until(host + " reports", Job.LIMIT, () -> gauge(host, "rail.rail1.servedBytes") > 0);
      for (String held : List.of("acceptedConnections", "leases", "openFiles", "memoryBytes")) {
        Await.until(host + " has no " + held, Job.LIMIT, () -> gauge(host, "usage." + held) == 0);
      }
    }
    aStockApplicationUsesTheSameServices();
  }

  private void aStockApplicationUsesTheSameServices() {
    Map<String, String> conf = new TreeMap<>(Job.CONF);
    conf.put("spark.shuffle.manager", "sort");
    conf.put("spark.shuffle.service.enabled", "true");
    Job stock = new Job(lab(), cluster.submit(conf));
    stock.run("write");
    Traffic wires = Traffic.sentBy(fabric.railNics());

    assertThat(stock.run("read").withNothingRepeated().get("remoteBytes")).isGreaterThan(16 * MIB);

    assertThat(wires.bytes()).isLessThan(MIB);
    stock.finish();
  }

  private void readAcrossARestart(Job job, Host host, Running service) {
    List<Nic> nics = fabric.railNames().stream().map(host::nic).collect(toList());
    // Slow enough that the kill finds slices under way.
    nics.forEach(nic -> nic.shape(4));
    Traffic sent = Traffic.sentBy(nics);
    Traffic received = Traffic.receivedBy(nics);
    job.start("read");
    Await.until("both hosts read", Job.LIMIT, () -> sent.bytes() > MIB && received.bytes() > MIB);
    service.close();
    nics.forEach(nic -> nic.shape(20));
    Traffic after = Traffic.sentBy(nics);
    awaitRails(cluster.startService(host));

    job.await().withNothingRepeated().stripedOver(fabric.railNames());
    for (String rail : fabric.railNames()) {
      assertThat(after.bytes(rail)).as("%s since the restart", after).isGreaterThan(MIB);
    }
  }

  private Job submit() {
    Map<String, String> conf = new TreeMap<>(SparkCluster.pluginConf(Map.of()));
    conf.putAll(Job.CONF);
    conf.put("spark.shuffle.service.enabled", "true");
    conf.put("spark.shuffle.io.maxRetries", "12");
    // A request for two blocks, 4 MiB, then goes to memory, and one for two batches to disk.
    conf.put("spark.network.maxRemoteBlockSizeFetchToMem", "6m");
    return new Job(lab(), cluster.submit(conf));
  }

  private static void awaitRails(Running service) {
    service.awaitLine(line -> line.contains("advertises 2 rails on port 7338"), Job.LIMIT);
  }

  /** The last value that the host's service reported, or -1 in the middle of a line. */
  private static long gauge(Host host, String name) {
    try {
      String text = Files.readString(host.directory().resolve("multirail." + name + ".csv"));
      return text.matches("(?s).*,\\d+\n")
          ? Long.parseLong(text.substring(text.lastIndexOf(',') + 1).trim())
          : -1;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
