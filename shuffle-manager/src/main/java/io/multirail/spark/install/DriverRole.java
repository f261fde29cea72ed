package io.multirail.spark.install;

import io.multirail.spark.MultirailShuffleManager;
import io.multirail.spark.monitor.Monitor;
import io.multirail.spark.monitor.SparkEvents;
import io.multirail.spark.registry.DriverEndpoint;
import io.multirail.spark.registry.DriverLink;
import io.multirail.spark.registry.Listing;
import io.multirail.spark.registry.Registry;
import io.multirail.spark.report.ClusterReports;
import io.multirail.spark.report.RailMetrics;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.ui.RailsTab;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.package$;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** The driver introduces executors to each other and shows their reports. Rails are optional. */
final class DriverRole implements Role {
  private static final Logger SUMMARY = LoggerFactory.getLogger("io.multirail.spark.Summary");

  private static final Logger LOG = LoggerFactory.getLogger(MultirailShuffleManager.class);

  private final TransferPlan plan;
  private final Monitor monitor;
  private final Registry registry = new Registry();
  private final ClusterReports reports = new ClusterReports(System::currentTimeMillis);
  private final ProcessRails rails;
  private final ApplicationFile applicationFile;
  private final EverySecond looks = new EverySecond();
  private volatile @Nullable DriverLink link;

  DriverRole(SparkConf conf, TransferPlan plan, ProcessRails rails) {
    this.plan = plan;
    this.rails = rails;
    applicationFile = new ApplicationFile(plan.settings());
    monitor =
        new Monitor(
            plan.toString(),
            reports,
            TransferPlan.entriesOf(conf),
            package$.MODULE$.SPARK_VERSION(),
            System::currentTimeMillis,
            LOG::warn);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void start(SparkEnv env) throws InterruptedException {
    DriverLink endpoint =
        new DriverLink(
            new DriverEndpoint(env.rpcEnv(), registry, reports, applicationFile::lines).register());
    link = endpoint;
    looks.run(monitor::tick);
    if (plan.hasApplicationFile()) {
      looks.run(applicationFile::look);
    }
    if (plan.driverHasRails()) {
      rails.open(env, () -> Optional.of(endpoint));
    } else {
      // For an executor whose host file says otherwise.
      registry.publish(
          Listing.withoutRails(TransferPlan.DRIVER_ID, "driverRails is not set there"));
    }
    SparkContext context = Startup.await(() -> activeContext().filter(c -> c.env() == env));
    context.addSparkListener(new SparkEvents(monitor, this::totals, registry::remove));
    if (plan.obstacle().isEmpty() && context.eventLogger().isDefined()) {
      monitor.recordTo(context.listenerBus()::post);
    }
    RailMetrics metrics = new RailMetrics(reports::totals);
    reports.onNewRail(metrics::addRail);
    env.metricsSystem().registerSource(metrics);
    if (context.ui().isDefined()) {
      RailsTab.attach(context.ui().get(), monitor::view);
    }
    if (plan.driverHasRails()) {
      rails.keepReporting();
    }
  }

  /** Counts every report that has reached the driver, even if it is still queued. */
  RailTotals totals() {
    DriverLink endpoint = link;
    if (endpoint != null) {
      rails.report();
      // Its failure must not stop the rest of Spark's shutdown.
      endpoint.flush().exceptionally(failure -> null).join();
    }
    return reports.totals();
  }

  @Override
  public void stop() {
    looks.stop();
    if (!plan.standsAside()) {
      totals().summary().forEach(SUMMARY::info);
    }
  }

  private static Optional<SparkContext> activeContext() {
    Option<SparkContext> active = SparkContext$.MODULE$.getActive();
    return active.isDefined() ? Optional.of(active.get()) : Optional.empty();
  }
}
