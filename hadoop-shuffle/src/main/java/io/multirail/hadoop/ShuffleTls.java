package io.multirail.hadoop;

import io.multirail.security.Encryption;
import io.multirail.security.Security;
import io.netty.handler.ssl.util.KeyManagerFactoryWrapper;
import io.netty.handler.ssl.util.TrustManagerFactoryWrapper;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.jspecify.annotations.Nullable;

/** Encrypted shuffle, with the keys of {@code ssl-server.xml} and {@code ssl-client.xml}. */
public final class ShuffleTls implements AutoCloseable {
  private static final String ENABLED = MRConfig.SHUFFLE_SSL_ENABLED_KEY;

  private final SSLFactory.Mode side;
  private final @Nullable SSLFactory stores;

  public ShuffleTls(SSLFactory.Mode side, Configuration conf) {
    this.side = side;
    stores = conf.getBoolean(ENABLED, false) ? new SSLFactory(side, conf) : null;
  }

  /** Rails cannot ask for them, and must not open a weaker way to the same bytes. */
  static boolean demandsClientCertificates(Configuration conf) {
    return conf.getBoolean(ENABLED, false)
        && conf.getBoolean(SSLFactory.SSL_REQUIRE_CLIENT_CERT_KEY, false);
  }

  /** Adds encryption if the site demands it. Call once. */
  public Security protect(Security security) throws IOException {
    if (stores == null) {
      return security;
    }
    try {
      stores.init();
      return security.encrypted(
          side == SSLFactory.Mode.SERVER
              ? new Encryption(
                  ENABLED,
                  new KeyManagerFactoryWrapper(stores.getKeystoresFactory().getKeyManagers()[0]),
                  null)
              : new Encryption(
                  ENABLED, null, trusting(stores.getKeystoresFactory().getTrustManagers())));
    } catch (GeneralSecurityException e) {
      throw new IOException(ENABLED + " is on, and its key stores cannot be used: " + e, e);
    }
  }

  @Override
  public void close() {
    if (stores != null) {
      stores.destroy();
    }
  }

  /** Without a trust store the JVM's own applies, as it does to HTTPS. */
  private static TrustManagerFactory trusting(TrustManager @Nullable [] sites)
      throws GeneralSecurityException {
    if (sites != null) {
      return new TrustManagerFactoryWrapper(sites[0]);
    }
    TrustManagerFactory jvms =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    jvms.init((KeyStore) null);
    return jvms;
  }
}
