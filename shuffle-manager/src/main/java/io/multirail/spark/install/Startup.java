package io.multirail.spark.install;

import io.multirail.engine.Daemons;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts a role once Spark has built its environment, of which it tells nobody. */
final class Startup {
  private static final Logger LOG = LoggerFactory.getLogger(Startup.class);
  private static final long POLL_MILLIS = 10;

  /**
   * What the plugin does in a process. It runs on the start-up thread, which is interrupted when
   * Spark stops.
   */
  @FunctionalInterface
  interface Role {
    void start(SparkEnv env) throws InterruptedException;
  }

  private final Thread thread;

  Startup(Predicate<SparkEnv> isOwn, Role role) {
    thread = new Daemons("startup").newThread(() -> run(isOwn, role));
    thread.start();
  }

  void cancel() {
    thread.interrupt();
  }

  static <T> T await(Supplier<Optional<T>> probe) throws InterruptedException {
    Optional<T> found = probe.get();
    while (found.isEmpty()) {
      Thread.sleep(POLL_MILLIS);
      found = probe.get();
    }
    return found.get();
  }

  private static void run(Predicate<SparkEnv> isOwn, Role role) {
    try {
      role.start(await(() -> Optional.ofNullable(SparkEnv.get()).filter(isOwn)));
    } catch (InterruptedException e) {
      LOG.debug("Spark stopped before Multirail had started");
    } catch (RuntimeException | LinkageError e) {
      // Left uncaught, it would make Spark end the executor.
      LOG.warn("Multirail did not start fully", e);
    }
  }
}
