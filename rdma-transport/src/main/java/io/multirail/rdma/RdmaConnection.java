package io.multirail.rdma;

import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.CompletionStatus;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection as its handler sees it. The methods of {@link Connection} and {@link #end} only
 * leave word for its data thread, which calls the others, except where noted.
 */
final class RdmaConnection implements Connection {
  private static final Logger LOG = LoggerFactory.getLogger(RdmaConnection.class);

  /** The cause of an end that has none. */
  @SuppressWarnings("StaticAssignmentOfThrowable") // It is never thrown.
  private static final Throwable PLAIN_CLOSE = new Throwable("closed");

  private final Queue<Message> inbox = new ConcurrentLinkedQueue<>();
  private final AtomicLong expectedBytes = new AtomicLong();

  /** Set until it has a thread. */
  private final AtomicBoolean scheduled = new AtomicBoolean(true);

  private final AtomicReference<@Nullable Throwable> ending = new AtomicReference<>();

  private final Runnable service = this::service;
  private final RailLoop rail;
  private final boolean connector;

  /** Of a dial, as the rail's thread moves it on. */
  volatile BooleanSupplier awaitsTurn = () -> false;

  private volatile @Nullable QueuePair queuePair;
  private @Nullable ConnectionHandler handler;
  private Runnable afterHandler = () -> {};
  private boolean open;
  private boolean finished;

  RdmaConnection(RailLoop rail, boolean connector) {
    this.rail = rail;
    this.connector = connector;
  }

  @Override
  public void send(Message message) {
    inbox.add(message);
    schedule();
  }

  /** The request that follows wakes the thread, and carries the grant. */
  @Override
  public void expect(int bytes) {
    expectedBytes.addAndGet(bytes);
  }

  @Override
  public SendMemory sendMemory() {
    QueuePair pair = queuePair;
    return pair == null ? SendMemory.NONE : pair.sendMemory;
  }

  @Override
  public boolean awaitsTurn() {
    return awaitsTurn.getAsBoolean();
  }

  @Override
  public boolean isCrowded() {
    return !connector && rail.budget.accepted.isCrowded();
  }

  @Override
  public void close() {
    end(null);
  }

  /** Starts to close, for the first reason given. */
  void end(@Nullable Throwable reason) {
    ending.compareAndSet(null, reason == null ? PLAIN_CLOSE : reason);
    schedule();
  }

  /** Any thread may ask. */
  boolean isEnding() {
    return ending.get() != null;
  }

  /** For the rail's thread, before {@link #start} or {@link #failToStart}. */
  void setHandler(ConnectionHandler value) {
    handler = value;
  }

  /**
   * For the rail's thread, which hands it to its data thread.
   *
   * @param onFinished runs once the handler has heard of the end, and nothing more will be posted
   */
  void start(QueuePair pair, Runnable onFinished) {
    afterHandler = onFinished;
    queuePair = pair;
    pair.loop.execute(service);
  }

  /** For the rail's thread, which then keeps it. */
  void failToStart(@Nullable Throwable cause) {
    end(cause);
    service();
  }

  void postFirstReceives(Runnable next) {
    try {
      if (!isEnding()) {
        pair().postFirstReceives(this);
        next.run();
      }
    } catch (IOException | RuntimeException | Error e) {
      end(e);
    }
  }

  void onEstablished() {
    try {
      if (!isEnding()) {
        becomeOpen();
      }
    } catch (IOException | RuntimeException | Error e) {
      end(e);
    }
  }

  void onDisconnected(CmEvent event) {
    if (!isEnding()) {
      pair().loop.drain(); // What the peer sent before it left is still due to the handler.
      end(open ? null : new IOException(event.toString()));
    }
  }

  void onCompletion(boolean send, int status, int bytes) {
    pair().onCompleted();
    if (isEnding()) {
      return;
    }
    try {
      if (status == CompletionStatus.FLUSHED) {
        // Before the stream is open, an event follows that says why.
        if (open) {
          end(null);
        }
      } else if (status != CompletionStatus.SUCCESS) {
        throw new IOException(CompletionStatus.describe(status));
      } else if (send) {
        pair().stream.onSent();
      } else {
        // The first message may overtake the event that says the connection is established.
        becomeOpen();
        pair().stream.onReceived(bytes, Objects.requireNonNull(handler));
        // Before more of that reply is counted.
        passOnHints(pair());
      }
      schedule();
    } catch (IOException | RuntimeException | Error e) {
      end(e);
    }
  }

  void tick() {
    if (!isEnding() && pair().stream.needsTicks()) {
      pair().stream.tick();
      schedule();
    }
  }

  void release(Message message) {
    try {
      message.release();
    } catch (RuntimeException | Error e) {
      LOG.warn("Releasing a message on {} failed", rail.rail.name, e);
      end(e);
    }
  }

  private QueuePair pair() {
    return Objects.requireNonNull(queuePair);
  }

  private void becomeOpen() throws IOException {
    if (!open) {
      open = true;
      Objects.requireNonNull(handler).onOpen();
      schedule();
    }
  }

  private void schedule() {
    if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
      QueuePair pair = queuePair;
      (pair == null ? rail : pair.loop).execute(service);
    }
  }

  private void service() {
    scheduled.set(false);
    Throwable cause = ending.get();
    if (cause != null) {
      finish(cause.equals(PLAIN_CLOSE) ? null : cause);
    } else if (open) {
      try {
        pump(pair());
      } catch (IOException | RuntimeException | Error e) {
        end(e);
      }
    }
  }

  private void pump(QueuePair pair) throws IOException {
    for (Message message = inbox.poll(); message != null; message = inbox.poll()) {
      pair.stream.send(message);
    }
    passOnHints(pair);
    if (pair.pump()) {
      schedule();
    }
    if (pair.stream.needsTicks()) {
      pair.loop.wantTick();
    }
  }

  private void passOnHints(QueuePair pair) {
    if (expectedBytes.get() > 0) {
      pair.stream.expect(expectedBytes.getAndSet(0));
    }
  }

  /**
   * Runs again after each late call. The card never writes to memory that a handler holds, so the
   * handler need not wait for the queue pair to go. Synchronized for the helpers that outlive the
   * rail.
   */
  private synchronized void finish(@Nullable Throwable cause) {
    for (Message message = inbox.poll(); message != null; message = inbox.poll()) {
      release(message);
    }
    if (finished) {
      return;
    }
    finished = true;
    try {
      if (handler != null) {
        handler.onClosed(cause);
      }
    } catch (RuntimeException | Error e) {
      LOG.warn("A handler on {} failed as its connection closed", rail.rail.name, e);
    }
    handler = null;
    afterHandler.run();
  }
}
