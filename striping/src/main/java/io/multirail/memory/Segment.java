package io.multirail.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.transport.Loan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Up to a page's worth of a batch. Bytes stay in the buffers that a transport lends; for others,
 * memory is taken at the first write. Both go back with the last block that touches it. Any thread
 * may call it.
 */
final class Segment {
  /** A batch up to this size lives on the heap, as rounding it to whole units would waste much. */
  private static final int MAX_HEAP_BATCH_BYTES = 32 << 10;

  private final PagePool pages;
  private final int bytes;
  private final boolean onHeap;

  @GuardedBy("this")
  private int blocks;

  @GuardedBy("this")
  private List<Extent> extents = List.of();

  @GuardedBy("this")
  private byte @Nullable [] array;

  @GuardedBy("this")
  private @Nullable KeptRuns kept;

  Segment(PagePool pages, int bytes, long batchBytes) {
    this.pages = pages;
    this.bytes = bytes;
    onHeap = batchBytes <= MAX_HEAP_BATCH_BYTES;
  }

  static long footprint(long batchBytes) {
    return batchBytes <= MAX_HEAP_BATCH_BYTES ? batchBytes : PagePool.footprint(batchBytes);
  }

  synchronized void addBlock() {
    blocks++;
  }

  synchronized void removeBlock() {
    if (--blocks == 0) {
      onWritten(0, bytes);
      pages.giveBack(extents);
      pages.unreserve(onHeap ? bytes : PagePool.footprint(bytes));
      extents = List.of();
      array = null;
    }
  }

  /** Keeps a run of bytes where it lies, if the budget and the lender allow. */
  synchronized boolean tryKeep(int offset, ByteBuffer run, Loan loan, int wastedBytes) {
    if (onHeap) {
      return false;
    }
    kept = kept == null ? new KeptRuns(pages) : kept;
    return kept.tryAdd(offset, run, loan, wastedBytes);
  }

  /** That range now lies in the segment's own memory. */
  synchronized void onWritten(int offset, int count) {
    if (kept != null) {
      kept.drop(offset, offset + count);
    }
  }

  /** A new view of the run of memory from {@code offset} on, for a block that is not freed. */
  synchronized ByteBuffer viewFrom(int offset) {
    if (onHeap) {
      array = array == null ? new byte[bytes] : array;
      return ByteBuffer.wrap(array).position(offset);
    }
    if (extents.isEmpty()) {
      extents = pages.take(bytes);
    }
    int index = 0;
    int within = offset;
    while (within >= extents.get(index).bytes) {
      within -= extents.get(index++).bytes;
    }
    return extents.get(index).viewFrom(within);
  }

  /** Copies at least one byte. The lock keeps the memory from being freed meanwhile. */
  synchronized int read(int from, byte[] into, int offset, int maxLength) throws IOException {
    if (blocks == 0) {
      throw new IOException("The block has been freed");
    }
    ByteBuffer view = kept == null ? null : kept.viewFrom(from);
    view = view == null ? viewFrom(from) : view;
    int count = Math.min(maxLength, view.remaining());
    count = kept == null ? count : Math.min(count, kept.bytesBeforeNextRun(from));
    view.get(into, offset, count);
    return count;
  }
}
