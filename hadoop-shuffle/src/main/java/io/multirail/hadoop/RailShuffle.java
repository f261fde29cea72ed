package io.multirail.hadoop;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.security.Security;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import javax.crypto.SecretKey;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;

/** One reducer's copy phase and final merge, run by the task's own thread. */
final class RailShuffle<K, V> {
  private static final long MIN_WINDOW_BYTES = 1L << 20;

  private final ShuffleConsumerPlugin.Context<K, V> task;
  private final JobConf conf;
  private final Settings settings;
  private final ReducerMemory memory;
  private final SecretKey secret;
  private final NodeServices services;
  private final AtomicReference<Throwable> firstError = new AtomicReference<>();
  private final Reduction<K, V> reduction;

  RailShuffle(ShuffleConsumerPlugin.Context<K, V> task) {
    this.task = task;
    conf = task.getJobConf();
    settings = HadoopSettings.of(conf);
    memory = new ReducerMemory(conf, settings, Runtime.getRuntime().maxMemory());
    secret = task.getReduceTask().getShuffleSecret();
    services = new NodeServices(settings, conf);
    reduction = new Reduction<>(task, error -> firstError.compareAndSet(null, error));
  }

  RawKeyValueIterator run() throws IOException, InterruptedException {
    try (ShuffleTls tls = new ShuffleTls(SSLFactory.Mode.CLIENT, conf);
        Engine engine = startEngine(tls)) {
      copyAll(engine);
    } finally {
      reduction.scheduler.close();
    }
    task.getCopyPhase().complete();
    task.getStatus().setPhase(TaskStatus.Phase.SORT);
    task.getReduceTask().statusUpdate(task.getUmbilical());
    RawKeyValueIterator records;
    try {
      records = reduction.merger.close();
    } catch (Throwable e) {
      throw new IOException("The final merge failed", e);
    }
    throwIfFailed();
    return records;
  }

  private Engine startEngine(ShuffleTls tls) throws IOException {
    String job = reduction.id.getJobID().toString();
    return Engine.builder(settings, tls.protect(Security.withSecret(job, secret.getEncoded())))
        .name(reduction.id.toString())
        .ownHost(System.getenv().getOrDefault(Environment.NM_HOST.name(), ""))
        .ordinal(reduction.id.getTaskID().getId())
        .peerTimeout(HadoopSettings.peerTimeout(conf))
        .directMemory(memory.directBytes())
        .spillFiles(this::newSpillFile)
        .start();
  }

  private void copyAll(Engine engine) throws IOException, InterruptedException {
    RailCounters counters = new RailCounters(task);
    int threads = conf.getInt(MRJobConfig.SHUFFLE_PARALLEL_COPIES, 5);
    long windowBytes = Math.max(MIN_WINDOW_BYTES, memory.readAheadBytes() / threads);
    List<Copier<K, V>> copiers = new ArrayList<>();
    for (int number = 1; number <= threads; number++) {
      copiers.add(
          new Copier<>(
              reduction,
              services,
              new RailCopy<>(reduction, engine, services, counters, windowBytes, number),
              new HttpTransfer(reduction, secret, number),
              number));
    }
    copiers.forEach(Copier::start);
    try {
      MapEvents events = new MapEvents(task, reduction.scheduler);
      while (!reduction.scheduler.waitUntilDone(events.pollIfDue())) {
        reduction.reporter.progress();
        throwIfFailed();
      }
    } finally {
      for (Copier<K, V> copier : copiers) {
        copier.stop();
      }
      counters.publish(engine.rails());
    }
  }

  private Path newSpillFile() throws IOException {
    String name = "multirail-" + UUID.randomUUID() + ".spill";
    return Path.of(task.getLocalDirAllocator().getLocalPathForWrite(name, conf).toUri().getPath());
  }

  private void throwIfFailed() throws IOException {
    Throwable error = firstError.get();
    if (error != null) {
      String why =
          services
              .lastRefusal()
              .map(reason -> ", and " + Keys.HADOOP_PREFIX + Keys.FALLBACK + " is false: " + reason)
              .orElse("");
      throw new IOException("The shuffle failed" + why, error);
    }
  }
}
