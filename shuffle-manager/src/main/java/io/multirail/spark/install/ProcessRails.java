package io.multirail.spark.install;

import io.multirail.config.Assignment;
import io.multirail.config.Keys;
import io.multirail.config.SettingsException;
import io.multirail.engine.Engine;
import io.multirail.locate.ServiceDirectory;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.spark.briefing.Briefings;
import io.multirail.spark.fetch.PeerDirectory;
import io.multirail.spark.fetch.RailFetcher;
import io.multirail.spark.registry.DriverLink;
import io.multirail.spark.registry.ExecutorDirectory;
import io.multirail.spark.registry.Listing;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Ledger;
import io.multirail.spark.report.RailMetrics;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.seam.Seam;
import io.multirail.spark.serve.ServedBlocks;
import io.multirail.spark.service.ServicePeers;
import io.multirail.spark.upload.Uploads;
import io.multirail.status.RailSnapshot;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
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
  private static final int MAX_IDLE_PORTS = 16;

  private final TransferPlan plan;
  private final boolean isDriver;
  final Ledger ledger = new Ledger();
  private final RailFetcher fetcher;
  private final Briefings briefings = new Briefings();
  private final EverySecond questions = new EverySecond();
  private final Object seamLock = new Object();
  private @Nullable Runnable taskPreparation;
  private volatile @Nullable Uploads uploads;

  /** Why Spark's fetches do not come here; empty if they do. It lasts, whatever the rails do. */
  private volatile String refusal = "";

  private volatile @Nullable Engine engine;
  private volatile Cause problem = ExecutorReport.NO_PROBLEM;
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
            ledger,
            this::report);
  }

  /** On the start-up thread. Fetches that come sooner wait briefly for it. */
  void open(SparkEnv env, Supplier<Optional<DriverLink>> driverLink) throws InterruptedException {
    BlockManagerId self =
        Startup.await(() -> Optional.ofNullable(env.blockManager().blockManagerId()));
    enterSeam(env);
    DriverLink driver = Startup.await(driverLink);
    int ordinal;
    try {
      ordinal = driver.join(self.executorId(), self.host());
    } catch (CausedException e) {
      LOG.warn("This executor uses Spark's own transfer: {}", e.reason);
      fetcher.goWithoutRails(e.reason);
      return;
    }
    if (!isDriver && plan.briefs()) {
      briefings.connect(env);
    }
    sendReport =
        () ->
            driver.reportIfChanged(
                () -> {
                  ExecutorReport report = reportOf(self);
                  report.stages = ledger.takeStages();
                  return report;
                });
    if (!refusal.isEmpty()) {
      goWithoutRails(self, driver, new Cause(Code.UNUSABLE, refusal));
    } else if (plan.obstacle.isEmpty()) { // Spark 4 starts its plugins first.
      Startup.await(() -> Optional.ofNullable(env.shuffleManager()));
      openRails(env, self, driver, ordinal);
    }
  }

  /**
   * For a driver without rails, whose fetches are only counted. Its block manager has registered.
   */
  void countOnly(SparkEnv env) {
    try {
      Seam.install(
          env, fetcher, any -> false, briefings, Uploads.of(env, fetcher, any -> false).sender);
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.info("What the driver fetches is not counted: {}", e.toString());
    }
  }

  /** On a task's thread, which may come before the start-up thread. */
  void prepareTask(SparkEnv env) {
    enterSeam(env).run();
  }

  /** This process's own counters. Call it after {@link #open}. */
  RailMetrics metrics(SparkEnv env) {
    BlockManagerId self = env.blockManager().blockManagerId();
    RailMetrics metrics = new RailMetrics(() -> RailTotals.of(reportOf(self)));
    Optional.ofNullable(engine).ifPresent(metrics::follow);
    return metrics;
  }

  /** Tells the driver what has changed. */
  void report() {
    sendReport.run();
  }

  /** Spares the first task that fetches, and the first that this process serves, a wait. */
  void warmUp() throws InterruptedException {
    Engine running = engine;
    if (running != null && !running.warmUp()) {
      LOG.debug("This process could not call itself, so its first fetch will be slower");
    }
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
    Optional.ofNullable(uploads).ifPresent(Uploads::close);
    if (engine != null) {
      engine.close();
    }
  }

  private Runnable enterSeam(SparkEnv env) {
    synchronized (seamLock) {
      if (taskPreparation == null) {
        try {
          Uploads both = Uploads.of(env, fetcher, plan::uploads);
          uploads = both;
          taskPreparation =
              plan.obstacle.isPresent()
                  ? () -> {}
                  : Seam.install(env, fetcher, plan::servesStoredBlocks, briefings, both.sender);
        } catch (ReflectiveOperationException | RuntimeException e) {
          String options = "spark." + (isDriver ? "driver" : "executor") + ".extraJavaOptions";
          String fix = "add --enable-final-field-mutation=ALL-UNNAMED to " + options;
          refusal =
              "its JVM refuses to let the plugin replace Spark's block client (" + e + "); " + fix;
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

  private void openRails(SparkEnv env, BlockManagerId self, DriverLink driver, int ordinal) {
    try {
      boolean follows = plan.hasApplicationFile();
      Engine started = startEngine(env, ordinal, follows ? driver.applicationFile() : List.of());
      PeerDirectory peers = peers(env.blockManager(), driver);
      started.followRails(
          open -> {
            if (open.rails().isEmpty()) {
              goWithoutRails(self, driver, whyNoRail(started));
            } else {
              problem = ExecutorReport.NO_PROBLEM;
              driver.publish(Listing.of(self.executorId(), open));
              fetcher.useRails(started::newSession, peers);
            }
          });
      if (follows) {
        questions.run(() -> started.useApplicationFile(driver.applicationFile()));
      }
    } catch (IOException | GeneralSecurityException | RuntimeException | LinkageError e) {
      LOG.warn("Cannot open the rails on {}", self.host(), e);
      Code code = e instanceof SettingsException ? Code.BAD_SETTINGS : Code.LOCAL_FAULT;
      goWithoutRails(self, driver, new Cause(code, e.toString()));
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

  private static Cause whyNoRail(Engine engine) {
    String fix = "`multirail rails` on that host says why";
    return engine.rails().stream()
        .filter(rail -> rail.faulty || rail.reason.code == Code.HELD_BACK)
        .map(rail -> rail.reason.after(rail.name + " cannot be used: "))
        .findFirst()
        .orElse(new Cause(Code.FILTERED, "the settings leave every NIC idle", fix));
  }

  private void goWithoutRails(BlockManagerId self, DriverLink driver, Cause cause) {
    problem = cause;
    String who = "executor " + self.executorId() + " on " + self.host();
    Cause why = new Cause(Code.NO_RAILS, who + " has no rails: " + cause);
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
            .source(ServedBlocks.of(env, plan.shuffleOnly(), Objects.requireNonNull(uploads)))
            .spillFiles(() -> blocks.diskBlockManager().createTempLocalBlock()._2().toPath())
            .ordinal(ordinal)
            .start();
    engine = started;
    return started;
  }

  private ExecutorReport reportOf(BlockManagerId self) {
    Engine running = engine;
    List<RailSnapshot> rails = running == null ? List.of() : running.rails();
    ExecutorReport report =
        new ExecutorReport(self.executorId(), self.host(), problem, rails, MAX_IDLE_PORTS);
    report.refusedFile = running == null ? null : running.refusedFile().orElse(null);
    return ledger.addTo(report);
  }
}
