package io.multirail.spark.install;

import io.multirail.config.Assignment;
import io.multirail.config.Keys;
import io.multirail.engine.Engine;
import io.multirail.locate.ServiceDirectory;
import io.multirail.spark.fetch.PeerDirectory;
import io.multirail.spark.fetch.RailFetcher;
import io.multirail.spark.fetch.Seam;
import io.multirail.spark.registry.DriverLink;
import io.multirail.spark.registry.ExecutorDirectory;
import io.multirail.spark.registry.Listing;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.FallbackLedger;
import io.multirail.spark.report.RailMetrics;
import io.multirail.spark.report.RailReport;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.serve.ServedBlocks;
import io.multirail.spark.service.ServicePeers;
import io.multirail.status.Phrases;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rails of one Spark process: runs the engine, advertises it, and reports what it carries. */
final class ProcessRails {
  private static final Logger LOG = LoggerFactory.getLogger(ProcessRails.class);

  private static final int REPORTS_PER_CHECK = 5;

  private final TransferPlan plan;
  private final boolean isDriver;
  private final FallbackLedger fallbacks = new FallbackLedger();
  private final RailFetcher fetcher;
  private final EverySecond questions = new EverySecond();
  private final Object seamLock = new Object();
  private @Nullable Runnable taskPreparation;

  /** Why Spark's fetches do not come here; empty if they do. It lasts, whatever the rails do. */
  private volatile String refusal = "";

  private volatile @Nullable Engine engine;
  private volatile String problem = "";
  private volatile Runnable sendReport = () -> {};
  private boolean stopped;

  ProcessRails(TransferPlan plan, boolean isDriver) {
    this.plan = plan;
    this.isDriver = isDriver;
    // A task's last report travels ahead of its result, which makes a finished job's totals exact.
    fetcher =
        new RailFetcher(
            plan.fallsBack(),
            plan.patience(),
            plan.peerTimeout(),
            plan.restartWait(),
            fallbacks,
            this::report);
  }

  /** On the start-up thread. Fetches that come sooner wait briefly for it. */
  void open(SparkEnv env, Supplier<Optional<DriverLink>> driverLink) throws InterruptedException {
    BlockManagerId self =
        Startup.await(() -> Optional.ofNullable(env.blockManager().blockManagerId()));
    enterSeam(env);
    DriverLink driver = Startup.await(driverLink);
    sendReport = () -> driver.reportIfChanged(() -> reportOf(self));
    if (!refusal.isEmpty()) {
      goWithoutRails(self, driver, refusal);
    } else if (plan.obstacle().isEmpty()) { // Spark 4 starts its plugins first.
      Startup.await(() -> Optional.ofNullable(env.shuffleManager()));
      openRails(env, self, driver);
    }
  }

  /** On a task's thread, which may come before the start-up thread. */
  void prepareTask(SparkEnv env) {
    enterSeam(env).run();
  }

  /** This process's own counters. Call it after {@link #open}. */
  RailMetrics metrics(SparkEnv env) {
    BlockManagerId self = env.blockManager().blockManagerId();
    RailMetrics metrics = new RailMetrics(() -> RailTotals.of(List.of(reportOf(self))));
    Engine running = engine;
    if (running != null) {
      running.followRails(open -> open.rails().forEach(rail -> metrics.addRail(rail.name())));
      metrics.addUsage(() -> running.status().usage());
    }
    return metrics;
  }

  /** Tells the driver what has changed. */
  void report() {
    sendReport.run();
  }

  /** Ends only by an interrupt. */
  void keepReporting() throws InterruptedException {
    for (long round = 1; ; round++) {
      report();
      Engine running = engine;
      if (running != null && round % REPORTS_PER_CHECK == 0) {
        running.checkSomePeers();
      }
      Thread.sleep(ExecutorReport.PERIOD_MILLIS);
    }
  }

  synchronized void close() {
    stopped = true;
    questions.stop();
    sendReport = () -> {};
    if (engine != null) {
      engine.close();
    }
  }

  private Runnable enterSeam(SparkEnv env) {
    synchronized (seamLock) {
      if (taskPreparation == null) {
        try {
          taskPreparation =
              plan.obstacle().isPresent()
                  ? () -> {}
                  : Seam.install(env, fetcher, plan::servesStoredBlocks);
        } catch (ReflectiveOperationException | RuntimeException e) {
          refusal =
              "its JVM refuses to let the plugin replace Spark's block client ("
                  + e
                  + "); add --enable-final-field-mutation=ALL-UNNAMED to spark."
                  + (isDriver ? "driver" : "executor")
                  + ".extraJavaOptions";
          LOG.warn("This process fetches without rails: {}", refusal);
          taskPreparation = plan.fallsBack() ? () -> {} : this::failTask;
        }
      }
      return taskPreparation;
    }
  }

  /** Spark only logs what a plugin throws at a task's start, so the task's end throws too. */
  private void failTask() {
    String why = Keys.SPARK_PREFIX + "fallback=false forbids Spark's own transfer, but " + refusal;
    TaskContext task = TaskContext.get();
    if (task != null) {
      task.addTaskCompletionListener(
          (TaskCompletionListener)
              ended -> {
                throw new IllegalStateException(why);
              });
    }
    throw new IllegalStateException(why);
  }

  private void openRails(SparkEnv env, BlockManagerId self, DriverLink driver) {
    try {
      int ordinal = driver.join(self.executorId(), self.host()).join();
      boolean follows = plan.hasApplicationFile();
      Engine started =
          startEngine(env, ordinal, follows ? driver.applicationFile().join() : List.of());
      PeerDirectory peers = peers(env.blockManager(), driver);
      started.followRails(
          open -> {
            if (open.rails().isEmpty()) {
              goWithoutRails(self, driver, whyNoRail(started));
            } else {
              problem = "";
              driver.publish(Listing.of(self.executorId(), open));
              fetcher.useRails(started::newSession, peers);
            }
          });
      if (follows) {
        questions.run(() -> started.useApplicationFile(driver.applicationFile().join()));
      }
    } catch (IOException | GeneralSecurityException | RuntimeException | LinkageError e) {
      LOG.warn("Cannot open the rails on {}", self.host(), e);
      goWithoutRails(self, driver, e.toString());
    }
  }

  private PeerDirectory peers(BlockManager blocks, DriverLink driver) {
    PeerDirectory executors = new ExecutorDirectory(driver, plan.patience(), System::nanoTime);
    if (!blocks.externalShuffleServiceEnabled()) {
      return executors;
    }
    return new ServicePeers(
        new ServiceDirectory(plan.settings(), plan.peerTimeout()),
        blocks.externalShuffleServicePort(),
        executors,
        plan.servicePatience(),
        System::nanoTime);
  }

  private static String whyNoRail(Engine engine) {
    return engine.status().rails().stream()
        .filter(rail -> rail.isFaulty() || rail.isHeldBack())
        .map(rail -> rail.name() + " cannot be used: " + rail.reason())
        .findFirst()
        .orElse("the settings leave every NIC idle; `multirail rails` on that host says why");
  }

  private void goWithoutRails(BlockManagerId self, DriverLink driver, String cause) {
    problem = cause;
    String why =
        "executor " + self.executorId() + " on " + self.host() + Phrases.HAS_NO_RAILS + cause;
    driver.publish(Listing.withoutRails(self.executorId(), why));
    fetcher.goWithoutRails(why);
  }

  /** Holds the lock, so that an engine cannot outlive {@link #close}. */
  private synchronized Engine startEngine(
      SparkEnv env, int ordinal, List<Assignment> applicationFile)
      throws IOException, GeneralSecurityException {
    if (stopped) {
      throw new IOException("it is stopping");
    }
    BlockManager blocks = env.blockManager();
    Engine started =
        plan.engine(SparkSecurity.of(env.conf(), env.securityManager()), isDriver, applicationFile)
            .ownHost(blocks.blockManagerId().host())
            .ownPort(blocks.blockManagerId().port())
            .name(isDriver ? "the driver" : "executor " + env.executorId())
            .source(ServedBlocks.of(env, plan.shuffleOnly()))
            .spillFiles(() -> blocks.diskBlockManager().createTempLocalBlock()._2().toPath())
            .ordinal(ordinal)
            .start();
    engine = started;
    return started;
  }

  private ExecutorReport reportOf(BlockManagerId self) {
    Engine running = engine;
    List<RailReport> rails = running == null ? List.of() : RailReport.of(running.status());
    return new ExecutorReport(self.executorId(), self.host(), problem, rails, fallbacks.entries())
        .withKinds(fetcher.fetchedBytes());
  }
}
