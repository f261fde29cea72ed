package io.multirail.lab.spark;

import io.multirail.lab.Command;
import io.multirail.lab.Project;
import java.nio.file.Path;
import java.time.Duration;

/** A key store with one certificate, which every process of an application shows and trusts. */
final class SiteKeyStore {
  static final String PASSWORD = "test-password";
  static final String SUBJECT = "CN=the site";

  private SiteKeyStore() {}

  /** Makes it at that path, and turns {@code spark.ssl.rpc} on with it. */
  static Submission protect(Submission submission, Path store) {
    Command.of(Project.java().resolveSibling("keytool"), "-genkeypair", "-alias", "site")
        .args("-keyalg", "RSA", "-dname", SUBJECT, "-ext", "san=ip:127.0.0.1,dns:localhost")
        .args("-keystore", store, "-storepass", PASSWORD)
        .output(Duration.ofMinutes(1));
    return submission
        .set("spark.ssl.rpc.enabled", true)
        .set("spark.ssl.rpc.keyStore", store)
        .set("spark.ssl.rpc.keyStorePassword", PASSWORD)
        .set("spark.ssl.rpc.trustStore", store)
        .set("spark.ssl.rpc.trustStorePassword", PASSWORD);
  }
}
