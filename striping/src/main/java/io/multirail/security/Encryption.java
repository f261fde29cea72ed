package io.multirail.security;

import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A demand for TLS, and the keys to meet it with. */
public final class Encryption {
  public final String demandedBy;
  private final @Nullable KeyManagerFactory keys;
  private final @Nullable TrustManagerFactory trust;

  /**
   * @param demandedBy the setting that asks for encryption, to tell operators why RDMA is idle
   * @param keys the site's keys; null for a throw-away certificate, which the secret vouches for
   * @param trust the site's trust store; null to rely on the secret alone
   */
  public Encryption(
      String demandedBy, @Nullable KeyManagerFactory keys, @Nullable TrustManagerFactory trust) {
    this.demandedBy = demandedBy;
    this.keys = keys;
    this.trust = trust;
  }

  public Optional<KeyManagerFactory> keys() {
    return Optional.ofNullable(keys);
  }

  public Optional<TrustManagerFactory> trust() {
    return Optional.ofNullable(trust);
  }
}
