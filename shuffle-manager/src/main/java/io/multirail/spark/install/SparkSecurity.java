package io.multirail.spark.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.security.Encryption;
import io.multirail.security.Security;
import io.multirail.spark.stock.SiteKeys;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SSLOptions;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.package$;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Turns Spark's security settings into the engine's. Spark enforces none of them on a plugin. */
final class SparkSecurity {
  private static final String SSL = "spark.ssl.rpc.enabled";

  private SparkSecurity() {}

  static Security of(SparkConf conf, SecurityManager spark)
      throws IOException, GeneralSecurityException {
    Security security =
        spark.isAuthenticationEnabled()
            ? Security.withSecret(conf.getAppId(), spark.getSecretKey().getBytes(UTF_8))
            : Security.open(conf.getAppId());
    Optional<String> demand = encryptionDemand(conf);
    if (demand.isEmpty()) {
      return security;
    }
    Encryption encryption =
        demand.get().equals(SSL)
            ? SiteKeys.load(SSL, name -> option(spark.getSSLOptions("rpc"), name))
            : new Encryption(demand.get(), null, null);
    if (!security.authenticates && encryption.trust().isEmpty()) {
      throw new GeneralSecurityException(
          demand.get() + " needs spark.authenticate or a trust store, to tell a peer from a relay");
    }
    return security.encrypted(encryption);
  }

  static String describe(SparkConf conf) {
    return (TransferPlan.isOn(conf, "spark.authenticate") ? "authenticated" : "not authenticated")
        + encryptionDemand(conf).map(key -> ", encrypted (" + key + ")").orElse(", not encrypted");
  }

  /** By name, as Spark 3.5, which this is compiled against, lacks some of them. */
  private static @Nullable String option(SSLOptions ssl, String name)
      throws GeneralSecurityException {
    try {
      Option<?> value = (Option<?>) SSLOptions.class.getMethod(name).invoke(ssl);
      return value.isDefined() ? value.get().toString() : null;
    } catch (ReflectiveOperationException e) {
      throw new GeneralSecurityException("Cannot read spark.ssl.rpc." + name, e);
    }
  }

  /** The setting that makes Spark encrypt its own transfer. SSL wins, and is new in Spark 4. */
  private static Optional<String> encryptionDemand(SparkConf conf) {
    return Stream.of(SSL, "spark.network.crypto.enabled", "spark.authenticate.enableSaslEncryption")
        .filter(key -> !(key.equals(SSL) && package$.MODULE$.SPARK_VERSION().startsWith("3.")))
        .filter(key -> TransferPlan.isOn(conf, key))
        .findFirst();
  }
}
