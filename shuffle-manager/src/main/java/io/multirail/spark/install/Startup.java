package io.multirail.spark.install;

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

  private final Predicate<SparkEnv> isOwn;
  private final Role role;
  private final Thread thread = new Thread(this::run, "multirail-startup");

  Startup(Predicate<SparkEnv> isOwn, Role role) {
    this.isOwn = isOwn;
    this.role = role;
  }

  void begin() {
    thread.setDaemon(true);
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

  private void run() {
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
