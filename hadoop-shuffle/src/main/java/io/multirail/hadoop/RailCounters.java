package io.multirail.hadoop;

import static io.multirail.hadoop.CounterNames.GROUP;

import io.multirail.status.RailSnapshot;
import java.io.IOException;
import java.util.List;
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

  private static final Logger LOG = LoggerFactory.getLogger(RailCounters.class);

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
    reporter.incrCounter(GROUP, CounterNames.MAPS_OVER_RAILS, mapsOverRails.get());
    reporter.incrCounter(GROUP, CounterNames.MAPS_OVER_HTTP, maps - mapsOverRails.get());
    reporter.incrCounter(GROUP, CounterNames.BYTES_OVER_HTTP, bytes - bytesOverRails.get());
    CounterNames.ofRails(rails)
        .forEach(
            (rail, counter) -> {
              reporter.incrCounter(GROUP, counter, rail.fetchedBytes);
              reporter.incrCounter(GROUP, CounterNames.FAILOVERS, rail.failovers);
              LOG.info("{} is {}", counter, rail);
            });
  }
}
