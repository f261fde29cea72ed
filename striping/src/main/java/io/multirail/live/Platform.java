package io.multirail.live;

import io.multirail.host.HostSensor;
import io.multirail.transport.TransportProvider;
import java.util.UUID;
import java.util.concurrent.Executor;

/** The clock, threads, host and transports of one engine. A simulation brings its own. */
public interface Platform {
  /** One thread, on which tasks recur. */
  interface Timer {
    /** The time counts from the end of each run. The task must not throw. */
    void repeat(Runnable task, long everyNanos);
  }

  long nanoTime();

  UUID newProcessId();

  Executor pool(String job, int threads);

  Timer timer(String job);

  HostSensor host();

  Iterable<TransportProvider> transports();

  /** Stops the timers. The pools go on, to delete the spill files of blocks closed later. */
  void close();
}
