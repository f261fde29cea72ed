package io.multirail.hadoop.tez;

import java.net.ResponseCache;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.records.TezTaskAttemptID;
import org.apache.tez.runtime.hook.TezTaskAttemptHook;
import org.jspecify.annotations.Nullable;

/**
 * A value of {@code tez.task.attempt.hooks}. No setting names Tez's fetchers, but they use the
 * JDK's HTTP client, which first asks the JVM's response cache. So while a task runs, that cache
 * answers for map outputs. A container runs one task at a time, and its main thread calls this.
 */
public final class MultirailTezHook implements TezTaskAttemptHook {
  private @Nullable ResponseCache before;
  private @Nullable TaskFetches task;

  @Override
  public void start(TezTaskAttemptID id, Configuration conf) {
    // Tasks of local mode share a JVM, and read their inputs as files.
    if (!conf.getBoolean(TezConfiguration.TEZ_LOCAL_MODE, false)) {
      before = ResponseCache.getDefault();
      task = new TaskFetches(id, conf);
      ResponseCache.setDefault(new OutputCache(task, before));
    }
  }

  @Override
  public void stop() {
    if (task != null) {
      ResponseCache.setDefault(before);
      task.close();
    }
  }
}
