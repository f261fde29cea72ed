package io.multirail.spark;

import io.multirail.spark.install.Installation;
import io.multirail.spark.install.TransferPlan;
import io.multirail.spark.report.RailTotals;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/** A value of {@code spark.plugins}: puts the rails under whatever shuffle manager the job has. */
public final class MultirailPlugin implements SparkPlugin {
  /** The same as {@link MultirailShuffleManager#totals}. */
  public static RailTotals totals() {
    return Installation.totals();
  }

  @Override
  public DriverPlugin driverPlugin() {
    return new Part(true);
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new Part(false);
  }

  private static final class Part implements DriverPlugin, ExecutorPlugin {
    private final boolean isDriver;
    private volatile @Nullable Installation installation;

    Part(boolean isDriver) {
      this.isDriver = isDriver;
    }

    @Override
    public Map<String, String> init(SparkContext spark, PluginContext context) {
      install(context);
      return Map.of();
    }

    @Override
    public void init(PluginContext context, Map<String, String> fromDriver) {
      // In local mode the driver's process is the executor too.
      if (!context.executorID().equals(TransferPlan.DRIVER_ID)) {
        install(context);
      }
    }

    @Override
    public void onTaskStart() {
      Installation installed = installation;
      if (installed != null) {
        installed.prepareTask();
      }
    }

    @Override
    public void shutdown() {
      Installation installed = installation;
      if (installed != null) {
        installed.stop();
      }
    }

    @SuppressWarnings("ReferenceEquality")
    private void install(PluginContext context) {
      if (!TransferPlan.managerOf(context.conf()).equals(MultirailShuffleManager.class.getName())) {
        SparkEnv own = SparkEnv.get();
        installation = new Installation(context.conf(), isDriver, env -> env == own);
      }
    }
  }
}
