package io.multirail.memory;

import io.multirail.block.Destination;
import io.multirail.block.SpillFiles;
import io.multirail.wire.BatchLayout;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Finds each batch a place without ever waiting: memory within the budget, a file beyond it. */
public final class Landings {
  private final PagePool pages;
  private final SpillFiles spillFiles;
  private final Executor disk;
  private final AtomicInteger liveSpillFiles = new AtomicInteger();
  private final LongAdder spilledBytes = new LongAdder();

  /** {@code disk} writes and deletes the spill files, for as long as any block is open. */
  public Landings(PagePool pages, SpillFiles spillFiles, Executor disk) {
    this.pages = pages;
    this.spillFiles = spillFiles;
    this.disk = disk;
  }

  public Landing create(BatchLayout layout, Destination destination) {
    long total = layout.totalBytes();
    if (destination == Destination.HEAP) {
      return new HeapLanding(total);
    }
    if (total == 0
        || (destination == Destination.PAGES && pages.tryReserve(Segment.footprint(total)))) {
      return new MemoryLanding(layout, pages);
    }
    spilledBytes.add(total);
    liveSpillFiles.incrementAndGet();
    return new FileLanding(total, spillFiles, disk, liveSpillFiles::decrementAndGet);
  }

  /** How much more would land in memory now. */
  public long roomBytes() {
    return pages.unreservedBytes();
  }

  public int liveSpillFiles() {
    return liveSpillFiles.get();
  }

  public long spilledBytes() {
    return spilledBytes.sum();
  }
}
