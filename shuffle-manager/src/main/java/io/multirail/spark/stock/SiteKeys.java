package io.multirail.spark.stock;

import io.multirail.security.Encryption;
import io.netty.handler.ssl.SslContext;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Loads the keys of {@code spark.ssl.rpc}, choosing between PEM and key stores as Spark does. */
public final class SiteKeys {
  /** The options by their last name, such as {@code keyStore}. A NodeManager has no Scala. */
  @FunctionalInterface
  public interface Options {
    @Nullable String get(String name) throws GeneralSecurityException;
  }

  private SiteKeys() {}

  public static Encryption load(String demandedBy, Options ssl)
      throws IOException, GeneralSecurityException {
    String chain = ssl.get("certChain");
    String key = ssl.get("privateKey");
    if (chain != null && key != null) {
      return Pem.load(demandedBy, new File(chain), new File(key), ssl.get("privateKeyPassword"));
    }
    String keyStore = ssl.get("keyStore");
    if (keyStore == null) {
      throw new GeneralSecurityException(
          demandedBy + " needs a keyStore, or a certChain and a privateKey");
    }
    char[] storePassword = password(ssl, "keyStorePassword");
    char[] keyPassword = password(ssl, "keyPassword");
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(
        KeyStore.getInstance(new File(keyStore), storePassword),
        keyPassword != null ? keyPassword : storePassword);
    String trustStore = ssl.get("trustStore");
    if (trustStore == null) {
      return new Encryption(demandedBy, keys, null);
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(KeyStore.getInstance(new File(trustStore), password(ssl, "trustStorePassword")));
    return new Encryption(demandedBy, keys, trust);
  }

  private static char @Nullable [] password(Options ssl, String name)
      throws GeneralSecurityException {
    String password = ssl.get(name);
    return password == null ? null : password.toCharArray();
  }

  /** Netty offers its PEM reader, the one that Spark uses, to subclasses only. */
  private abstract static class Pem extends SslContext {
    static Encryption load(String demandedBy, File chain, File key, @Nullable String password)
        throws IOException, GeneralSecurityException {
      X509Certificate[] certificates = toX509Certificates(chain);
      return new Encryption(
          demandedBy,
          buildKeyManagerFactory(certificates, null, toPrivateKey(key, password), "", null, null),
          buildTrustManagerFactory(certificates, null, null));
    }
  }
}
