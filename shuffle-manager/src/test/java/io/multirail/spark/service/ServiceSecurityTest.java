package io.multirail.spark.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.rail.Cause.Code;
import io.multirail.security.Encryption;
import io.multirail.security.Security;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.crypto.AuthServerBootstrap;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.server.TransportServerBootstrap;
import org.apache.spark.network.shuffle.ExternalBlockStoreClient;
import org.apache.spark.network.util.TransportConf;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who gets in: at Spark's own server, and at the rails beside it. */
final class ServiceSecurityTest {
  private static final String AUTHENTICATE = "spark.authenticate";
  private static final Map<String, String> SWITCHES =
      Map.of(
          "auth", AUTHENTICATE,
          "aes", "spark.network.crypto.enabled",
          "sasl", "spark.authenticate.enableSaslEncryption",
          "always", "spark.network.sasl.serverAlwaysEncrypt");

  private Node node;

  @BeforeEach
  void addApplication(@TempDir Path directory) throws IOException {
    node = new Node(directory);
    node.secrets.registerApp("app", "secret");
    node.addMapOutput("app", "1", "the block");
  }

  @AfterEach
  void stopService() throws IOException {
    node.close();
  }

  @ParameterizedTest(name = "service [{0}], application [{1}]")
  @CsvSource({
    "open,        open,      true,  true",
    "open,        auth,      false, false",
    "open,        auth aes,  false, false",
    "auth,        open,      false, false",
    "auth,        auth,      true,  true",
    "auth,        auth sasl, true,  true",
    "auth,        auth aes,  true,  true",
    "auth aes,    auth aes,  true,  true",
    "auth aes,    auth sasl, true,  true",
    "auth always, auth sasl, true,  true",
    "auth always, auth,      false, false",
    // Spark's own server lets these fall back to plain text. That is left to it.
    "auth aes,    auth,      true,  false",
    "auth sasl,   auth,      true,  false"
  })
  void theRailsAdmitNobodyWhomSparkRefuses(
      String service, String application, boolean bySpark, boolean byRails) throws Exception {
    node.start(conf(service));
    Fetch fetch =
        Fetch.of(node.client(security(application)), node.advertisement(), "1/shuffle_5_7_0");
    assertThat(fetch.succeeded()).isEqualTo(byRails);
    assertThat(sparkAdmits(conf(service), conf(application))).isEqualTo(bySpark);
  }

  @Test
  void aPlainApplicationLearnsWhichSettingKeepsItOut() throws Exception {
    node.start(conf("auth aes"));
    Fetch fetch = Fetch.of(node.client(security("auth")), node.advertisement(), "1/shuffle_5_7_0");
    assertThat(fetch.failure(Code.CONNECTION_ERROR))
        .contains("TLS only", "spark.network.crypto.enabled");
  }

  @Test
  void aDemandThatCannotBeMetOpensNoRails() {
    assertThatThrownBy(() -> node.start(conf("aes")))
        .hasMessage("spark.network.crypto.enabled needs spark.authenticate");
  }

  private boolean sparkAdmits(Map<String, String> service, Map<String, String> application) {
    TransportConf stock = Node.conf(service);
    List<TransportServerBootstrap> guards =
        service.containsKey(AUTHENTICATE)
            ? List.of(new AuthServerBootstrap(stock, node.secrets))
            : List.of();
    try (TransportContext context = new TransportContext(stock, node.handler);
        TransportServer server = context.createServer(Node.HOST, 0, guards);
        ExternalBlockStoreClient client =
            new ExternalBlockStoreClient(
                Node.conf(application), node.secrets, application.containsKey(AUTHENTICATE), 0)) {
      client.init("app");
      CompletableFuture<Map<String, String[]>> answer = new CompletableFuture<>();
      try {
        client.getHostLocalDirs(Node.HOST, server.getPort(), new String[] {"1"}, answer);
      } catch (RuntimeException refused) {
        return false;
      }
      return answer.handle((directories, failure) -> failure == null).join();
    }
  }

  private static Map<String, String> conf(String switches) {
    Map<String, String> conf = new HashMap<>();
    SWITCHES.forEach(
        (word, key) -> {
          if (switches.contains(word)) {
            conf.put(key, "true");
          }
        });
    return conf;
  }

  private static Security security(String switches) {
    if (!switches.contains("auth")) {
      return Security.open("app");
    }
    Security security = Security.withSecret("app", "secret".getBytes(UTF_8));
    return switches.equals("auth")
        ? security
        : security.encrypted(new Encryption(switches, null, null));
  }
}
