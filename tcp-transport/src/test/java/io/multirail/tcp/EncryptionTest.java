package io.multirail.tcp;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.Engines.statusOf;
import static io.multirail.contract.TestBlocks.inMemory;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.FetchException;
import io.multirail.contract.Engines;
import io.multirail.engine.Engine;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailState;
import io.multirail.security.Encryption;
import io.multirail.security.Security;
import io.multirail.wire.Advertisement;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509KeyManager;
import org.junit.jupiter.api.Test;

class EncryptionTest extends LoopbackBed {
  private static final Security ENCRYPTED =
      SECURITY.encrypted(new Encryption("a setting", null, null));
  private static final List<String> IDS = List.of(inMemory(0, MIB));

  @Test
  void aRelayThatOnlyForwardsPassesAndOneThatSwapsTheCertificateIsRefused() throws Exception {
    Engine server = serve(ENCRYPTED);
    SSLContext swapped = SSLContext.getInstance("TLS");
    swapped.init(
        freshKeys().getKeyManagers(),
        InsecureTrustManagerFactory.INSTANCE.getTrustManagers(),
        null);

    try (Relay forwarding = new Relay()) {
      relay.terminateWith(swapped.getServerSocketFactory(), swapped.getSocketFactory());
      assertThat(failureOf(ENCRYPTED, relay.before(server.advertisement(), rail -> true)))
          .hasMessageContaining("authentication failed");
      assertThat(server.status().rails).allMatch(rail -> rail.servedBytes == 0);

      Engine fetcher = engines.start(engine(Map.of("fallback", "false"), ENCRYPTED));
      fetch(fetcher, forwarding.before(server.advertisement(), rail -> true), IDS).expectAll(IDS);
      await().until(() -> Engines.isAtRest(server.status().usage));
    }
  }

  @Test
  void theSitesTrustStoreDecidesWhereThereIsNoSecret() throws Exception {
    KeyManagerFactory siteKeys = freshKeys();
    X509KeyManager keys = (X509KeyManager) siteKeys.getKeyManagers()[0];
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setCertificateEntry("site", keys.getCertificateChain("multirail")[0]);
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    Security site = Security.open("app").encrypted(new Encryption("a setting", siteKeys, trust));
    Security outsider = Security.open("app").encrypted(new Encryption("a setting", null, trust));

    fetch(
            engines.start(engine(Map.of("fallback", "false"), site)),
            serve(site).advertisement(),
            IDS)
        .expectAll(IDS);
    assertThat(failureOf(site, serve(outsider).advertisement()))
        .hasMessageContaining("TLS handshake failed");
  }

  @Test
  void neitherEndCanBeTalkedDown() throws IOException {
    Engine encrypted = serve(ENCRYPTED);
    Engine plain = serve(SECURITY);
    Engine open = serve(Security.open("app"));

    failureOf(SECURITY, encrypted.advertisement());
    failureOf(ENCRYPTED, plain.advertisement());
    assertThat(failureOf(Security.open("app"), plain.advertisement()))
        .hasMessageContaining("only for the server");
    assertThat(failureOf(SECURITY, open.advertisement()))
        .hasMessageContaining("only for the fetcher");

    for (Engine server : List.of(encrypted, plain, open)) {
      assertThat(server.status().rails).allMatch(rail -> rail.servedBytes == 0);
    }
  }

  @Test
  void rdmaSitsOutAndSaysWhy() throws IOException {
    Rail roce = Rail.builder("rxe0:1", RailKind.ROCE, Cidr.parse("127.0.0.4/32")).build();

    Engine engine =
        engines.start(
            engine(Map.of(), ENCRYPTED).rails(List.of(roce, RAILS.get(0))).source(blocks));

    assertThat(statusOf(engine, roce).state).isEqualTo(RailState.IDLE);
    assertThat(statusOf(engine, roce).reason).asString().contains("a setting demands encryption");
    assertThat(engine.advertisement().rails()).containsExactly(RAILS.get(0));
  }

  private Engine serve(Security security) throws IOException {
    return engines.start(engine(Map.of(), security).source(blocks));
  }

  private FetchException failureOf(Security fetcher, Advertisement server) throws IOException {
    // A long stall timeout, so that a slow machine gives the real reason and not a timeout.
    Engine engine = engines.start(engine(Map.of("stallTimeout", "20s"), fetcher));
    return fetch(engine, server, IDS).expectFailure(IDS.get(0));
  }

  /** As a site's key store would give them. */
  private static KeyManagerFactory freshKeys() throws GeneralSecurityException, IOException {
    ThrowAwayCertificate fresh = new ThrowAwayCertificate();
    char[] password = "in-memory".toCharArray();
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry(
        "multirail", fresh.getPrivateKey(""), password, fresh.getCertificateChain(""));
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password);
    return keys;
  }
}
