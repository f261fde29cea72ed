package io.multirail.hadoop;

import io.multirail.rail.RailState;
import io.multirail.status.RailSnapshot;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The job counters that say which way a reducer's input came. */
final class RailCounters {
  @FunctionalInterface
  interface Commit {
    void run() throws IOException;
  }

  static final String GROUP = "Multirail Shuffle";

  private static final Logger LOG = LoggerFactory.getLogger(RailCounters.class);
  private static final int MAX_COUNTERS_PER_KIND = 8;

  private final ShuffleConsumerPlugin.Context<?, ?> task;
  private final AtomicLong mapsOverRails = new AtomicLong();
  private final AtomicLong bytesOverRails = new AtomicLong();

  RailCounters(ShuffleConsumerPlugin.Context<?, ?> task) {
    this.task = task;
  }

  /** What Hadoop counts during the commit came over the rails. No other commit may overlap it. */
  void attributeToRails(Commit commit) throws IOException {
    long maps = task.getShuffledMapsCounter().getValue();
    long bytes = task.getReduceShuffleBytes().getValue();
    commit.run();
    mapsOverRails.addAndGet(task.getShuffledMapsCounter().getValue() - maps);
    bytesOverRails.addAndGet(task.getReduceShuffleBytes().getValue() - bytes);
  }

  /** Call once, when copying has ended. What Hadoop has counted beyond ours came over HTTP. */
  void publish(List<RailSnapshot> rails) {
    Reporter reporter = task.getReporter();
    long maps = task.getShuffledMapsCounter().getValue();
    long bytes = task.getReduceShuffleBytes().getValue();
    reporter.incrCounter(GROUP, "MAPS_OVER_RAILS", mapsOverRails.get());
    reporter.incrCounter(GROUP, "MAPS_OVER_HTTP", maps - mapsOverRails.get());
    reporter.incrCounter(GROUP, "BYTES_OVER_HTTP", bytes - bytesOverRails.get());
    Map<String, Integer> counted = new HashMap<>();
    for (RailSnapshot rail : rails) {
      if (rail.state != RailState.IDLE || rail.fetchedBytes > 0) {
        // Numbered, as cards' names differ between hosts and a job dies of too many counters.
        int number = Math.min(MAX_COUNTERS_PER_KIND, counted.merge(rail.kind, 1, Integer::sum));
        String counter = "BYTES_OVER_" + rail.kind.toUpperCase(Locale.ROOT) + "_" + number;
        reporter.incrCounter(GROUP, counter, rail.fetchedBytes);
        reporter.incrCounter(GROUP, "FAILOVERS", rail.failovers);
        LOG.info("{} is {}", counter, rail);
      }
    }
  }
}
