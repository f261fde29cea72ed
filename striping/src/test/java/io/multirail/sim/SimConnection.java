package io.multirail.sim;

import static io.multirail.sim.SimClock.MILLIS;

import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Random;

/** One end of a stream over a {@link Wire}. Like TCP, it retries while the wire is cut. */
final class SimConnection implements Connection {
  private static final long HOP_NANOS = 20_000;
  private static final int MAX_CHUNK_BYTES = 48 << 10;

  private static final int PONG_BYTES = 16;

  private record Pending(ByteBuffer bytes, Runnable whenSent) {}

  /** Runs when the engine sends or closes, and may throw. */
  Runnable onCall = () -> {};

  /** Runs when the other end has got more than a pong. */
  Runnable onPayload = () -> {};

  /** A firewall has forgotten it, and drops its packets. */
  boolean forgotten;

  private final SimClock clock;
  private final SimProcess process;
  private final Wire wire;
  private final Random random;
  private final boolean serves;
  private final ArrayDeque<Pending> outbox = new ArrayDeque<>();
  private ConnectionHandler handler;
  private SimConnection other;
  private boolean sending;
  private boolean closed;
  private boolean corrupted;
  private int sentMessages;

  SimConnection(SimClock clock, SimProcess process, Wire wire, Random random, boolean serves) {
    this.clock = clock;
    this.process = process;
    this.wire = wire;
    this.random = random;
    this.serves = serves;
    wire.connections.add(this);
  }

  void setHandler(ConnectionHandler value) {
    handler = value;
  }

  boolean belongsTo(SimProcess owner) {
    return process.equals(owner);
  }

  boolean isClosed() {
    return closed;
  }

  void openTo(SimConnection otherEnd) {
    other = otherEnd;
    process.after(HOP_NANOS, () -> call(handler::onOpen));
  }

  @Override
  public void send(Message message) {
    onCall.run();
    boolean pastHandshake = serves && ++sentMessages > 2;
    int copies = pastHandshake && wire.duplicates > 0 ? 2 : 1;
    wire.duplicates -= copies - 1;
    for (int copy = 0; copy < copies; copy++) {
      for (Message.Part part : message.parts) {
        outbox.add(new Pending(bytesOf(part), () -> {}));
      }
    }
    outbox.add(new Pending(ByteBuffer.allocate(0), message::release));
    if (!sending) {
      sending = true;
      clock.after(HOP_NANOS + wire.delayNanos(random), this::sendNext);
    }
  }

  @Override
  public void close() {
    process.after(HOP_NANOS, () -> end(null));
    onCall.run();
  }

  void reset() {
    fail(new IOException("Connection reset"));
  }

  void fail(IOException cause) {
    process.after(HOP_NANOS, () -> end(cause));
  }

  /** Runs once the wire is whole, unless this end closes first. */
  void whenWhole(Runnable action) {
    if ((wire.cuts > 0 || forgotten) && !closed) {
      clock.after(200 * MILLIS, () -> whenWhole(action));
    } else {
      action.run();
    }
  }

  private static ByteBuffer bytesOf(Message.Part part) {
    if (part instanceof Message.FilePart range) {
      ByteBuffer bytes = ByteBuffer.allocate(range.length());
      try {
        range.file.read(bytes, range.position);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return bytes.flip();
    }
    return ((Message.BufferPart) part).bytes();
  }

  private void sendNext() {
    while (!outbox.isEmpty() && (closed || !outbox.peek().bytes.hasRemaining())) {
      outbox.remove().whenSent.run();
    }
    sending = !outbox.isEmpty();
    if (sending) {
      ByteBuffer from = outbox.peek().bytes;
      int count = Math.min(from.remaining(), 1 + random.nextInt(MAX_CHUNK_BYTES));
      long nanos = serves ? wire.nanosToCarry(count, clock.nowNanos()) : 0;
      clock.after(nanos, () -> whenWhole(() -> other.process.after(0, () -> deliver(from, count))));
    }
  }

  private void deliver(ByteBuffer from, int count) {
    ByteBuffer chunk = from.slice(from.position(), count);
    from.position(from.position() + count);
    if (serves && sentMessages > 2 && wire.flips > 0) {
      wire.flips--;
      corrupted = true;
      chunk = ByteBuffer.allocate(count).put(chunk).flip();
      int at = random.nextInt(count);
      chunk.put(at, (byte) (chunk.get(at) ^ 1 << random.nextInt(8)));
    }
    ByteBuffer bytes = chunk;
    wire.carriedBytes += serves ? count : 0;
    if (count > PONG_BYTES && !closed) {
      onPayload.run();
    }
    if (corrupted) {
      wire.lastCorruptNanos = clock.nowNanos();
    }
    if (!closed) {
      other.call(() -> other.receive(bytes));
    }
    sendNext();
  }

  private void receive(ByteBuffer bytes) throws IOException {
    ByteBuffer zone = wire.movesNoPayload || random.nextBoolean() ? handler.landingZone() : null;
    if (zone != null) {
      int count = Math.min(zone.remaining(), bytes.remaining());
      zone.put(bytes.slice(0, wire.movesNoPayload ? 0 : count));
      bytes.position(count);
      handler.onLanded(count);
    }
    if (bytes.hasRemaining()) {
      handler.onBytes(bytes);
    }
  }

  private void call(Call call) {
    try {
      if (!closed) {
        call.run();
      }
    } catch (IOException | OutOfMemoryError e) {
      end(e);
    }
  }

  private void end(Throwable cause) {
    if (!closed) {
      closed = true;
      wire.connections.remove(this);
      handler.onClosed(cause);
      if (other != null) {
        other.whenWhole(() -> other.process.after(HOP_NANOS, () -> other.end(null)));
      }
    }
  }

  private interface Call {
    void run() throws IOException;
  }
}
