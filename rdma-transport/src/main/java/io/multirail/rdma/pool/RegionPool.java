package io.multirail.rdma.pool;

import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Region;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One rail's registered buffers of one size and use, registered when first needed. Nothing ever
 * waits for one. Any thread may call it.
 *
 * <p>A connection <i>borrows</i> a buffer for the card, within the rail's share. One that it then
 * <i>lends</i> to a block's reader is made up for from the surplus, so readers starve no
 * connection.
 */
public final class RegionPool implements AutoCloseable {
  private static final long RETRY_NANOS = 100_000_000;

  private final PinBudget budget;
  private final PinBudget.Use use;
  public final int regionBytes;
  private final PinnedChunks chunks;

  // Guarded by this.
  private int borrowed;
  private int lent;
  private int surplusChunks;
  private boolean closed;

  /** After a failed registration, no other is tried for buffers until this time. */
  private long retryAtNanos = System.nanoTime();

  public RegionPool(Device device, PinBudget budget, PinBudget.Use use, int regionBytes) {
    this.budget = budget;
    this.use = use;
    this.regionBytes = regionBytes;
    chunks = new PinnedChunks(device, regionBytes, budget.regionsPerChunk(use, regionBytes));
  }

  /** Fails with the limit that was hit, and how to lift it. */
  public synchronized Region borrow() throws IOException {
    if (borrowed >= share()) {
      throw budget.exhausted();
    }
    if (chunks.idleRegions() == 0) {
      addWorkingChunk();
    }
    borrowed++;
    Region region = chunks.take();
    region.bytes.clear();
    return region;
  }

  /**
   * A region for a connection that holds {@code held} already, if that is less than half of what is
   * free. So a connection that is stuck with its buffers leaves most to the others.
   */
  public synchronized @Nullable Region tryBorrow(int held) {
    if (!hasRoomBeyond(held) || (chunks.idleRegions() <= 2 * held && isWaitingToRetry())) {
      return null;
    }
    try {
      return borrow();
    } catch (IOException e) {
      // The connection carries on with its own small buffers.
      retryAtNanos = System.nanoTime() + RETRY_NANOS;
      return null;
    }
  }

  /** As {@link #tryBorrow}, for work that needs a place in the completion queue and no buffer. */
  public synchronized boolean tryClaim(int held) {
    boolean granted = hasRoomBeyond(held);
    borrowed += granted ? 1 : 0;
    return granted;
  }

  public synchronized void unclaim() {
    borrowed--;
  }

  /** Whether a connection may hold a few more than it needs. */
  public synchronized boolean isRoomy() {
    return budget.isAmple() && borrowed < share() / 4;
  }

  /**
   * Whether receives may be posted for bytes that are not ready, and so may stay empty for long.
   */
  public synchronized boolean isHalfFree() {
    return borrowed < (share() + 1) / 2;
  }

  /** The card must have let go of the region. */
  public synchronized void giveBack(Region region) {
    borrowed--;
    chunks.giveBack(region);
    rebalance();
  }

  /** Turns a borrowed region into a lent one, if the surplus can make up for it. */
  public synchronized boolean tryLend() {
    if (lent == surplusChunks * chunks.regionsEach && !tryAddSurplusChunk()) {
      return false;
    }
    borrowed--;
    lent++;
    return true;
  }

  /** Also after the close, when the last region of a chunk frees it. */
  public synchronized void giveBackLent(Region region) {
    lent--;
    chunks.giveBack(region);
    if (closed) {
      chunks.removeIdle(1).forEach(Region::free);
    }
  }

  /** Gives up what exceeds this rail's share. */
  public synchronized void rebalance() {
    int excess =
        ((chunks.count() - surplusChunks) * chunks.regionsEach - share()) / chunks.regionsEach;
    freeIdle(excess);
  }

  /** For a pool that never lends. */
  synchronized void freeIdle() {
    freeIdle(Integer.MAX_VALUE);
  }

  private void freeIdle(int mostChunks) {
    if (mostChunks > 0 && !closed) {
      for (Region chunk : chunks.removeIdle(mostChunks)) {
        chunk.free();
        budget.unpin(use, chunks.bytesEach);
      }
    }
  }

  /** Frees the surplus that lay unused since the last call. For the thread that will close it. */
  public void trim() {
    Set<Region> unused;
    synchronized (this) {
      int spare = (surplusChunks * chunks.regionsEach - lent) / chunks.regionsEach;
      unused = chunks.removeIdle(Math.min(spare, chunks.unusedSinceLastAsked()));
      surplusChunks -= unused.size();
    }
    unused.forEach(Region::free);
    budget.unpinSurplus((long) unused.size() * chunks.bytesEach);
  }

  /** Lent regions stay readable. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    budget.unpin(use, (chunks.count() - surplusChunks) * chunks.bytesEach);
    budget.unpinSurplus((long) surplusChunks * chunks.bytesEach);
    chunks.removeIdle(Integer.MAX_VALUE).forEach(Region::free);
    if (lent > 0) {
      chunks.unpinAll();
    }
  }

  private int share() {
    return budget.shareOfRegions(use);
  }

  private boolean hasRoomBeyond(int held) {
    return share() - borrowed > 2 * held;
  }

  private boolean isWaitingToRetry() {
    return System.nanoTime() - retryAtNanos < 0;
  }

  private void addWorkingChunk() throws IOException {
    if (!budget.tryPin(use, chunks.bytesEach)) {
      throw budget.exhausted();
    }
    try {
      chunks.add();
    } catch (IOException e) {
      budget.unpin(use, chunks.bytesEach);
      throw PinLimit.refusedByKernel(e);
    }
  }

  private boolean tryAddSurplusChunk() {
    try {
      boolean added =
          !isWaitingToRetry() && budget.registerFromSurplus(chunks.bytesEach, chunks::add) != null;
      surplusChunks += added ? 1 : 0;
      return added;
    } catch (IOException e) {
      retryAtNanos = System.nanoTime() + RETRY_NANOS;
      return false;
    }
  }
}
