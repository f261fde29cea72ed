package io.multirail.spark.install;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.spark.briefing.BriefingEndpoint;
import io.multirail.spark.briefing.StageInputs;
import io.multirail.spark.monitor.EventLogWriter;
import io.multirail.spark.monitor.Monitor;
import io.multirail.spark.monitor.SparkEvents;
import io.multirail.spark.registry.DriverEndpoint;
import io.multirail.spark.registry.DriverLink;
import io.multirail.spark.registry.Listing;
import io.multirail.spark.registry.Registry;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.ui.RailsTab;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.package$;
import org.apache.spark.scheduler.LiveListenerBus;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** The driver introduces executors to each other and shows their reports. Rails are optional. */
final class DriverRole {
  private static final Logger SUMMARY = LoggerFactory.getLogger("io.multirail.spark.Summary");

  private static final Logger LOG = LoggerFactory.getLogger(TransferPlan.LOGGER);

  private final TransferPlan plan;
  private final Monitor monitor;
  private final Registry registry = new Registry();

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
            TransferPlan.entriesOf(conf),
            package$.MODULE$.SPARK_VERSION(),
            System::currentTimeMillis,
            LOG::warn);
  }

  @SuppressWarnings("ReferenceEquality")
  void start(SparkEnv env) throws InterruptedException {
    Consumer<SparkListenerJobStart> onJobStart = job -> {};
    if (plan.briefs()) { // Before any executor can join.
      StageInputs inputs = new StageInputs();
      BriefingEndpoint.open(env, inputs);
      onJobStart = inputs::onJobStart;
    }
    DriverEndpoint listener =
        new DriverEndpoint(env.rpcEnv(), registry, monitor, applicationFile::lines);
    DriverLink endpoint = new DriverLink(env.rpcEnv().setupEndpoint(DriverEndpoint.NAME, listener));
    link = endpoint;
    looks.run(
        () -> {
          countOwn();
          monitor.tick(applicationFile.refusal());
        });
    if (plan.hasApplicationFile()) {
      looks.run(applicationFile::look);
    }
    if (plan.driverReports()) {
      rails.open(env, () -> Optional.of(endpoint));
    } else {
      // For an executor whose host file says otherwise.
      Cause why = new Cause(Code.FILTERED, "driverRails is not set there");
      registry.publish(Listing.withoutRails(TransferPlan.DRIVER_ID, why));
    }
    SparkContext context = Startup.await(() -> activeContext().filter(c -> c.env() == env));
    if (!plan.driverReports() && plan.obstacle.isEmpty()) {
      rails.countOnly(env);
    }
    boolean records = plan.obstacle.isEmpty() && context.eventLogger().isDefined();
    // Only a stage's record needs all of its reports at the stage's end.
    Runnable awaitReports = records ? this::totals : () -> {};
    SparkEvents events = new SparkEvents(monitor, awaitReports, onJobStart, registry::remove);
    LiveListenerBus bus = context.listenerBus();
    if (records) {
      bus.addToQueue(events, "multirail");
      EventLogWriter log = new EventLogWriter(context.eventLogger().get(), bus::post, events);
      bus.addToEventLogQueue(log);
      monitor.recordTo(log::write);
    } else {
      // It then never waits, and a queue of its own would wake one more thread for each event.
      bus.addToManagementQueue(events);
    }
    monitor.metrics.registerWith(env.metricsSystem()::registerSource);
    if (context.ui().isDefined()) {
      RailsTab.attach(context.ui().get(), monitor::view);
    }
    if (plan.driverReports()) {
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
    countOwn();
    return monitor.totals();
  }

  private void countOwn() {
    if (!plan.driverReports()) {
      monitor.countDrivers(rails.ledger);
    }
  }

  void stop() {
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
