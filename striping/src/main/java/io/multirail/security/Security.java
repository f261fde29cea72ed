package io.multirail.security;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Who this process is, whom it serves, and whether the wire must be encrypted. Immutable. */
public final class Security {
  private static final byte[] NO_SECRET = new byte[0];

  public final String appId;
  public final boolean authenticates;
  private final Function<String, Optional<byte[]>> secrets;
  private final @Nullable Encryption encryption;

  /** Whether listeners accept both TLS and plain text. */
  public final boolean offersEncryption;

  private Security(
      String appId,
      boolean authenticates,
      Function<String, Optional<byte[]>> secrets,
      @Nullable Encryption encryption,
      boolean offersEncryption) {
    this.appId = appId;
    this.authenticates = authenticates;
    this.secrets = secrets;
    this.encryption = encryption;
    this.offersEncryption = offersEncryption;
  }

  /** Fetches as {@code appId}, and serves whoever asks, believing the application that it names. */
  public static Security open(String appId) {
    return new Security(appId, false, any -> Optional.of(NO_SECRET), null, false);
  }

  /** One application whose processes share a secret. */
  public static Security withSecret(String appId, byte[] secret) {
    if (secret.length == 0) {
      throw new IllegalArgumentException("The secret is empty, so it would prove nothing");
    }
    Optional<byte[]> own = Optional.of(secret.clone());
    return new Security(appId, true, id -> id.equals(appId) ? own : Optional.empty(), null, false);
  }

  /**
   * A node service, which serves each application that it has a secret for.
   *
   * @param secrets called on transport threads, so it must not block
   */
  public static Security withSecrets(Function<String, Optional<byte[]>> secrets) {
    return new Security(
        "", true, id -> secrets.apply(id).filter(key -> key.length > 0), null, false);
  }

  /** The same, with TLS on the TCP rails. RDMA rails then sit out. */
  public Security encrypted(Encryption required) {
    if (!authenticates && required.trust().isEmpty()) {
      throw new IllegalArgumentException("Encryption needs a secret or a trust store");
    }
    return new Security(appId, authenticates, secrets, required, false);
  }

  /**
   * The same, but each fetcher chooses: TCP rails also accept TLS, with a throw-away certificate.
   * It never loosens a demand for encryption.
   */
  public Security offeringEncryption() {
    if (!authenticates) {
      throw new IllegalArgumentException("Only a secret can vouch for a throw-away certificate");
    }
    return new Security(appId, true, secrets, encryption, encryption == null);
  }

  /** The application's secret, or nothing if it is unknown here. */
  public Optional<byte[]> secretOf(String application) {
    return secrets.apply(application);
  }

  public Optional<Encryption> encryption() {
    return Optional.ofNullable(encryption);
  }
}
