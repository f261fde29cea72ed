package io.multirail.spark;

import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.spark.install.TransferPlan;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.RailMetrics;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.service.ServiceRails;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.ExternalShuffleService;
import org.apache.spark.deploy.ExternalShuffleService$;
import org.apache.spark.internal.config.package$;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spark's standalone external shuffle service, which also serves its blocks over the rails. Start
 * it with {@code spark-class} and no arguments; like Spark's, it reads {@code spark-defaults.conf}.
 */
public final class MultirailShuffleService extends ExternalShuffleService {
  private static final Logger LOG = LoggerFactory.getLogger(MultirailShuffleService.class);

  private final Settings settings;
  private final int stockPort;
  private final String ownHost;
  private final SecurityManager security;

  /** Set while Spark's constructor runs, so an initial value would overwrite it. */
  private @Nullable TransportConf stockConf;

  private volatile @Nullable ServiceRails rails;

  /** Throws for an unknown setting or a bad value. */
  public MultirailShuffleService(SparkConf conf, SecurityManager security) {
    this(conf, security, Utils.localHostName());
  }

  MultirailShuffleService(SparkConf conf, SecurityManager security, String ownHost) {
    super(conf, security);
    this.ownHost = ownHost;
    this.settings = TransferPlan.settingsOf(conf);
    this.stockPort = (Integer) conf.get(package$.MODULE$.SHUFFLE_SERVICE_PORT());
    this.security = security;
  }

  public static void main(String[] args) {
    ExternalShuffleService$.MODULE$.main(args, MultirailShuffleService::new);
  }

  /** The one place where Spark shows its configuration with the SSL options worked out. */
  @Override
  public ExternalBlockHandler newShuffleBlockHandler(TransportConf conf) {
    stockConf = conf;
    return super.newShuffleBlockHandler(conf);
  }

  @Override
  public void start() {
    // First, so that no client finds the stock port open and takes this for a stock service.
    try {
      TransportConf stock = Objects.requireNonNull(stockConf);
      InetSocketAddress address = new InetSocketAddress(stockPort);
      ServiceRails opened =
          new ServiceRails(
              settings, stock, address, getBlockHandler(), secrets(), Set.of(), ownHost);
      rails = opened;
      publishMetrics(opened.engine);
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      LOG.error("The shuffle service has no rails, and offers only Spark's own transfer", e);
    }
    super.start();
  }

  @Override
  public void applicationRemoved(String appId) {
    super.applicationRemoved(appId);
    ServiceRails open = rails;
    if (open != null) {
      open.engine.forget(appId);
    }
  }

  @Override
  public void stop() {
    ServiceRails open = rails;
    if (open != null) {
      open.close();
    }
    super.stop();
  }

  /** A standalone cluster has one secret for all its applications. */
  private @Nullable Function<String, Optional<String>> secrets() {
    if (!security.isAuthenticationEnabled()) {
      return null;
    }
    Optional<String> secret = Optional.of(security.getSecretKey());
    return anyApplication -> secret;
  }

  private void publishMetrics(Engine engine) {
    Supplier<ExecutorReport> report =
        () -> new ExecutorReport("", "", ExecutorReport.NO_PROBLEM, engine.rails(), 0);
    RailMetrics metrics = new RailMetrics(() -> RailTotals.of(report.get()));
    metrics.follow(engine);
    metrics.registerWith(masterMetricsSystem()::registerSource);
  }
}
