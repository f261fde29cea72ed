package io.multirail.rdma.stream;

import io.multirail.rdma.pool.RegionPool;
import io.multirail.rdma.verbs.Region;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The buffers of one send or receive queue: a few small ones that the connection owns, so that it
 * can always move, and large ones that it borrows for one message each. A send queue also has
 * heads, for messages that are little more than a header or whose payload lies elsewhere.
 */
final class Buffers {
  static final int HEAD_BYTES = 32;

  private final Queue<Region> freeSmall = new ArrayDeque<>();
  private final Queue<Region> freeHeads = new ArrayDeque<>();
  private final Queue<Region> inUse = new ArrayDeque<>();

  /** Those taken since the caller last posted and cleared this list. */
  final List<Region> unposted = new ArrayList<>();

  private final RegionPool pool;
  private int smallBytes;
  private int largeInUse;
  private int headsInUse;

  Buffers(RegionPool pool) {
    this.pool = pool;
  }

  /** Cuts the small buffers out of that memory. Those of another size go as they are freed. */
  void useSmall(Region memory, int bytesEach, int count) {
    smallBytes = bytesEach;
    freeSmall.clear();
    for (int i = 0; i < count; i++) {
      freeSmall.add(memory.slice(i * bytesEach, bytesEach));
    }
  }

  void useHeads(Region memory) {
    for (int at = 0; at + HEAD_BYTES <= memory.bytes.capacity(); at += HEAD_BYTES) {
      freeHeads.add(memory.slice(at, HEAD_BYTES));
    }
  }

  static boolean isLarge(Region region) {
    return region.bytes.capacity() > Stream.FIRST_BYTES;
  }

  int inUse() {
    return inUse.size();
  }

  int largeInUse() {
    return largeInUse;
  }

  @Nullable Region takeSmall() {
    return use(freeSmall.poll());
  }

  @Nullable Region takeLarge() {
    return use(pool.tryBorrow(largeInUse));
  }

  /** For bytes that the peer does not have ready. A slow disk there must not empty the pool. */
  @Nullable Region takeLargeAhead() {
    return pool.isHalfFree() ? takeLarge() : null;
  }

  /** Only a large one that the pool will not miss. */
  @Nullable Region takeSpareLarge() {
    return pool.isRoomy() ? takeLarge() : null;
  }

  /** The completion queue has room for one head of each connection; the pool answers for more. */
  @Nullable Region takeHead() {
    if (freeHeads.isEmpty() || (headsInUse > 0 && !pool.tryClaim(headsInUse - 1 + largeInUse))) {
      return null;
    }
    headsInUse++;
    return use(freeHeads.remove());
  }

  /** Takes the oldest, which is large, out of the queue. The caller must end the loan. */
  LentRegion lendOldest() {
    largeInUse--;
    return new LentRegion(inUse.remove(), pool);
  }

  /** The one that the next completion is for. */
  Region oldest() {
    return inUse.element();
  }

  void freeOldest() {
    Region region = inUse.remove();
    region.setTail(null);
    if (isLarge(region)) {
      largeInUse--;
      pool.giveBack(region);
    } else if (region.bytes.capacity() == HEAD_BYTES) {
      freeHeads.add(region);
      if (--headsInUse > 0) {
        pool.unclaim();
      }
    } else if (region.bytes.capacity() == smallBytes) {
      freeSmall.add(region);
    }
  }

  void freeAll() {
    while (!inUse.isEmpty()) {
      freeOldest();
    }
  }

  private @Nullable Region use(@Nullable Region region) {
    if (region != null) {
      region.bytes.clear();
      inUse.add(region);
      unposted.add(region);
      largeInUse += isLarge(region) ? 1 : 0;
    }
    return region;
  }
}
