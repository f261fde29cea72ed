package io.multirail.serve;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.rail.RateLimiter;
import io.multirail.transport.Connection;
import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import io.multirail.wire.Protocol;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Paces one connection's requests through the disk threads, so that a peer which stops reading
 * holds only a few replies. It works on more at once while the peer waits for the disk. Opens
 * overtake slices. Any thread may call it.
 */
final class ReplyQueue {
  /** Replies being prepared or sent, until a slow disk has earned more. */
  private static final int MIN_ACTIVE_SLICES = 4;

  /** Opens may go this far beyond that. */
  private static final int EXTRA_FOR_OPENS = 2;

  /** The first replies may only have filled the socket's buffer, and say nothing of the reader. */
  private static final int UNTELLING_REPLIES = 4;

  private static final long SLOW_DISK_NANOS = 1_000_000;

  /** One request's place among those being answered. It sends exactly one reply. */
  final class Turn {
    private final long startNanos = clock.getAsLong();
    private final int chargedBytes;

    private Turn(int chargedBytes) {
      this.chargedBytes = chargedBytes;
    }

    long nanosSoFar() {
      return clock.getAsLong() - startNanos;
    }

    SendMemory sendMemory() {
      return connection.sendMemory();
    }

    /** Whether its connection has closed. Any thread may ask, after the reply too. */
    boolean isClosed() {
      return closed;
    }

    /** Spares the disk the work for a peer that has gone. */
    void requireOpen() throws IOException {
      if (closed) {
        throw new IOException("the connection has closed");
      }
    }

    void send(ByteBuffer frame) {
      send(List.of(new Message.BufferPart(frame)), () -> {});
    }

    void send(List<Message.Part> parts, Runnable onRelease) {
      boolean slow = nanosSoFar() >= SLOW_DISK_NANOS;
      long bytes = 0;
      for (int i = 0; i < parts.size(); i++) {
        bytes += parts.get(i).length();
      }
      allowance.take(bytes - chargedBytes);
      onPrepared();
      connection.send(
          new Message(
              parts,
              () -> {
                onRelease.run();
                onSent(slow);
              }));
    }
  }

  private static final class Waiting {
    final int maxBytes;
    final Consumer<Turn> reply;

    Waiting(int maxBytes, Consumer<Turn> reply) {
      this.maxBytes = maxBytes;
      this.reply = reply;
    }
  }

  private final RateLimiter allowance;
  private final Runnable takeTurn = this::takeTurn;
  private final Connection connection;
  private final Executor disk;
  private final LongSupplier clock;
  private volatile boolean closed;

  @GuardedBy("this")
  private final ArrayDeque<Waiting> opens = new ArrayDeque<>();

  @GuardedBy("this")
  private final ArrayDeque<Waiting> slices = new ArrayDeque<>();

  @GuardedBy("this")
  private int active;

  @GuardedBy("this")
  private int unsent;

  @GuardedBy("this")
  private int earned = -UNTELLING_REPLIES;

  @GuardedBy("this")
  private long movedNanos;

  ReplyQueue(Connection connection, Executor disk, LongSupplier clock, RateLimiter allowance) {
    this.allowance = allowance;
    this.connection = connection;
    this.disk = disk;
    this.clock = clock;
  }

  /** {@code reply} is called on a disk thread. */
  synchronized void add(boolean isOpen, int maxBytes, Consumer<Turn> reply)
      throws ProtocolException {
    if (opens.size() + slices.size() >= Protocol.MAX_PIPELINED_REQUESTS) {
      throw new ProtocolException("over " + Protocol.MAX_PIPELINED_REQUESTS + " requests at once");
    }
    (isOpen ? opens : slices).add(new Waiting(maxBytes, reply));
    startReplies(false);
  }

  synchronized boolean isIdle() {
    return active == 0 && opens.isEmpty() && slices.isEmpty();
  }

  /** Whether a reply has waited for the peer to read it since before that time. */
  synchronized boolean isStuckSince(long cutoffNanos) {
    return unsent > 0 && movedNanos - cutoffNanos < 0;
  }

  synchronized void close() {
    closed = true;
    opens.clear();
    slices.clear();
  }

  private synchronized void onPrepared() {
    if (unsent++ == 0) {
      movedNanos = clock.getAsLong();
    }
  }

  private synchronized void onSent(boolean diskWasSlow) {
    active--;
    unsent--;
    movedNanos = clock.getAsLong();
    boolean queued = !opens.isEmpty() || !slices.isEmpty();
    if (diskWasSlow && queued && unsent < MIN_ACTIVE_SLICES) {
      earned = Math.min(Protocol.MAX_PIPELINED_REQUESTS, earned + 1);
    } else if (earned > 0 && (!diskWasSlow || unsent > active / 2)) {
      earned--;
    }
    startReplies(false);
  }

  private synchronized void takeTurn() {
    startReplies(true);
  }

  /** A wait for the rail's allowance comes before a turn, so the peer does not blame the disk. */
  @GuardedBy("this")
  private void startReplies(boolean inTurn) {
    int limit = MIN_ACTIVE_SLICES + Math.max(0, earned);
    for (boolean first = inTurn; !closed; first = false) {
      ArrayDeque<Waiting> next = opens.isEmpty() ? slices : opens;
      if (next.isEmpty()
          || active >= limit + (opens.isEmpty() ? 0 : EXTRA_FOR_OPENS)
          || !allowance.admitsOrQueues(takeTurn, first)) {
        return;
      }
      start(next.remove());
    }
  }

  @GuardedBy("this")
  private void start(Waiting request) {
    active++;
    allowance.take(request.maxBytes);
    Turn turn = new Turn(request.maxBytes);
    disk.execute(() -> request.reply.accept(turn));
  }
}
