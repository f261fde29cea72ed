package io.multirail.fetch.shared;

import io.multirail.wire.BatchLayout;
import io.multirail.wire.Protocol;

/** How large blocks have lately been, over all peers. A hint, so updates that race may be lost. */
public final class BlockSizes {
  private static final int MEMORY_BATCHES = 8;

  private volatile long meanBytes = 64 << 10;

  public void note(BatchLayout layout) {
    long sample = Math.min(Protocol.MAX_EAGER_BYTES, layout.totalBytes() / layout.blockCount());
    long before = meanBytes;
    meanBytes = before + (sample - before) / MEMORY_BATCHES;
  }

  public long expectedBytes(int blocks) {
    return meanBytes * blocks;
  }
}
