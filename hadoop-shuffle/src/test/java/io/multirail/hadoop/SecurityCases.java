package io.multirail.hadoop;

import static io.multirail.hadoop.LocalDirectory.REDUCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.multirail.engine.Engine;
import io.multirail.locate.AdvertisementPort;
import io.multirail.security.Security;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecurityCases extends WithNodes {
  private static final JobID OTHER = new JobID("7", 2);
  private static final String PASSWORD = "for-this-test";
  private static final String PIECE = BlockName.ofPiece(attempt(0, 0).toString(), REDUCE, 0, 100);

  @TempDir static Path stores;

  private final ClassLoader usualLoader = Thread.currentThread().getContextClassLoader();

  @BeforeAll
  static void makeKeyStores() throws IOException, InterruptedException {
    for (String name : List.of("site", "stranger")) {
      String options = "-genkeypair -keyalg EC -dname CN=localhost -storepass " + PASSWORD;
      ProcessBuilder keytool =
          new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool", "-keystore", name);
      keytool.command().addAll(List.of(options.split(" ", -1)));
      assertThat(keytool.directory(stores.toFile()).start().waitFor()).isZero();
    }
  }

  @BeforeEach
  void giveUpSoon() {
    set("stallTimeout", "200ms");
  }

  @AfterEach
  void restoreTheClassPath() {
    Thread.currentThread().setContextClassLoader(usualLoader);
  }

  @Test
  void oneJobsCredentialsFetchNothingOfAnothers() throws Exception {
    TestNode node = startNode();
    node.begin(OTHER);
    addMap(node, 10);

    assertThat(fetchAs(credentials(JOB, JOB), node)).isEqualTo(100);
    assertThatIOException()
        .isThrownBy(() -> fetchAs(credentials(OTHER, OTHER), node))
        .withMessageContaining("only its own");
    assertThatIOException()
        .isThrownBy(() -> fetchAs(credentials(JOB, OTHER), node))
        .withMessageContaining("authentication failed");
    assertThatIOException()
        .isThrownBy(() -> fetchAs(Security.open(JOB.toString()), node))
        .withMessageContaining("authentication is on only for the server");
  }

  @Test
  void anEndedJobIsHungUpOnAndCannotComeBack() throws Exception {
    TestNode node = startNode();
    addMap(node, 10);
    try (Engine engine = engineOf(credentials(JOB, JOB))) {
      assertThat(fetch(engine, node)).isEqualTo(100);
      assertThat(engine.status().usage.get(Usage.Of.OUTGOING_CONNECTIONS)).isPositive();

      node.end(JOB);

      await().until(() -> engine.status().usage.get(Usage.Of.OUTGOING_CONNECTIONS) == 0);
    }
    assertThatIOException()
        .isThrownBy(() -> fetchAs(credentials(JOB, JOB), node))
        .withMessageContaining("authentication failed");
  }

  @Test
  void encryptedShuffleUsesTheSitesKeysAndServesNoPlaintext() throws Exception {
    encrypt("site");
    TestNode node = startNode();
    addMap(node, 2000);

    shuffle(1, 0);

    assertThatIOException()
        .isThrownBy(() -> fetchAs(credentials(JOB, JOB), node))
        .withMessageContaining("No rail reaches");
  }

  @Test
  void aCertificateThatTheSiteDoesNotTrustIsRefused() throws Exception {
    encrypt("stranger");
    addMap(startNode(), 10);

    assertThatIOException()
        .isThrownBy(() -> reducer.run(new MultirailShuffle<>()))
        .withMessageContaining("No rail reaches")
        .withMessageContaining("SSLHandshakeException");
  }

  @Test
  void aDemandForClientCertificatesOpensNoRail() throws Exception {
    encrypt("site");
    conf.setBoolean(SSLFactory.SSL_REQUIRE_CLIENT_CERT_KEY, true);
    TestNode node = startNode();

    assertThatIOException().isThrownBy(() -> advertisementOf(node));
  }

  /** Hadoop looks for the two files on the class path of the thread. */
  private void encrypt(String serversKeys) throws IOException {
    conf.setBoolean(MRConfig.SHUFFLE_SSL_ENABLED_KEY, true);
    Configuration ssl = new Configuration(false);
    ssl.set("ssl.server.keystore.location", stores.resolve(serversKeys).toString());
    ssl.set("ssl.server.keystore.password", PASSWORD);
    ssl.set("ssl.client.truststore.location", stores.resolve("site").toString());
    ssl.set("ssl.client.truststore.password", PASSWORD);
    for (String name : List.of("ssl-server.xml", "ssl-client.xml")) {
      try (OutputStream out = Files.newOutputStream(root.resolve(name))) {
        ssl.writeXml(out);
      }
    }
    Thread.currentThread()
        .setContextClassLoader(new URLClassLoader(new URL[] {root.toUri().toURL()}, usualLoader));
  }

  private static Security credentials(JobID claimed, JobID held) {
    return Security.withSecret(claimed.toString(), TestNode.secretOf(held));
  }

  private Engine engineOf(Security security) throws IOException {
    return Engine.builder(HadoopSettings.of(conf), security).start();
  }

  private long fetchAs(Security security, TestNode node) throws IOException {
    try (Engine engine = engineOf(security)) {
      return fetch(engine, node);
    }
  }

  private static long fetch(Engine engine, TestNode node) throws IOException {
    try (Arrivals arrivals =
        new Arrivals(engine.newSession(), advertisementOf(node), found -> {})) {
      arrivals.request(List.of(PIECE));
      try (var block = arrivals.take(PIECE)) {
        return block.length();
      }
    }
  }

  private static Advertisement advertisementOf(TestNode node) throws IOException {
    return AdvertisementPort.ask(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), node.port + 1),
            Duration.ofSeconds(30))
        .rails;
  }
}
