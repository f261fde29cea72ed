package io.multirail.rdma;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread that takes turns until it is done, and the tasks that others leave for it. */
final class TaskThread implements Executor {
  /** What the thread does. It alone calls these, except for {@link #wake}. */
  interface Work {
    /** Follows the tasks. It may sleep only after {@link #mayFallAsleep} has said so. */
    void turn() throws IOException;

    void wake();

    void onFailure(Throwable cause);

    boolean isDone();
  }

  /** A device that has gone fails every call at once. */
  private static final long PAUSE_AFTER_FAILURE_NANOS = 10_000_000;

  private static final ThreadLocal<Boolean> IS_ONE = ThreadLocal.withInitial(() -> false);

  final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private final Work work;
  private final Executor helpers;
  private final Thread thread;

  // Guarded by this.
  private Queue<Runnable> tasks = new ArrayDeque<>();
  private boolean sleeping;
  private boolean finished;

  private Queue<Runnable> running = new ArrayDeque<>();

  /** {@code helpers} run the tasks that come after the thread has ended. */
  TaskThread(String name, Work work, Executor helpers) {
    this.work = work;
    this.helpers = helpers;
    thread = new Thread(this::run, name);
    thread.setDaemon(true);
  }

  /** Such a thread must not wait for another of them. */
  static boolean isCurrentThreadOne() {
    return IS_ONE.get();
  }

  void start() {
    thread.start();
  }

  boolean isCurrentThread() {
    return Thread.currentThread() == thread;
  }

  void unpark() {
    LockSupport.unpark(thread);
  }

  @Override
  public void execute(Runnable task) {
    boolean wake;
    synchronized (this) {
      if (finished) {
        helpers.execute(task);
        return;
      }
      tasks.add(task);
      wake = sleeping;
      sleeping = false;
    }
    if (wake) {
      work.wake();
    }
  }

  synchronized boolean mayFallAsleep() {
    sleeping = tasks.isEmpty();
    return sleeping;
  }

  private void run() {
    IS_ONE.set(true);
    while (!(work.isDone() && finishIfIdle())) {
      try {
        runTasks();
        work.turn();
      } catch (IOException | RuntimeException | Error e) {
        work.onFailure(e);
        LockSupport.parkNanos(PAUSE_AFTER_FAILURE_NANOS);
      }
    }
    ended.complete(null);
  }

  private void runTasks() {
    if (running.isEmpty()) {
      synchronized (this) {
        sleeping = false;
        Queue<Runnable> empty = running;
        running = tasks;
        tasks = empty;
      }
    }
    while (!running.isEmpty()) {
      running.remove().run();
    }
    // A handler's interrupt would close the files being sent.
    Thread.interrupted();
  }

  private synchronized boolean finishIfIdle() {
    finished = tasks.isEmpty() && running.isEmpty();
    return finished;
  }
}
