package io.multirail.spark.write;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;

/**
 * A map's output until its file is written, paid for from the task's memory. The thread that makes
 * it writes to it. Spark may ask for memory back on any thread of the task.
 */
final class HeldOutput extends MemoryConsumer implements Closeable {
  /** As Spark's own collections have, so that a task with no memory left still gets on. */
  private static final long UNPAID_BYTES = 5 << 20;

  private static final long STEP_BYTES = 1 << 20;

  /** More pieces go to the disk unasked: holding them would only push out cached blocks. */
  private static final long MAX_PIECES_BYTES = 16 << 20;

  final PartitionBuffers buffers;

  private final Thread writer = Thread.currentThread();
  private final TaskContext task;
  private final Pieces pieces;

  // Spark's own count is not safe between threads.
  private final AtomicLong paidBytes = new AtomicLong();
  private final AtomicLong memorySpilled = new AtomicLong();
  private final AtomicLong diskSpilled = new AtomicLong();
  private volatile long bufferBytes;
  private long peakBytes;

  HeldOutput(TaskContext task, int partitions, Packer packer, Supplier<File> newFile) {
    super(task.taskMemoryManager(), task.taskMemoryManager().pageSizeBytes(), MemoryMode.ON_HEAP);
    this.task = task;
    pieces = new Pieces(partitions, newFile);
    buffers = new PartitionBuffers(partitions, packer, pieces, this::pay);
  }

  @Override
  public long getUsed() {
    return paidBytes.get();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public long spill(long wantedBytes, MemoryConsumer asker) throws IOException {
    // When it is the asker itself, pay() spills once it knows that nothing is to be had.
    if (asker == this || paidBytes.get() == 0) {
      return 0;
    }
    if (Thread.currentThread() == writer) {
      return spillAll();
    }
    // The buffers belong to the writing thread alone.
    long held = pieces.heldBytes();
    if (held > 0) {
      countSpill(held, pieces.spill(partition -> null));
    }
    return payBack();
  }

  /** On the writing thread. Returns the memory that the task has got back. */
  long spillAll() throws IOException {
    countSpill(buffers.heldBytes() + pieces.heldBytes(), pieces.spill(buffers::drain));
    bufferBytes = 0;
    return payBack();
  }

  void writeTo(MapFile file) throws IOException {
    pieces.writeTo(file, buffers::drain);
  }

  /** The time that its spills took. */
  long writeNanos() {
    return pieces.writeNanos();
  }

  @Override
  public void close() throws IOException {
    try (pieces) {
      release(paidBytes.getAndSet(0));
      task.taskMetrics().incPeakExecutionMemory(peakBytes);
      task.taskMetrics().incMemoryBytesSpilled(memorySpilled.get());
      task.taskMetrics().incDiskBytesSpilled(diskSpilled.get());
    }
  }

  private void pay() throws IOException {
    bufferBytes = buffers.heldBytes();
    peakBytes = Math.max(peakBytes, bufferBytes + pieces.heldBytes());
    if (pieces.heldBytes() >= MAX_PIECES_BYTES) {
      pieces.spill(partition -> null);
    }
    long lacking = owedBytes() - paidBytes.get();
    if (lacking > 0) {
      long granted = taskMemoryManager.acquireExecutionMemory(lacking + STEP_BYTES, this);
      if (paidBytes.addAndGet(granted) < owedBytes()) {
        spillAll();
      }
    }
  }

  private long owedBytes() {
    return Math.max(0, bufferBytes + pieces.heldBytes() - UNPAID_BYTES);
  }

  private long payBack() {
    long owed = owedBytes();
    return release(Math.max(0, paidBytes.getAndUpdate(paid -> Math.min(paid, owed)) - owed));
  }

  private long release(long bytes) {
    if (bytes > 0) {
      taskMemoryManager.releaseExecutionMemory(bytes, this);
    }
    return bytes;
  }

  private void countSpill(long inMemory, long onDisk) {
    memorySpilled.addAndGet(inMemory);
    diskSpilled.addAndGet(onDisk);
  }
}
