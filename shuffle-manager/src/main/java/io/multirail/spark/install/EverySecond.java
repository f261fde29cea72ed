package io.multirail.spark.install;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.multirail.engine.Daemons;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a task that may block. It has a thread only once it has a task. */
final class EverySecond {
  private static final Logger LOG = LoggerFactory.getLogger(EverySecond.class);

  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, new Daemons("every-second"), new ThreadPoolExecutor.DiscardPolicy());

  void run(Runnable task) {
    Runnable survivor =
        () -> {
          try {
            task.run();
          } catch (RuntimeException e) {
            LOG.debug("A task of every second failed this time", e);
          }
        };
    Future<?> unused = thread.scheduleWithFixedDelay(survivor, 1, 1, SECONDS);
  }

  void stop() {
    thread.shutdown();
  }
}
