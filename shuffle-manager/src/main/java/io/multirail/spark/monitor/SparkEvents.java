package io.multirail.spark.monitor;

import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.StageInfo;

/** Tells a {@link Monitor} what Spark does. */
public final class SparkEvents extends SparkListener {
  /** Completes once the monitor has made its last record. */
  final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  private final Monitor monitor;
  private final Runnable awaitReports;
  private final Consumer<SparkListenerJobStart> onJobStart;
  private final Consumer<String> onExecutorRemoved;

  /** {@code awaitReports} returns once the reports that have arrived are counted. */
  public SparkEvents(
      Monitor monitor,
      Runnable awaitReports,
      Consumer<SparkListenerJobStart> onJobStart,
      Consumer<String> onExecutorRemoved) {
    this.monitor = monitor;
    this.awaitReports = awaitReports;
    this.onJobStart = onJobStart;
    this.onExecutorRemoved = onExecutorRemoved;
  }

  @Override
  public void onExecutorAdded(SparkListenerExecutorAdded added) {
    monitor.onExecutorAdded();
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
    onExecutorRemoved.accept(removed.executorId());
    monitor.onExecutorRemoved(removed.executorId());
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    onJobStart.accept(job);
    monitor.onJobStart(Objects.requireNonNullElseGet(job.properties(), Properties::new));
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted completed) {
    StageInfo stage = completed.stageInfo();
    long remoteBytes =
        stage.taskMetrics() == null
            ? 0
            : stage.taskMetrics().shuffleReadMetrics().remoteBytesRead();
    if (remoteBytes > 0) {
      awaitReports.run();
    }
    monitor.onStageEnd(stage.stageId(), stage.attemptNumber());
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    try {
      monitor.onApplicationEnd();
    } finally {
      ended.complete(true);
    }
  }
}
