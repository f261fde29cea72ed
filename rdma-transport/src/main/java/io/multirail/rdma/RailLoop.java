package io.multirail.rdma;

import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rail.Rail;
import io.multirail.rdma.pool.PinBudget;
import io.multirail.rdma.verbs.Binding;
import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that manages a rail: it opens the device on first use, listens, and makes and destroys
 * connections. Those calls can take milliseconds, so it moves no data.
 */
final class RailLoop implements Executor, TaskThread.Work {
  private static final Logger LOG = LoggerFactory.getLogger(RailLoop.class);
  private static final int TRIM_MS = 10_000;

  /** While something waits for room, for a flush or for its time. */
  private static final int WAITING_MS = 5;

  final Rail rail;
  final Binding binding;
  final PinBudget budget;
  final Tuning tuning;

  /** For calls that block for long, and for tasks that come after a thread has ended. */
  final Executor helpers;

  private final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();
  private final Runnable onOpen;
  private final TaskThread thread;

  // Written only by the thread.
  private volatile @Nullable CardPort port;
  private boolean stopping;
  private boolean warnedOfLimit;
  private long trimDueNanos = System.nanoTime();

  /** {@code onOpen} is called when this rail starts to take its share of the budget. */
  RailLoop(
      Rail rail,
      Binding binding,
      PinBudget budget,
      Tuning tuning,
      Executor helpers,
      Runnable onOpen) {
    this.rail = rail;
    this.binding = binding;
    this.budget = budget;
    this.tuning = tuning;
    this.helpers = helpers;
    this.onOpen = onOpen;
    thread = new TaskThread("multirail-rdma-" + rail.name, this, helpers);
    var unused = thread.ended.thenRun(() -> stopped.complete(null));
  }

  void start() {
    thread.start();
  }

  boolean isCurrentThread() {
    return thread.isCurrentThread();
  }

  @Override
  public void execute(Runnable task) {
    thread.execute(task);
  }

  boolean isListening(InetAddress address) {
    CardPort open = port;
    return open != null && open.listeners.hasOneAt(address);
  }

  /** For tasks: stops listening there. With nothing left to do, the device closes. */
  void release(InetAddress address) {
    CardPort open = port;
    if (open != null) {
      open.listeners.release(address);
    }
  }

  /** For tasks: the open device, which that address of the rail leads to. */
  CardPort port(InetAddress address) throws IOException {
    CardPort open = port;
    if (stopping || (open != null && open.isShutDown())) {
      throw new IOException("the rail is closing");
    }
    if (open == null) {
      try {
        open = new CardPort(this, address);
      } catch (IOException e) {
        String where = address.getHostAddress() + " (" + e.getMessage() + ")";
        throw new CausedException(
            Code.UNUSABLE,
            "cannot open the RDMA device of " + where,
            "check the port with `multirail doctor`, or exclude it");
      }
      port = open;
      onOpen.run();
    }
    return open;
  }

  /** For tasks: shrinks the pools to this rail's share. */
  void rebalance() {
    CardPort open = port;
    if (open != null) {
      open.rebalance();
    }
  }

  /** Completes once every handler has heard of its connection's end. */
  CompletableFuture<@Nullable Void> stop() {
    execute(
        () -> {
          stopping = true;
          CardPort open = port;
          if (open != null) {
            open.shutDown(null);
          }
        });
    return stopped;
  }

  @Override
  public void turn() throws IOException {
    CardPort open = port;
    if (open == null) {
      if (!stopping && thread.mayFallAsleep()) {
        LockSupport.park(this);
      }
    } else if (open.mayClose()) {
      port = null;
      open.close();
    } else {
      drive(open);
    }
  }

  @Override
  public void wake() {
    CardPort open = port;
    if (open == null) {
      thread.unpark();
    } else {
      open.device.wake();
    }
  }

  @Override
  public void onFailure(Throwable cause) {
    CardPort open = port;
    if (open != null) {
      abandon(open, cause);
    }
  }

  @Override
  public boolean isDone() {
    return stopping && port == null;
  }

  /** For tasks. The engine listens again when it finds that the listeners have gone. */
  void abandon(CardPort broken, Throwable cause) {
    if (!broken.isShutDown()) {
      LOG.warn(
          "RDMA rail {} failed, and is opened again once its device works: {}",
          rail.name,
          cause.toString(),
          cause instanceof IOException ? null : cause);
      broken.shutDown(cause);
    }
  }

  /** For tasks. */
  void warnOfLimit(IOException limit) {
    if (!warnedOfLimit) {
      warnedOfLimit = true;
      LOG.warn(
          "Rail {} has all the connections that it can, so peers take turns, which is slower: {}",
          rail.name,
          limit.getMessage());
    }
  }

  private void drive(CardPort open) throws IOException {
    boolean moved;
    try {
      open.dispatchEvents();
    } finally {
      // A device that has gone fails every call, and its connections must still be destroyed.
      moved = open.turns.takeOne();
    }
    if (System.nanoTime() - trimDueNanos >= 0) {
      trimDueNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(TRIM_MS);
      open.trim();
    }
    if (stopping && open.waitsOnlyForTheKernel()) {
      stopped.complete(null);
    }
    int sleepMs = open.turns.isIdle() ? TRIM_MS : WAITING_MS;
    open.device.await(!moved && !open.mayClose() && thread.mayFallAsleep() ? sleepMs : 0);
  }
}
