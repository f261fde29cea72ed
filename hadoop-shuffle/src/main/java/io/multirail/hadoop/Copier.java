package io.multirail.hadoop;

import java.io.IOException;
import java.net.URL;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One copying thread: takes hosts from Hadoop's scheduler, and tries the rails before HTTP. */
final class Copier<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(Copier.class);
  private static final long STOP_PATIENCE_MILLIS = 5000;

  private final Reduction<K, V> reduction;
  private final NodeServices services;
  private final RailCopy<K, V> rails;
  private final HttpTransfer http;
  private final Thread thread;
  private volatile boolean stopped;

  Copier(
      Reduction<K, V> reduction,
      NodeServices services,
      RailCopy<K, V> rails,
      HttpTransfer http,
      int number) {
    this.reduction = reduction;
    this.services = services;
    this.rails = rails;
    this.http = http;
    thread = new Thread(this::copyUntilStopped, "multirail-copier#" + number);
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** It may still be waiting for an output that another attempt of the map has replaced. */
  void stop() throws IOException, InterruptedException {
    stopped = true;
    http.stop();
    thread.interrupt();
    thread.join(STOP_PATIENCE_MILLIS);
  }

  private void copyUntilStopped() {
    try {
      while (!stopped) {
        reduction.merger.waitForResource();
        MapHost host = reduction.scheduler.getHost();
        reduction.metrics.threadBusy();
        try {
          copyFrom(host);
        } finally {
          reduction.scheduler.freeHost(host);
          reduction.metrics.threadFree();
        }
      }
    } catch (Throwable e) {
      if (!stopped) {
        reduction.errors.reportException(e);
      }
    }
  }

  private void copyFrom(MapHost host) throws IOException, InterruptedException {
    Set<TaskAttemptID> remaining = new LinkedHashSet<>(reduction.scheduler.getMapsForHost(host));
    if (remaining.isEmpty()) {
      return;
    }
    URL stock = new URL(host.getBaseUrl());
    try {
      services.use(stock, service -> rails.copy(host, service, remaining));
    } catch (RailFailure failure) {
      remaining.forEach(map -> reduction.scheduler.putBackKnownMapOutput(host, map));
      if (stopped) {
        return;
      }
      if (services.fallsBackAfter(stock, failure)) {
        http.copy(host);
      } else {
        report(
            host,
            failure.map().map(TaskAttemptID::forName).map(List::of).orElse(List.copyOf(remaining)),
            failure);
      }
    }
  }

  /** As the stock fetcher does, so that Hadoop tries later, runs the map again or gives up. */
  private void report(MapHost host, List<TaskAttemptID> maps, RailFailure failure) {
    LOG.warn("Failed to copy {} from {}: {}", maps, host, failure.getMessage());
    boolean unreadable = failure.map().isPresent();
    reduction.reporter.incrCounter("Shuffle Errors", "IO_ERROR", 1);
    reduction.metrics.failedFetch();
    reduction.scheduler.hostFailed(host.getHostName());
    maps.forEach(map -> reduction.scheduler.copyFailed(map, host, unreadable, !unreadable));
  }
}
