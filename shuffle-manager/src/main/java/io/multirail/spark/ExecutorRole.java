package io.multirail.spark;

import io.multirail.engine.Engine;
import io.multirail.engine.ServiceDirectory;
import io.multirail.spark.read.PeerDirectory;
import io.multirail.spark.read.RailFetcher;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.FallbackLedger;
import io.multirail.spark.report.RailMetrics;
import io.multirail.spark.report.RailReport;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.rpc.DriverLink;
import io.multirail.spark.rpc.ExecutorDirectory;
import io.multirail.spark.rpc.Listing;
import io.multirail.spark.service.ServicePeers;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockManagerId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An executor runs the engine, advertises its rails, and reports what they carry. */
final class ExecutorRole implements Role {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorRole.class);

  private final TransferPlan plan;
  private final FallbackLedger fallbacks = new FallbackLedger();
  private final RailFetcher fetcher;
  private volatile @Nullable Engine engine;
  private volatile String problem = "";
  private volatile Runnable sendReport = () -> {};
  private boolean stopped;

  ExecutorRole(TransferPlan plan) {
    this.plan = plan;
    // A task's last report travels ahead of its result, which makes a finished job's totals exact.
    fetcher = new RailFetcher(plan.fallsBack(), plan.patience(), fallbacks, () -> sendReport.run());
    plan.obstacle().ifPresent(fetcher::goWithoutRails);
  }

  /** Never returns: the start-up thread goes on to send the periodic reports. */
  @Override
  public void start(SparkEnv env) throws InterruptedException {
    BlockManagerId self =
        Startup.await(() -> Optional.ofNullable(env.blockManager().blockManagerId()));
    DriverLink driver = Startup.await(() -> DriverLink.connect(env));
    sendReport = () -> driver.reportIfChanged(() -> report(self));
    if (plan.obstacle().isEmpty()) {
      openRails(env, self, driver);
    }
    RailMetrics metrics = new RailMetrics(() -> RailTotals.of(List.of(report(self))));
    Engine running = engine;
    if (running != null) {
      running.advertisement().rails().forEach(rail -> metrics.addRail(rail.name()));
      metrics.addUsage(() -> running.status().usage());
    }
    env.metricsSystem().registerSource(metrics);
    while (true) {
      sendReport.run();
      Thread.sleep(ExecutorReport.PERIOD_MILLIS);
    }
  }

  @Override
  public RailFetcher fetcher() {
    return fetcher;
  }

  @Override
  public synchronized void stop() {
    stopped = true;
    sendReport = () -> {};
    if (engine != null) {
      engine.close();
    }
  }

  private void openRails(SparkEnv env, BlockManagerId self, DriverLink driver) {
    try {
      Engine started = startEngine(env, driver.join(self.executorId(), self.host()).join());
      if (started.advertisement().rails().isEmpty()) {
        goWithoutRails(self, driver, "every port is idle");
        return;
      }
      driver.publish(Listing.of(self.executorId(), started.advertisement()));
      fetcher.useRails(started::newSession, peers(env.blockManager(), driver));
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

  private void goWithoutRails(BlockManagerId self, DriverLink driver, String cause) {
    problem = cause;
    String why = "executor " + self.executorId() + " on " + self.host() + " has no rails: " + cause;
    driver.publish(Listing.withoutRails(self.executorId(), why));
    fetcher.goWithoutRails(why);
  }

  /** Holds the lock, so that an engine cannot outlive {@link #stop}. */
  private synchronized Engine startEngine(SparkEnv env, int ordinal)
      throws IOException, GeneralSecurityException {
    if (stopped) {
      throw new IOException("it is stopping");
    }
    BlockManager blocks = env.blockManager();
    IndexCache indexes = new IndexCache(file -> blocks.diskBlockManager().getFile(file).toPath());
    Engine started =
        plan.engine(SparkSecurity.of(env.conf(), env.securityManager()))
            .name("executor " + env.executorId())
            .source(new ShuffleBlocks(env.conf().getAppId(), indexes, blocks::getLocalBlockData))
            .spillFiles(() -> blocks.diskBlockManager().createTempLocalBlock()._2().toPath())
            .ordinal(ordinal)
            .start();
    engine = started;
    return started;
  }

  private ExecutorReport report(BlockManagerId self) {
    Engine running = engine;
    List<RailReport> rails = running == null ? List.of() : RailReport.of(running.status());
    return new ExecutorReport(self.executorId(), self.host(), problem, rails, fallbacks.entries());
  }
}
