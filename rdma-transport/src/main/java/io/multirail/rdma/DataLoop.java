package io.multirail.rdma;

import io.multirail.rdma.verbs.CompletionHandler;
import io.multirail.rdma.verbs.Device;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One completion queue, and the thread that moves the bytes of its connections. It makes no call
 * that waits for the connection manager, and sleeps when idle.
 */
final class DataLoop implements Executor, TaskThread.Work {
  private static final int TICK_MS = 250;

  final Device queue;
  private final Consumer<Throwable> onFailure;
  private final TaskThread thread;

  /** Held while the queue is polled, on a card that destroys nothing safely meanwhile. */
  private final @Nullable Lock polling;

  private final CompletionHandler dispatcher = this::onCompletion;

  /** Ids are reused, and completions may outlive theirs; so work carries a serial number. */
  private final Map<Long, RdmaConnection> bySerial = new HashMap<>();

  private long lastSerial;
  private boolean stopping;
  private boolean tickWanted;
  private long tickDueNanos;

  /** Takes over the queue. */
  DataLoop(String name, Device queue, Executor helpers, Consumer<Throwable> onFailure) {
    this.queue = queue;
    this.onFailure = onFailure;
    polling = queue.destroysSafely() ? null : new ReentrantLock(true);
    thread = new TaskThread(name, this, helpers);
    thread.start();
  }

  static long tag(long serial, boolean send) {
    return serial << 1 | (send ? 1 : 0);
  }

  @Override
  public void execute(Runnable task) {
    thread.execute(task);
  }

  /** For tasks: returns the serial number for the connection's work. */
  long attach(RdmaConnection connection) {
    bySerial.put(++lastSerial, connection);
    return lastSerial;
  }

  /** For tasks, once the queue pair has been destroyed. */
  void detach(long serial) {
    bySerial.remove(serial);
    // The queue has room for one completion per buffer, and its buffers will be used again.
    drain();
  }

  /** For tasks: handles all that has completed. That posts nothing, so it ends. */
  void drain() {
    try {
      while (poll() > 0) {
        Thread.onSpinWait();
      }
    } catch (IOException e) {
      onFailure(e);
    }
  }

  /** For tasks: has the connections tick after a while. An idle thread has no timer. */
  void wantTick() {
    if (!tickWanted) {
      tickWanted = true;
      tickDueNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(TICK_MS);
    }
  }

  /** For the rail's thread: makes a call that no poll may overlap. */
  boolean betweenPolls(BooleanSupplier call) {
    if (polling == null) {
      return call.getAsBoolean();
    }
    polling.lock();
    try {
      return call.getAsBoolean();
    } finally {
      polling.unlock();
    }
  }

  /** For the rail's thread, once no connection is left. */
  void close() {
    execute(() -> stopping = true);
    thread.ended.join();
    queue.close();
  }

  @Override
  public void turn() throws IOException {
    boolean busy = poll() > 0;
    if (tickWanted && System.nanoTime() - tickDueNanos >= 0) {
      tickWanted = false;
      bySerial.values().forEach(RdmaConnection::tick);
    }
    if (!busy && !stopping && thread.mayFallAsleep()) {
      queue.await(tickWanted ? TICK_MS : -1);
    }
  }

  @Override
  public void wake() {
    queue.wake();
  }

  @Override
  public void onFailure(Throwable cause) {
    onFailure.accept(cause);
  }

  @Override
  public boolean isDone() {
    return stopping;
  }

  private int poll() throws IOException {
    if (polling == null) {
      return queue.poll(dispatcher);
    }
    polling.lock();
    try {
      return queue.poll(dispatcher);
    } finally {
      polling.unlock();
    }
  }

  private void onCompletion(long tag, int status, int bytes) {
    RdmaConnection connection = bySerial.get(tag >>> 1);
    if (connection != null) {
      connection.onCompletion((tag & 1) != 0, status, bytes);
    }
  }
}
