package io.multirail.rdma;

import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Loan;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Keeps all that a connection tells it. */
public final class Recorder implements ConnectionHandler {
  public final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  final CompletableFuture<Void> opened = new CompletableFuture<>();
  final CompletableFuture<Optional<Throwable>> closed = new CompletableFuture<>();

  /** The runs that it has kept, and not yet copied into {@link #bytes}. */
  private final Queue<Map.Entry<ByteBuffer, Loan>> kept = new ArrayDeque<>();

  private final Runnable beforeBytes;
  public long keptBytes;

  public Recorder() {
    this(() -> {});
  }

  Recorder(Runnable beforeBytes) {
    this.beforeBytes = beforeBytes;
  }

  /** Reads what it has kept, as late as a task would, and lets go of it. */
  public void readKept() {
    for (var run = kept.poll(); run != null; run = kept.poll()) {
      record(run.getKey());
      run.getValue().letGo();
    }
  }

  @Override
  public void onLentBytes(ByteBuffer from, Loan loan) {
    if (loan.keep()) {
      keptBytes += from.remaining();
      kept.add(Map.entry(from.slice(), loan));
    } else {
      onBytes(from);
    }
  }

  @Override
  public void onOpen() {
    opened.complete(null);
  }

  @Override
  public void onBytes(ByteBuffer from) {
    beforeBytes.run();
    readKept();
    record(from);
  }

  private void record(ByteBuffer from) {
    byte[] copy = new byte[from.remaining()];
    from.get(copy);
    bytes.writeBytes(copy);
  }

  @Override
  public ByteBuffer landingZone() {
    return null;
  }

  @Override
  public void onLanded(int count) {
    throw new AssertionError("no landing zone was offered");
  }

  @Override
  public void onClosed(Throwable cause) {
    closed.complete(Optional.ofNullable(cause));
  }
}
