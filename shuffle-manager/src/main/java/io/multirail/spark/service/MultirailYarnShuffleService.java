package io.multirail.spark.service;

import static org.apache.hadoop.metrics2.lib.Interns.info;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.config.SettingsException;
import io.multirail.locate.ServicePorts;
import io.multirail.status.EngineStatus;
import io.multirail.status.RailSnapshot;
import io.multirail.status.Usage;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.spark.network.sasl.ShuffleSecretManager;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.network.yarn.YarnShuffleService;
import org.apache.spark.network.yarn.util.HadoopConfigProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Spark's auxiliary service for NodeManagers, which also serves its blocks over the rails. */
public final class MultirailYarnShuffleService extends YarnShuffleService {
  private static final Logger LOG = LoggerFactory.getLogger(MultirailYarnShuffleService.class);
  private static final int DEFAULT_STOCK_PORT = 7337;

  private volatile @Nullable ServiceRails rails;

  @Override
  protected void serviceInit(Configuration nodeConf) throws Exception {
    super.serviceInit(nodeConf);
    if (getFailureCause() != null) {
      LOG.error("Spark's shuffle service did not start, so it gets no rails", getFailureCause());
    }
  }

  /**
   * The rails do not open in {@code serviceInit}, where each of a NodeManager's Spark services
   * takes its stock port. The NodeManager initialises all its services before it starts any.
   */
  @Override
  protected void serviceStart() throws Exception {
    super.serviceStart();
    if (getFailureCause() != null) {
      return;
    }
    // By now this includes spark-shuffle-site.xml.
    Configuration conf = getConfig();
    try {
      ServiceRails opened = openRails(conf);
      rails = opened;
      publishMetrics(conf, opened);
    } catch (Exception | LinkageError e) {
      if (e instanceof SettingsException
          && conf.getBoolean("spark.yarn.shuffle.stopOnFailure", false)) {
        throw e;
      }
      LOG.error("The shuffle service has no rails, and offers only Spark's own transfer", e);
    }
  }

  @Override
  public void stopApplication(ApplicationTerminationContext context) {
    // First, so that the secret is gone and the application cannot connect anew.
    super.stopApplication(context);
    ServiceRails open = rails;
    if (open != null) {
      open.engine.forget(context.getApplicationId().toString());
    }
  }

  @Override
  protected void serviceStop() {
    ServiceRails open = rails;
    if (open != null) {
      open.close();
    }
    super.serviceStop();
  }

  private ServiceRails openRails(Configuration conf)
      throws IOException, GeneralSecurityException, ReflectiveOperationException {
    String ours = "(?i)^" + Pattern.quote(Keys.SPARK_PREFIX);
    // Spark shows these to its own package alone.
    var secrets = (ShuffleSecretManager) FieldUtils.readField(this, "secretManager", true);
    return new ServiceRails(
        Settings.parse(Keys.SPARK_PREFIX, conf.getValByRegex(ours)),
        new TransportConf("shuffle", new HadoopConfigProvider(conf)),
        new InetSocketAddress(conf.getInt("spark.shuffle.service.port", DEFAULT_STOCK_PORT)),
        (ExternalBlockHandler) FieldUtils.readField(this, "blockHandler", true),
        secrets == null ? null : app -> Optional.ofNullable(secrets.getSecretKey(app)),
        ServicePorts.reservedBy(conf::getValByRegex),
        conf.getSocketAddr("yarn.nodemanager.address", "0.0.0.0:0", 0).getHostString());
  }

  private static void publishMetrics(Configuration conf, ServiceRails rails) {
    String name =
        conf.get("spark.yarn.shuffle.service.metrics.namespace", "sparkShuffleService") + "Rails";
    MetricsSource source =
        (collector, all) -> record(rails.engine.status(), collector.addRecord(name));
    DefaultMetricsSystem.instance().register(name, "The rails of Spark's shuffle service", source);
  }

  private static void record(EngineStatus status, MetricsRecordBuilder metrics) {
    for (RailSnapshot rail : status.rails) {
      if (rail.matters()) {
        metrics.addCounter(
            info("rail." + rail.name + ".servedBytes", "Bytes of blocks"), rail.servedBytes);
      }
    }
    for (Usage.Of quantity : Usage.Of.values()) {
      metrics.addGauge(
          info("usage." + quantity.name().toLowerCase(Locale.ROOT), "What the engine holds"),
          status.usage.get(quantity));
    }
  }
}
