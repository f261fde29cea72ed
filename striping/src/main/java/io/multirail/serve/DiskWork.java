package io.multirail.serve;

import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of one reply. While the disk is quick one thread does them all, which costs least.
 * Once it is slow several share them, so that the disk sees the reads together.
 */
final class DiskWork {
  /** What to do for each index. Several disk threads may call it at once. */
  @FunctionalInterface
  interface Step {
    void run(int index) throws IOException;
  }

  /** Hears once, on a disk thread, that no step runs any more. */
  @FunctionalInterface
  interface Ending {
    void onEnded(@Nullable Throwable firstFailure);
  }

  /** More than the page cache takes for a small block. */
  private static final long SLOW_STEP_NANOS = 100_000;

  /** A thread that merely loses its core makes one step slow, and not this many in a row. */
  private static final int SLOW_STEPS_TO_SPREAD = 3;

  private static final int MAX_THREADS_PER_REPLY = 16;

  private final Executor disk;
  private final LongSupplier clock;

  /** A hint, so updates that race may be lost. */
  private volatile int slowStepsInARow;

  DiskWork(Executor disk, LongSupplier clock) {
    this.disk = disk;
    this.clock = clock;
  }

  /** To be called on a disk thread, which takes part. */
  void forEach(int count, Step step, Ending ending) {
    new Run(count, step, ending).work();
  }

  private void note(long stepNanos) {
    int before = slowStepsInARow;
    int after = stepNanos > SLOW_STEP_NANOS ? Math.min(SLOW_STEPS_TO_SPREAD, before + 1) : 0;
    if (after != before) {
      slowStepsInARow = after;
    }
  }

  private final class Run {
    private final int count;
    private final Step step;
    private final Ending ending;
    private final AtomicInteger next = new AtomicInteger();
    private final AtomicInteger unfinished;
    private final AtomicInteger threads = new AtomicInteger(1);
    private final AtomicReference<Throwable> failure = new AtomicReference<>();

    Run(int count, Step step, Ending ending) {
      this.count = count;
      this.step = step;
      this.ending = ending;
      unfinished = new AtomicInteger(count);
    }

    void work() {
      if (count == 0) {
        ending.onEnded(null);
      }
      long before = clock.getAsLong();
      for (int index; (index = next.getAndIncrement()) < count; ) {
        run(index);
        long after = clock.getAsLong();
        note(after - before);
        before = after;
        if (unfinished.decrementAndGet() == 0) {
          ending.onEnded(failure.get());
        }
      }
    }

    private void run(int index) {
      try {
        if (slowStepsInARow == SLOW_STEPS_TO_SPREAD
            && index < count - 1
            && threads.getAndIncrement() < MAX_THREADS_PER_REPLY) {
          disk.execute(this::work);
        }
        if (failure.get() == null) {
          step.run(index);
        }
      } catch (Throwable e) { // The peer must get an answer, whatever a block's source throws.
        failure.compareAndSet(null, e);
      }
    }
  }
}
