package io.multirail.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/**
 * A memory budget, and the pages that back it. Small holders share pages, in units of 4 KiB. Where
 * no gap fits one it may get several, so free memory is never lost between used pieces. It never
 * waits for memory. Any thread may call it.
 */
public final class PagePool {
  public static final int PAGE_BYTES = 256 << 10;
  static final int UNIT_BYTES = PAGE_BYTES / SharedPage.UNITS;

  /** Gaps are left for a better fit only while they are under this part of what is in use. */
  private static final int USED_PER_GAP = 16;

  /** The unused ends of borrowed buffers may take this part of the direct memory. */
  private static final int LIMIT_PER_WASTE = 8;

  private final long heapLimitBytes;
  private final LongAdder copiedBytes = new LongAdder();

  @GuardedBy("this")
  private long wastedBytes;

  @GuardedBy("this")
  private final PageStock stock;

  /** The partly used pages, by their longest gap. */
  @GuardedBy("this")
  private final List<Set<SharedPage>> byLongestGap = new ArrayList<>();

  @GuardedBy("this")
  private long gapUnits;

  @GuardedBy("this")
  private long usedUnits;

  @GuardedBy("this")
  private long reservedBytes;

  public PagePool(long directLimitBytes, long heapLimitBytes) {
    this(directLimitBytes, heapLimitBytes, Long.MAX_VALUE);
  }

  /**
   * Direct pages yield to pinned memory, so that both together stay within {@code
   * outsideHeapBytes}.
   */
  public PagePool(long directLimitBytes, long heapLimitBytes, long outsideHeapBytes) {
    this.heapLimitBytes = heapLimitBytes;
    stock = new PageStock(directLimitBytes, outsideHeapBytes);
    for (int gap = 0; gap < SharedPage.UNITS; gap++) {
      byLongestGap.add(new LinkedHashSet<>());
    }
  }

  /** What to reserve for extents of that many bytes. */
  public static long footprint(long bytes) {
    return (bytes + UNIT_BYTES - 1) / UNIT_BYTES * UNIT_BYTES;
  }

  public synchronized boolean tryReserve(long bytes) {
    if (bytes > unreservedBytes()) {
      return false;
    }
    reservedBytes += bytes;
    return true;
  }

  public synchronized void unreserve(long bytes) {
    reservedBytes -= bytes;
  }

  public synchronized long reservedBytes() {
    return reservedBytes;
  }

  public synchronized long unreservedBytes() {
    return stock.bytesForBlocks() - (reservedBytes - heapLimitBytes);
  }

  public synchronized void onPinned(long changeBytes) {
    stock.onPinned(changeBytes);
  }

  public synchronized long pinnedBytes() {
    return stock.pinnedBytes();
  }

  public synchronized long directBytes() {
    return stock.directBytes();
  }

  /** Extents of exactly that many bytes in all, which the caller has reserved. */
  public synchronized List<Extent> take(int bytes) {
    List<Extent> extents = new ArrayList<>(2);
    for (int left = bytes; left > 0; ) {
      int wanted = (int) footprint(Math.min(left, PAGE_BYTES)) / UNIT_BYTES;
      SharedPage page = pageFor(wanted);
      int units = Math.min(wanted, page.longestFreeRun());
      int taken = Math.min(left, units * UNIT_BYTES);
      extents.add(new Extent(page, page.take(units), units, taken));
      gapUnits -= units;
      usedUnits += units;
      file(page);
      left -= taken;
    }
    return extents;
  }

  /** Ends no reservation. */
  public synchronized void giveBack(List<Extent> extents) {
    for (Extent extent : extents) {
      byLongestGap.get(extent.page.longestFreeRun()).remove(extent.page);
      extent.page.giveBack(extent.firstUnit, extent.units);
      gapUnits += extent.units;
      usedUnits -= extent.units;
      file(extent.page);
    }
  }

  /** Asks whether reserved bytes may stay in a transport's buffer, the rest of which is wasted. */
  public synchronized boolean tryCountBorrowed(int used, int wasted) {
    if (!stock.hasRoomFor((long) used + wasted)
        || wastedBytes + wasted > stock.directLimitBytes() / LIMIT_PER_WASTE) {
      return false;
    }
    stock.addBorrowed((long) used + wasted);
    wastedBytes += wasted;
    return true;
  }

  public synchronized void uncountBorrowed(int used, int wasted) {
    stock.addBorrowed(-(long) used - wasted);
    wastedBytes -= wasted;
  }

  public void countCopied(int bytes) {
    copiedBytes.add(bytes);
  }

  /** All that was ever copied into this memory from a transport's buffers. */
  public long copiedBytes() {
    return copiedBytes.sum();
  }

  /** Gives the system back the pages that were not used since the last call. */
  public void trim() {
    List<ByteBuffer> unused;
    synchronized (this) {
      unused = stock.removeUnused();
    }
    unused.forEach(DirectMemory::free);
  }

  /** The best fit; else a new page, or the longest gap if too much lies idle in gaps. */
  @GuardedBy("this")
  private SharedPage pageFor(int units) {
    for (int gap = units; gap < SharedPage.UNITS; gap++) {
      if (!byLongestGap.get(gap).isEmpty()) {
        return unfile(gap);
      }
    }
    if (gapUnits > SharedPage.UNITS + usedUnits / USED_PER_GAP
        || (gapUnits > 0 && !stock.hasDirectPage())) {
      for (int gap = units - 1; gap > 0; gap--) {
        if (!byLongestGap.get(gap).isEmpty()) {
          return unfile(gap);
        }
      }
    }
    SharedPage page = new SharedPage(stock.take());
    gapUnits += SharedPage.UNITS;
    return page;
  }

  @GuardedBy("this")
  private SharedPage unfile(int gap) {
    Iterator<SharedPage> oldest = byLongestGap.get(gap).iterator();
    SharedPage page = oldest.next();
    oldest.remove();
    return page;
  }

  @GuardedBy("this")
  private void file(SharedPage page) {
    if (page.isUnused()) {
      gapUnits -= SharedPage.UNITS;
      stock.giveBack(page.memory);
      return;
    }
    int gap = page.longestFreeRun();
    if (gap > 0) {
      byLongestGap.get(gap).add(page);
    }
  }
}
