package io.multirail.spark.install;

import io.multirail.config.Version;
import io.multirail.spark.read.Lz4Streams;
import io.multirail.spark.read.RowReader;
import io.multirail.spark.read.RowSerializer;
import io.multirail.spark.read.SharedKryo;
import io.multirail.spark.registry.DriverLink;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.report.WriterChoice;
import io.multirail.spark.seam.Seam;
import io.multirail.spark.serve.PagedResolver;
import io.multirail.spark.write.WriterRule;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Multirail in one Spark process, whether the shuffle manager or the plugin put it there. */
public final class Installation {
  private static final Logger LOG = LoggerFactory.getLogger(TransferPlan.LOGGER);

  /** A JVM runs one context at a time. */
  private static final AtomicReference<@Nullable DriverRole> RUNNING = new AtomicReference<>();

  private final ProcessRails rails;
  private final @Nullable DriverRole driver;
  private final Startup startup;
  private final WriterRule writers;
  private final @Nullable Lz4Streams streams;
  private final SharedKryo kryo = new SharedKryo();

  /** {@code isOwn} recognises this installation's environment, which may not exist yet. */
  public Installation(SparkConf conf, boolean isDriver, Predicate<SparkEnv> isOwn) {
    TransferPlan plan = new TransferPlan(conf, Seam.misfits());
    if (isDriver) {
      LOG.info("The driver runs Multirail Shuffle {}", Version.current());
      plan.settings().warnings().forEach(LOG::info);
    }
    plan.announce();
    writers = plan.writers();
    streams = writers.meansLz4() ? new Lz4Streams(conf) : null;
    rails = new ProcessRails(plan, isDriver);
    driver = isDriver ? new DriverRole(conf, plan, rails) : null;
    RUNNING.set(driver);
    startup = new Startup(isOwn, driver != null ? driver::start : this::startExecutor);
  }

  public static RailTotals totals() {
    DriverRole running = RUNNING.get();
    if (running != null) {
      return running.totals();
    }
    throw new IllegalStateException("This is not the driver of an application that uses Multirail");
  }

  /** Where the lean writer may run, blocks are found by cached pages of the indexes too. */
  public IndexShuffleBlockResolver resolverOver(IndexShuffleBlockResolver sparks) {
    return writers.mayBeLean() ? PagedResolver.over(sparks) : sparks;
  }

  /** A task's thread calls it, before the task reads a shuffle. */
  public void prepareTask() {
    rails.prepareTask(SparkEnv.get());
  }

  /** Spark's reader, with those of our decoders that fit the shuffle. */
  public <K, C> ShuffleReader<K, C> reader(
      ShuffleDependency<?, ?, ?> shuffle,
      TaskContext task,
      ShuffleReadMetricsReporter metrics,
      Supplier<ShuffleReader<K, C>> make) {
    shareKryo(shuffle);
    if (writers.takesRows(shuffle)) {
      RowSerializer.putInto(shuffle);
    }
    ShuffleReader<K, C> sparks = make.get();
    if (streams != null) {
      streams.putInto(sparks);
    }
    return shuffle.serializer() instanceof RowSerializer
        ? new RowReader<>(sparks, task, metrics)
        : sparks;
  }

  /** A map task's thread calls it once. */
  public WriterChoice chooseWriter(ShuffleDependency<?, ?, ?> shuffle) {
    shareKryo(shuffle);
    WriterChoice choice = writers.choose(shuffle);
    rails.ledger.countMapTask(choice);
    return choice;
  }

  public void stop() {
    startup.cancel();
    try {
      if (driver != null) {
        driver.stop();
      }
    } finally {
      rails.close();
      RUNNING.compareAndSet(driver, null);
    }
  }

  private void shareKryo(ShuffleDependency<?, ?, ?> shuffle) {
    if (writers.mayBeLean()) {
      kryo.putInto(shuffle);
    }
  }

  private void startExecutor(SparkEnv env) throws InterruptedException {
    rails.open(env, () -> DriverLink.connect(env));
    rails.metrics(env).registerWith(env.metricsSystem()::registerSource);
    rails.report();
    rails.warmUp();
    rails.keepReporting();
  }
}
