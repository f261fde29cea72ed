package io.multirail.lab.service;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.LongRun;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.Project;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.hadoop.Site;
import io.multirail.lab.hadoop.YarnCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.operations.Prometheus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Spark on a mini YARN cluster, whose NodeManager has two loopback rails. */
final class YarnServiceIT extends InLab {
  private static final List<String> RAILS = List.of("127.0.0.2", "127.0.0.3");
  private static final String INCLUDE = "spark.shuffle.multirail.include";

  @LongRun
  @Test
  void theAuxiliaryServiceStripesTheShuffleOfReleasedExecutors() {
    Prerequisites.requirePrograms("curl");
    Path spark = sparkHome();
    Host host = lab().addHost("node");
    Site site =
        new Site(Site.HADOOP_VERSION)
            .template("yarn-site-spark.xml")
            .set(
                "yarn.nodemanager.aux-services.spark_shuffle.classpath",
                spark.resolve("yarn/spark-yarn-shuffle.jar") + ":" + Project.sparkJar())
            .set("yarn.minicluster.yarn.nodemanager.resource.cpu-vcores", 8)
            .set(INCLUDE, String.join(",", RAILS));
    YarnCluster yarn = YarnCluster.mini(host, site);
    assertThat(yarn.nodeManagerLog(host))
        .contains("advertises 2 rails on port 7338: authenticated");
    Job job = new Job(lab(), submit(host, spark));

    job.run("write");
    job.run("awaitRelease");
    Job.Moved read = job.run("read").withNothingRepeated().stripedOver(RAILS);
    assertThat(read.get("railBytes")).isEqualTo(read.get("remoteBytes"));
    for (String rail : RAILS) {
      assertThat(metric(host, "rail." + rail + ".servedBytes"))
          .isGreaterThanOrEqualTo(read.get(rail));
    }

    job.finish();
    for (String held : List.of("accepted_connections", "leases", "open_files")) {
      Await.until("there are no " + held, Job.LIMIT, () -> metric(host, "usage." + held) == 0);
    }
  }

  /** It takes two NodeManagers, since Spark reads what its own host has merged from the disk. */
  @LongRun
  @Test
  void mergedChunksAndCachedBlocksComeOverTheRails() {
    Path spark = sparkHome();
    Fabric fabric = Fabric.withManagement(lab(), 2, 2);
    fabric.shape(List.of(100, 100));
    Site site =
        new Site(Site.HADOOP_VERSION)
            .template("yarn-site-spark.xml")
            .set(
                "yarn.nodemanager.aux-services.spark_shuffle.classpath",
                spark.resolve("yarn/spark-yarn-shuffle.jar") + ":" + Project.sparkJar())
            .set(
                "spark.shuffle.push.server.mergedShuffleFileManagerImpl",
                "org.apache.spark.network.shuffle.RemoteBlockPushResolver")
            .set(INCLUDE, "rail0,rail1");
    // Room for the application master, and for one executor.
    Map<String, String> size = Map.of("yarn.nodemanager.resource.memory-mb", "2560");
    YarnCluster.distributed(
        fabric.master(),
        fabric.workers().stream().collect(toMap(worker -> worker, worker -> size)),
        site);
    Command submit = submit(fabric.master(), spark).env("SPARK_LOCAL_IP", "master");
    Stream.of(
            "multirail.include=rail0,rail1",
            "push.enabled=true",
            "push.mergersMinStaticThreshold=2",
            "push.minShuffleSizeToWait=1",
            "push.maxBlockSizeToPush=16m",
            "push.finalize.timeout=60s",
            "service.fetch.rdd.enabled=true")
        .forEach(setting -> submit.args("--conf", "spark.shuffle." + setting));
    submit.args(
        "--conf",
        "spark.serializer=org.apache.spark.serializer.KryoSerializer",
        "--conf",
        "spark.dynamicAllocation.initialExecutors=2");
    Job job = new Job(lab(), submit);
    job.run("cache");
    // Pushes go on after their tasks have ended.
    long pushed = job.run("write").get("pushedBytes") + job.run("awaitRelease").get("pushedBytes");
    Traffic excluded = Traffic.sentBy(fabric.nics(Fabric.MANAGEMENT));
    Job.Moved read = job.run("readEverywhere").withNothingRepeated();
    Job.Moved cache = job.run("readCache").withNothingRepeated();

    assertThat(pushed).isGreaterThan(32 * MIB);
    assertThat(read.get("mergedFallbacks")).isZero();
    assertThat(read.get("mergedRailBytes")).isPositive().isEqualTo(read.get("remoteMergedBytes"));
    assertThat(cache.get("cachedRailBytes")).isGreaterThan(64 * MIB);
    for (String rail : fabric.railNames()) {
      assertThat(read.get(rail)).isGreaterThan(read.get("mergedRailBytes") / 10);
      assertThat(cache.get(rail)).isGreaterThan(6 * MIB);
    }
    assertThat(excluded.bytes()).isLessThan(2 * MIB);
    job.finish();
  }

  @LongRun
  @Test
  void oneAlertOutlivesTheExecutorsAndClearsAtTheRepair() throws IOException {
    Prerequisites.requirePrograms("prometheus", "curl", "jq");
    Path spark = sparkHome();
    Fabric fabric = Fabric.withManagement(lab(), 1, 2);
    Host host = fabric.workers().get(0);
    Nic pulled = host.nic("rail1");
    // Hadoop's cluster in one JVM gives no list of applications.
    YarnCluster.distributed(
        fabric.master(),
        Map.of(host, Map.of()),
        new Site(Site.HADOOP_VERSION)
            .template("yarn-site-spark.xml")
            .set(
                "yarn.nodemanager.aux-services.spark_shuffle.classpath",
                spark.resolve("yarn/spark-yarn-shuffle.jar") + ":" + Project.sparkJar())
            .set("spark.shuffle.multirail.metricsPort", 7340)
            .set(INCLUDE, "rail0,rail1"));
    Job job =
        new Job(
            lab(),
            submit(fabric.master(), spark)
                .env("SPARK_LOCAL_IP", "master")
                .args(
                    "--conf",
                    INCLUDE + "=rail0,rail1",
                    "--conf",
                    "spark.ui.enabled=true",
                    "--conf",
                    "spark.dynamicAllocation.executorIdleTimeout=30s"));
    job.run("write");
    lab().save("alerts.yml", Files.readString(Prometheus.TEMPLATES.resolve("alerts.yml")));
    host.command(
            Prometheus.TEMPLATES.resolve("yarn-targets"),
            "master:8088",
            lab().directory().resolve("spark-on-yarn.json"))
        .env("no_proxy", "*")
        .output(Job.LIMIT);
    Prometheus prometheus =
        new Prometheus(
            host,
            lab()
                .save(
                    "prometheus.yml",
                    "global: {scrape_interval: 1s, evaluation_interval: 1s}\n"
                        + Files.readString(Prometheus.TEMPLATES.resolve("prometheus-yarn.yml"))));
    job.run("read");

    pulled.setCarrier(false);
    Await.until(
        "the driver tells of it",
        Job.LIMIT,
        () -> prometheus.has("multirail_rail_failed{app=~'application_.+',rail='rail1'} == 1"));
    Await.until("the alert fires", Job.LIMIT, () -> prometheus.has("ALERTS{alertstate='firing'}"));
    Await.until("no executor is left", Job.LIMIT, () -> prometheus.has("multirail_executors == 0"));

    assertThat(prometheus.query("last_over_time(ALERTS{alertstate='firing'}[5m])"))
        .singleElement()
        .asString()
        .contains("MultirailRailFailed", "rail1");
    assertThat(prometheus.has("ALERTS{alertstate='firing'}")).isTrue();
    assertThat(prometheus.has("changes(ALERTS_FOR_STATE[5m]) > 0")).as("it began anew").isFalse();
    pulled.setCarrier(true);
    Await.until("the alert clears", Job.LIMIT, () -> !prometheus.has("ALERTS"));
    job.finish();
  }

  @Test
  void aSecondServiceOnTheNextPortKeepsIt() throws IOException {
    Path stockJar = sparkHome().resolve("yarn/spark-yarn-shuffle.jar");
    Path overlay = Files.createDirectory(lab().directory().resolve("second"));
    Files.writeString(
        overlay.resolve("spark-shuffle-site.xml"),
        """
        <configuration>
          <property><name>spark.shuffle.service.port</name><value>7338</value></property>
        </configuration>
        """);
    String services = "yarn.nodemanager.aux-services";
    String jars = stockJar + ":" + Project.sparkJar();
    Site site =
        new Site(Site.HADOOP_VERSION)
            .template("yarn-site-spark.xml")
            .set(services, "spark_shuffle,second")
            .set(services + ".spark_shuffle.classpath", jars)
            .set(
                services + ".second.class",
                "io.multirail.spark.service.MultirailYarnShuffleService")
            .set(services + ".second.classpath", jars + ":" + overlay + "/")
            .set("spark.yarn.shuffle.stopOnFailure", true)
            .set(INCLUDE, String.join(",", RAILS));
    Host host = lab().addHost("node");

    assertThat(YarnCluster.mini(host, site).nodeManagerLog(host))
        .contains("advertises 2 rails on port 8350", "advertises 2 rails on port 7339");
  }

  private static Command submit(Host host, Path spark) {
    Map<String, String> conf = new TreeMap<>(SparkCluster.pluginConf(Map.of()));
    conf.putAll(Job.CONF);
    conf.put(INCLUDE, String.join(",", RAILS));
    conf.put("spark.authenticate", "true");
    conf.put("spark.shuffle.readHostLocalDisk", "false");
    conf.put("spark.ui.enabled", "false");
    conf.put("spark.yarn.jars", "local:" + spark + "/jars/*");
    conf.put("spark.yarn.populateHadoopClasspath", "false");
    conf.put("spark.yarn.stagingDir", host.directory().toUri().toString());
    conf.put("spark.yarn.report.interval", "200ms");
    conf.put("spark.yarn.scheduler.heartbeat.interval-ms", "200ms");
    conf.put("spark.yarn.am.extraJavaOptions", SparkCluster.LIGHT_JVM);
    Command submit =
        host.command(spark.resolve("bin/spark-submit"), "--master", "yarn", "--properties-file")
            .args(Project.root().resolve("conf-templates/deployment/spark-defaults.conf"))
            .env("JAVA_HOME", System.getProperty("java.home"))
            .env("HADOOP_CONF_DIR", YarnCluster.confDirectory(host))
            .env("SPARK_LOCAL_DIRS", host.lab().scratch())
            .env("SPARK_LOCAL_IP", "127.0.0.1");
    conf.forEach((key, value) -> submit.args("--conf", key + "=" + value));
    return submit;
  }

  private static long metric(Host host, String name) {
    String bean = "Hadoop:service=*,name=sparkShuffleServiceRails";
    String json = host.curl("http://localhost:8088/jmx?qry=" + bean).output(Job.LIMIT);
    JsonObject answer = JsonParser.parseString(json).getAsJsonObject();
    return answer.getAsJsonArray("beans").get(0).getAsJsonObject().get(name).getAsLong();
  }

  private static Path sparkHome() {
    String output =
        Command.of(Project.root().resolve("lab/fetch/spark-yarn-home"))
            .output(Duration.ofMinutes(15));
    return Path.of(output.substring(output.lastIndexOf('\n') + 1));
  }
}
