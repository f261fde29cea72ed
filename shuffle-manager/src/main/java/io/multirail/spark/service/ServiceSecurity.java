package io.multirail.spark.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.security.Encryption;
import io.multirail.security.Security;
import io.multirail.spark.stock.SiteKeys;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.network.util.TransportConf;
import org.jspecify.annotations.Nullable;

/**
 * Makes the rails as strict as the stock service's configuration. As there, an authenticated
 * application may choose encryption; if the configuration names any, no rail carries plain text.
 */
final class ServiceSecurity {
  private static final String SSL_PREFIX = "spark.ssl.rpc.";
  private static final String SSL = SSL_PREFIX + "enabled";

  /** The settings for encryption with keys that come from the secret. */
  private static final List<String> CIPHERS =
      List.of(
          "spark.network.crypto.enabled",
          "spark.network.sasl.serverAlwaysEncrypt",
          "spark.authenticate.enableSaslEncryption");

  private ServiceSecurity() {}

  /** {@code secrets} must not block, and is null if authentication is off. */
  static Security of(TransportConf stock, @Nullable Function<String, Optional<String>> secrets)
      throws IOException, GeneralSecurityException {
    Security security =
        secrets == null
            ? Security.open("")
            : Security.withSecrets(app -> secrets.apply(app).map(key -> key.getBytes(UTF_8)));
    if (hasSsl() && isOn(stock, SSL)) {
      return security.encrypted(SiteKeys.load(SSL, name -> stock.get(SSL_PREFIX + name, null)));
    }
    Optional<String> demand = CIPHERS.stream().filter(key -> isOn(stock, key)).findFirst();
    if (demand.isEmpty()) {
      return secrets == null ? security : security.offeringEncryption();
    }
    if (secrets == null) {
      throw new GeneralSecurityException(demand.get() + " needs spark.authenticate");
    }
    return security.encrypted(new Encryption(demand.get(), null, null));
  }

  private static boolean isOn(TransportConf stock, String key) {
    return Boolean.parseBoolean(stock.get(key, "false").trim());
  }

  /** Spark 3 ignores {@code spark.ssl.rpc}, and a NodeManager has no class that tells a version. */
  private static boolean hasSsl() {
    return Arrays.stream(TransportConf.class.getMethods())
        .anyMatch(method -> method.getName().equals("sslRpcEnabled"));
  }
}
