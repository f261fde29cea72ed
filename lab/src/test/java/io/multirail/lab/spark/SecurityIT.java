package io.multirail.lab.spark;

import static io.multirail.lab.spark.Submission.MIDDLE;
import static io.multirail.lab.spark.Submission.NEWEST;
import static io.multirail.lab.spark.Submission.OLDEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.LongRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each of Spark's security settings binds the rails too, and none costs them their traffic. */
final class SecurityIT {

  @TempDir Path keys;

  @Test
  void authentication() throws IOException {
    assertRefusals(Submission.onRails(OLDEST), OLDEST, "bytes", ", authenticated, not encrypted");
  }

  @LongRun
  @Test
  void networkCrypto() throws IOException {
    String key = "spark.network.crypto.enabled";
    assertRefusals(Submission.onRails(MIDDLE).set(key, true), MIDDLE, "UNREACHED", key);
  }

  @LongRun
  @Test
  void saslEncryptionWithEncryptedFiles() throws IOException {
    String key = "spark.authenticate.enableSaslEncryption";
    Submission submission =
        Submission.onRails(OLDEST).set(key, true).set("spark.io.encryption.enabled", true);
    assertRefusals(submission, OLDEST, "UNREACHED", key);
  }

  @LongRun
  @Test
  void sslWithKeyStores() throws IOException {
    assertSiteKeys(ssl(NEWEST).authenticated(), NEWEST);
  }

  @LongRun
  @Test
  void sslWithPemFilesAndNoSecret() throws IOException, GeneralSecurityException {
    Submission submission = ssl(MIDDLE);
    KeyStore store =
        KeyStore.getInstance(
            keys.resolve("site.p12").toFile(), SiteKeyStore.PASSWORD.toCharArray());
    byte[] key = store.getKey("site", SiteKeyStore.PASSWORD.toCharArray()).getEncoded();
    submission
        .set(
            "spark.ssl.rpc.certChain",
            pem("CERTIFICATE", store.getCertificate("site").getEncoded()))
        .set("spark.ssl.rpc.privateKey", pem("PRIVATE KEY", key))
        // With PEM files Spark never opens the stores, and nor may the plugin.
        .set("spark.ssl.rpc.keyStorePassword", "not the password");
    assertSiteKeys(submission, MIDDLE);
  }

  private static void assertRefusals(
      Submission submission, String release, String plaintextGets, String logged)
      throws IOException {
    try (Application spark = submission.authenticated().start()) {
      assertThat(spark.run("refusals").result())
          .contains(
              "member=bytes",
              "cachedBlock=bytes",
              "othersShuffle=UNREACHED",
              "othersCache=UNREACHED",
              "tempFile=BLOCK_UNAVAILABLE",
              "wholeFile=BLOCK_UNAVAILABLE",
              "pastTheEnd=BLOCK_UNAVAILABLE",
              "wrongSecret=UNREACHED",
              "noSecret=UNREACHED",
              "plaintext=" + plaintextGets);
      spark.run("large").equalsStock(release).wasStriped();
      spark.run("cached").movedByRail("CACHED", 1);
      spark.run("replicas").uploadedByRail("REPLICA", 3);
      assertThat(spark.transferLines()).singleElement().asString().contains("Multirail", logged);
    }
  }

  private static void assertSiteKeys(Submission submission, String release) throws IOException {
    try (Application spark = submission.start()) {
      spark.run("large").equalsStock(release).wasStriped();
      assertThat(spark.run("certificate").result()).isEqualTo(SiteKeyStore.SUBJECT);
      assertThat(spark.transferLines())
          .singleElement()
          .asString()
          .contains("spark.ssl.rpc.enabled");
    }
  }

  private Submission ssl(String release) {
    return SiteKeyStore.protect(Submission.onRails(release), keys.resolve("site.p12"));
  }

  private Path pem(String label, byte[] der) throws IOException {
    String body = Base64.getMimeEncoder().encodeToString(der);
    return Files.writeString(
        Files.createTempFile(keys, "site", ".pem"),
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(label, body));
  }
}
