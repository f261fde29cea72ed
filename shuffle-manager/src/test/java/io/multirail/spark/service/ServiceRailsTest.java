package io.multirail.spark.service;

import static io.multirail.rail.Cause.Code.BLOCK_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.locate.ServicePorts;
import io.multirail.rail.Cause.Code;
import io.multirail.security.Security;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two applications on one node, each with a secret of its own, as on YARN. */
final class ServiceRailsTest {
  private static final String FIRST_BLOCK = "1/shuffle_5_7_0";

  @TempDir Path directory;
  private Node node;
  private ServiceRails rails;
  private Advertisement service;

  @BeforeEach
  void startService() throws IOException, GeneralSecurityException {
    node = new Node(directory);
    node.secrets.registerApp("red", "red's secret");
    node.secrets.registerApp("blue", "blue's secret");
    node.addMapOutput("red", "1", "red0", "", "red2", "red3");
    node.addMapOutput("blue", "1", "blue0");
    node.addMapOutput("blue", "2", "only blue has a second executor");
    rails = node.start(Map.of("spark.authenticate", "true"));
    service = node.advertisement();
  }

  @AfterEach
  void stopService() throws IOException {
    node.close();
  }

  @Test
  void servesBlocksAndBatches() throws IOException {
    Engine red = client("red", "red's secret");
    assertThat(fetch(red, "1/shuffle_5_7_2").text()).isEqualTo("red2");
    assertThat(fetch(red, "1/shuffle_5_7_1").text()).isEmpty();
    assertThat(fetch(red, "1/shuffle_5_7_0_3").text()).isEqualTo("red0red2");
    assertThat(fetch(red, "1/shuffle_5_7_3_5").failure(BLOCK_UNAVAILABLE)).contains("beyond");
  }

  @Test
  void aMetricsPortGivesTheHostsRails() throws IOException {
    fetch(client("red", "red's secret"), FIRST_BLOCK).text();
    try (Socket reservation = new Socket();
        ServicePorts ports =
            new ServicePorts(InetAddress.getLoopbackAddress(), rails.engine, Set.of())) {
      reservation.setReuseAddress(true);
      reservation.bind(Node.address(0));
      int port = reservation.getLocalPort();
      ports.openMetrics(Settings.of(Map.of("metricsPort", "" + port)), "node\"7");

      try (InputStream page =
          URI.create("http://127.0.0.1:" + port + "/metrics")
              .toURL()
              .openConnection(Proxy.NO_PROXY)
              .getInputStream()) {
        assertThat(new String(page.readAllBytes(), UTF_8))
            .contains("multirail_rail_used{rail=\"127.0.0.2\",kind=\"tcp\",host=\"node\\\"7\"} 1")
            .containsPattern("multirail_rail_served_bytes_total\\{.*} 4\n");
      }
    }
  }

  @Test
  void aBlockThatWasServedFollowsItsFilesAndItsRegistration() throws IOException {
    Engine red = client("red", "red's secret");
    assertThat(fetch(red, FIRST_BLOCK).text()).isEqualTo("red0");

    Files.delete(node.fileOf("red", "1", "shuffle_5_7_0.data"));
    Files.write(
        node.fileOf("red", "1", "shuffle_5_7_0.data"), "RED0 and all the rest".getBytes(UTF_8));
    assertThat(fetch(red, FIRST_BLOCK).text()).isEqualTo("RED0");

    node.handler.applicationRemoved("red", false);
    assertThat(fetch(red, FIRST_BLOCK).failure(BLOCK_UNAVAILABLE)).contains("not registered");
  }

  @Test
  void anIdMeansABlockOfTheProvenApplication() throws IOException {
    Engine red = client("red", "red's secret");
    Engine blue = client("blue", "blue's secret");
    assertThat(fetch(red, FIRST_BLOCK).text()).isEqualTo("red0");
    assertThat(fetch(blue, FIRST_BLOCK).text()).isEqualTo("blue0");
    assertThat(fetch(blue, "2/shuffle_5_7_0").text()).startsWith("only blue");
    assertThat(fetch(red, "2/shuffle_5_7_0").failure(BLOCK_UNAVAILABLE)).contains("not registered");
  }

  @Test
  void oneApplicationsSecretProvesNoOther() throws IOException {
    for (String claimed : List.of("blue", "green", "")) {
      assertThat(fetch(client(claimed, "red's secret"), FIRST_BLOCK).failure(Code.WRONG_SECRET))
          .contains("authentication failed");
    }
    assertThat(fetch(node.client(Security.open("blue")), FIRST_BLOCK).failure(Code.WRONG_SECRET))
        .contains("authentication is on only for the server");
    assertThat(rails.engine.status().rails).allMatch(rail -> rail.servedBytes == 0);
  }

  @Test
  void aCachedBlockIsForItsOwnApplicationAlone() throws IOException {
    Files.writeString(node.fileOf("red", "1", "rdd_1_2"), "a cached partition");
    Engine red = client("red", "red's secret");

    assertThat(fetch(red, "1/rdd_1_2").text()).isEqualTo("a cached partition");
    assertThat(fetch(red, "1/rdd_1_3").failure(BLOCK_UNAVAILABLE))
        .contains("is not on this host's disks");
    assertThat(fetch(client("blue", "blue's secret"), "1/rdd_1_2").failure(BLOCK_UNAVAILABLE))
        .contains("1/rdd_1_2");
  }

  @Test
  void noIdNamesAnyOtherFile() throws IOException {
    Path outside = Files.writeString(directory.resolve("outside"), "not a block");
    Files.writeString(node.fileOf("red", "1", "rdd_1_2"), "a cached partition");
    Engine red = client("red", "red's secret");
    for (String id :
        List.of(
            outside.toString(),
            "1/" + outside,
            "1/../../../outside",
            "../blue/2/shuffle_5_7_0",
            "1/../../../blue/2/00/shuffle_5_7_0",
            "1/shuffle_5_7_0/../../../../outside",
            "1/shuffle_5_7_0.data",
            "1/shuffle_5_7_0.index",
            "1/shuffle_5_7_0\n",
            "1/shuffle_5_7_0\0",
            "1/rdd_1_2/../rdd_1_2",
            "1/rdd_1_-2",
            "1/broadcast_1",
            "1/shuffleChunk_5_0_7",
            "shuffle_5_7_0",
            "/shuffle_5_7_0",
            "1/shuffle_5_7_-1",
            "1/shuffle_5_7_2_2",
            "1/shuffle_5_7_3_1",
            "1/shuffle_5_7_0_1_2",
            "1/shuffle_5_7_2147483647",
            "1/shuffle_5_7_4294967296")) {
      assertThat(fetch(red, id).failure(BLOCK_UNAVAILABLE)).contains("is not a shuffle block");
    }
    assertThat(fetch(red, "../shuffle_5_7_0").failure(BLOCK_UNAVAILABLE))
        .contains("not registered");
    assertThat(fetch(red, FIRST_BLOCK).text()).isEqualTo("red0");
  }

  @Test
  void anEndedApplicationLosesItsConnectionsAndOthersKeepTheirs() throws IOException {
    Engine red = client("red", "red's secret");
    Engine blue = client("blue", "blue's secret");
    red.probe(service).join();
    blue.probe(service).join();
    long blues = connections(blue);
    assertThat(connections(red)).isPositive();

    node.secrets.unregisterApp("red");
    rails.engine.forget("red");

    await().until(() -> connections(red) == 0);
    await().until(() -> rails.engine.status().usage.get(Usage.Of.ACCEPTED_CONNECTIONS) == blues);
    fetch(red, FIRST_BLOCK).failure(Code.WRONG_SECRET);
    assertThat(connections(blue)).isPositive().isEqualTo(blues);
    assertThat(fetch(blue, FIRST_BLOCK).text()).isEqualTo("blue0");
  }

  @Test
  void aTakenPortIsNamedWithItsSetting() {
    InetSocketAddress same = Node.address(node.stockPort());
    assertThatIOException()
        .isThrownBy(
            () ->
                new ServiceRails(
                    Node.SETTINGS, Node.conf(Map.of()), same, node.handler, null, Set.of(), ""))
        .withMessageContainingAll(":" + (node.stockPort() + 1), "servicePort");
  }

  private Engine client(String appId, String secret) throws IOException {
    return node.client(Security.withSecret(appId, secret.getBytes(UTF_8)));
  }

  private Fetch fetch(Engine client, String id) {
    return Fetch.of(client, service, id);
  }

  private static long connections(Engine client) {
    return client.status().usage.get(Usage.Of.OUTGOING_CONNECTIONS);
  }
}
