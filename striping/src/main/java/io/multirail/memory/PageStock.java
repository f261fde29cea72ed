package io.multirail.memory;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whole pages: direct ones up to a limit, and heap ones beyond it. They are made on demand and
 * reused, so the steady state neither allocates nor zeroes. Guarded by its {@link PagePool}.
 */
final class PageStock {
  private static final Logger LOG = LoggerFactory.getLogger(PageStock.class);

  // Stacks: the page freed last is the likeliest to be in the CPU's cache.
  private final ArrayDeque<ByteBuffer> direct = new ArrayDeque<>();
  private final ArrayDeque<ByteBuffer> heap = new ArrayDeque<>();

  private long directLimitBytes;
  private long directBytes;

  /** Transports' buffers that stand in for pages, and so count against the same limit. */
  private long borrowedBytes;

  /** The fewest pages that lay here since the last {@link #removeUnused}. */
  private int fewestDirect;

  private int fewestHeap;

  private final long outsideHeapBytes;
  private long pinnedBytes;

  PageStock(long directLimitBytes, long outsideHeapBytes) {
    this.outsideHeapBytes = outsideHeapBytes;
    this.directLimitBytes = directLimitBytes;
  }

  long directBytes() {
    return directBytes;
  }

  long directLimitBytes() {
    return directLimitBytes;
  }

  long pinnedBytes() {
    return pinnedBytes;
  }

  /** Outside the heap: in pages, and in the pinned buffers that stand in for them. */
  long bytesForBlocks() {
    return Math.max(
        0, Math.min(directLimitBytes, outsideHeapBytes - Math.max(0, pinnedBytes - borrowedBytes)));
  }

  void onPinned(long changeBytes) {
    pinnedBytes += changeBytes;
    yieldToPinned();
  }

  boolean hasDirectPage() {
    return !direct.isEmpty()
        || (hasRoomFor(PagePool.PAGE_BYTES)
            && directBytes + PagePool.PAGE_BYTES <= outsideHeapBytes - pinnedBytes);
  }

  boolean hasRoomFor(long bytes) {
    return directBytes + borrowedBytes + bytes <= directLimitBytes;
  }

  void addBorrowed(long bytes) {
    borrowedBytes += bytes;
  }

  ByteBuffer take() {
    if (!direct.isEmpty()) {
      fewestDirect = Math.min(fewestDirect, direct.size() - 1);
      return direct.pop();
    }
    if (hasDirectPage()) {
      try {
        ByteBuffer page = ByteBuffer.allocateDirect(PagePool.PAGE_BYTES);
        directBytes += PagePool.PAGE_BYTES;
        return page;
      } catch (OutOfMemoryError e) {
        LOG.warn(
            "The JVM's direct memory ran out with {} MiB in shuffle buffers; more will go to the"
                + " heap or to disk. Raise -XX:MaxDirectMemorySize or lower maxMemory.",
            directBytes >> 20);
        directLimitBytes = directBytes;
      }
    }
    fewestHeap = Math.min(fewestHeap, Math.max(0, heap.size() - 1));
    return heap.isEmpty() ? ByteBuffer.allocate(PagePool.PAGE_BYTES) : heap.pop();
  }

  void giveBack(ByteBuffer page) {
    (page.isDirect() ? direct : heap).push(page.clear());
    yieldToPinned();
  }

  /** A page that is in use goes as soon as it comes back. */
  private void yieldToPinned() {
    while (directBytes > outsideHeapBytes - pinnedBytes && !direct.isEmpty()) {
      DirectMemory.free(direct.removeLast());
      directBytes -= PagePool.PAGE_BYTES;
      fewestDirect = Math.min(fewestDirect, direct.size());
    }
  }

  /** Lets go of the pages that nobody took since the last call, and returns the direct ones. */
  List<ByteBuffer> removeUnused() {
    List<ByteBuffer> unused = new ArrayList<>();
    for (int i = 0; i < fewestDirect; i++) {
      unused.add(direct.removeLast());
      directBytes -= PagePool.PAGE_BYTES;
    }
    for (int i = 0; i < fewestHeap; i++) {
      heap.removeLast();
    }
    fewestDirect = direct.size();
    fewestHeap = heap.size();
    return unused;
  }
}
