package io.multirail.lab.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.LongRun;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Switch;
import io.multirail.lab.net.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The kit of {@code conf-templates/kubernetes}, as far as it runs without a kubelet. */
@LongRun
class KubernetesIT extends InLab {
  private static final Path KIT = Project.root().resolve("conf-templates/kubernetes");
  private static final Path MACVLAN = Path.of("/usr/lib/cni/macvlan");

  @Test
  void theApiServerTakesEveryManifestAndSparksExecutorPods() throws Exception {
    Prerequisites.requirePrograms("micromamba");
    Host host = lab().addHost("control");
    ApiServer api = new ApiServer(host);
    api.define("k8s.cni.cncf.io", "NetworkAttachmentDefinition", "network-attachment-definitions");
    api.define("monitoring.coreos.com", "PodMonitor", "podmonitors");

    assertThat(
            api.kubectl("create", "--dry-run=server", "--validate=strict", "-f", KIT)
                .output(ApiServer.LIMIT)
                .lines())
        .hasSize(11)
        .allMatch(line -> line.contains(" created"));

    for (String template : List.of("executor.yaml", "executor-rdma.yaml")) {
      Command pods =
          api.kubectl("get", "pods", "-l", "spark-role=executor,kit=" + template, "-o", "json");
      try (Running driver = submit(host, api, template).start()) {
        Await.until(
            "the driver has made a pod",
            ApiServer.LIMIT,
            () -> !driver.handle().isAlive() || pods.output(ApiServer.LIMIT).contains("Pending"));
        lab().save(template + ".log", driver.output());
        String pod = pods.output(ApiServer.LIMIT);
        assertThat(pod)
            .as(driver.output())
            .contains("\"k8s.v1.cni.cncf.io/networks\": \"rail-a,rail-b\"", "spark-multirail");
        assertThat(pod.contains("example.com/rail_b") && pod.contains("IPC_LOCK"))
            .isEqualTo(template.contains("rdma"));
        assertThat(driver.output()).contains("Shuffle transfer: Multirail, authenticated");
      }
    }
  }

  /** Each worker is a pod on a node of its own. Its third macvlan shares the second's parent. */
  @Test
  void podNetworksFromTheAttachmentsCarryAStripedJob() throws IOException {
    Prerequisites.require(
        Files.isExecutable(MACVLAN), "containernetworking-plugins is not installed");
    Fabric pods = Fabric.withManagement(lab(), 2, 0);
    List<Switch> switches = List.of(lab().addSwitch(), lab().addSwitch());
    List<JsonObject> attachments =
        Pattern.compile("(?s)config: \\|(.*?)(---|$)")
            .matcher(Files.readString(KIT.resolve("attachments-macvlan.yaml")))
            .results()
            .map(match -> JsonParser.parseString(match.group(1)).getAsJsonObject())
            .toList();
    List<Nic> wires = new ArrayList<>();
    for (int number = 1; number <= 2; number++) {
      Host node = lab().addHost("node" + number);
      Host pod = pods.workers().get(number - 1);
      for (int net = 1; net <= 2; net++) {
        wires.add(node.plug("eth" + net, switches.get(net - 1)).shape(200));
        attach(node, pod, "net" + net, attachments.get(net - 1), number);
      }
      attach(node, pod, "net3", attachments.get(1), 100 + number);
    }
    Host pod = pods.workers().get(0);
    assertThat(
            pod.command(
                    Project.java(),
                    "-jar",
                    Project.cliJar(),
                    "rails",
                    "-f",
                    KIT.resolve("spark-defaults.conf"))
                .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
                .output(ApiServer.LIMIT))
        .contains("shares its port with net2");

    Map<String, String> conf =
        SparkCluster.pluginConf(Map.of("include", "net*", "fallback", "false"));
    conf.put("spark.executor.extraJavaOptions", SparkCluster.LIGHT_JVM);
    conf.put("spark.executorEnv.KUBERNETES_SERVICE_HOST", "127.0.0.1");
    SparkCluster cluster = new SparkCluster(pods, SparkCluster.DEFAULT_VERSION, Map.of());
    try (Application application = new Application(cluster, "pods", conf)) {
      Shuffle shuffle = Shuffle.ofLargeBlocks(128 * MIB, cluster.slots());
      application.write(shuffle);
      Traffic sent = Traffic.sentBy(wires);
      Traffic first = Traffic.sentBy(pods.nics(Fabric.MANAGEMENT));
      application.read(shuffle, shuffle.waves());

      assertThat(sent.bytes()).isGreaterThan(60 * MIB);
      assertThat(sent.percent("eth1")).as("%s", sent).isBetween(30.0, 70.0);
      assertThat(first.bytes()).isLessThan(2 * MIB);
      assertThat(application.failedTasks()).isZero();
    }
  }

  /**
   * As Multus would. A fixed address of the range stands in for whereabouts, which asks the
   * cluster.
   */
  private void attach(Host node, Host pod, String name, JsonObject attachment, int lastByte) {
    JsonObject conf = attachment.deepCopy();
    String address =
        conf.getAsJsonObject("ipam").get("range").getAsString().replace("0/", lastByte + "/");
    conf.add(
        "ipam",
        JsonParser.parseString("{type: static, addresses: [{address: '" + address + "'}]}"));
    Path script =
        lab()
            .save(
                pod + "-" + name + ".sh",
                "CNI_COMMAND=ADD CNI_CONTAINERID=%s CNI_NETNS=%s CNI_IFNAME=%s CNI_PATH=%s %s <<'END'\n%s\nEND\n"
                    .formatted(
                        pod, pod.networkNamespace(), name, MACVLAN.getParent(), MACVLAN, conf));
    node.configure("sh " + script);
  }

  private static Command submit(Host host, ApiServer api, String template) {
    Command submit =
        host.command(
                Project.java(),
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "-cp",
                api.home + "/jars/*:" + Project.sparkJar(),
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                "k8s://" + ApiServer.URL,
                "--properties-file",
                KIT.resolve("spark-defaults.conf"))
            .env("SPARK_LOCAL_IP", "127.0.0.1")
            .env("NO_PROXY", "127.0.0.1");
    Stream.of(
            "kubernetes.executor.podTemplateFile=" + KIT.resolve(template),
            "kubernetes.authenticate.oauthToken=" + ApiServer.TOKEN,
            "kubernetes.trust.certificates=true",
            "ui.enabled=false",
            "kubernetes.executor.label.kit=" + template,
            "executor.instances=1")
        .forEach(setting -> submit.args("--conf", "spark." + setting));
    return submit.args(
        "--class",
        "io.multirail.benchmarks.TeraGen",
        Project.benchmarksJar(),
        "1m",
        host.directory().resolve(template));
  }
}
