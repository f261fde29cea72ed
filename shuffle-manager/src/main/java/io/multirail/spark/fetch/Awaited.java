package io.multirail.spark.fetch;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A value that is worth one wait. Those who want it share that wait; once it is over they fail at
 * once, until the value arrives after all.
 */
public final class Awaited<T> {
  private final CompletableFuture<T> value;
  private final Duration patience;
  private final String what;
  private @Nullable CompletableFuture<T> wait;

  /** {@code what} completes "waited 5 s in vain for ...". */
  public Awaited(CompletableFuture<T> value, Duration patience, String what) {
    this.value = value;
    this.patience = patience;
    this.what = what;
  }

  public CompletableFuture<T> get() {
    return value.isDone() ? value : sharedWait();
  }

  private synchronized CompletableFuture<T> sharedWait() {
    if (wait == null) {
      CompletableFuture<T> limited = value.copy();
      String complaint = "waited " + patience.toSeconds() + " s in vain for " + what;
      CompletableFuture.delayedExecutor(patience.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
          .execute(() -> limited.completeExceptionally(new IOException(complaint)));
      wait = limited;
    }
    return wait;
  }
}
