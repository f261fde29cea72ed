package io.multirail.spark.install;

import io.multirail.config.Version;
import io.multirail.spark.MultirailShuffleManager;
import io.multirail.spark.fetch.Seam;
import io.multirail.spark.report.RailTotals;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Multirail in one Spark process, whether the shuffle manager or the plugin put it there. */
public final class Installation {
  private static final Logger LOG = LoggerFactory.getLogger(MultirailShuffleManager.class);

  /** A JVM runs one context at a time. */
  private static final AtomicReference<@Nullable Role> RUNNING = new AtomicReference<>();

  private final ProcessRails rails;
  private final Role role;
  private final Startup startup;

  /**
   * @param isOwn tells the environment that this belongs to, which may not exist yet
   */
  public Installation(SparkConf conf, boolean isDriver, Predicate<SparkEnv> isOwn) {
    TransferPlan plan = new TransferPlan(conf, Seam.misfits());
    if (isDriver) {
      LOG.info("The driver runs Multirail Shuffle {}", Version.current());
      plan.settings().warnings().forEach(LOG::info);
    }
    plan.announce();
    rails = new ProcessRails(plan, isDriver);
    role = isDriver ? new DriverRole(conf, plan, rails) : new ExecutorRole(rails);
    RUNNING.set(role);
    startup = new Startup(isOwn, role);
    startup.begin();
  }

  public static RailTotals totals() {
    Role role = RUNNING.get();
    if (role instanceof DriverRole) {
      return ((DriverRole) role).totals();
    }
    throw new IllegalStateException("This is not the driver of an application that uses Multirail");
  }

  /** A task's thread calls it, before the task reads a shuffle. */
  public void prepareTask() {
    rails.prepareTask(SparkEnv.get());
  }

  public void stop() {
    startup.cancel();
    try {
      role.stop();
    } finally {
      rails.close();
      RUNNING.compareAndSet(role, null);
    }
  }
}
