package io.multirail.rdma.stream;

import io.multirail.rdma.pool.RegionPool;
import io.multirail.rdma.verbs.Region;
import io.multirail.transport.Loan;
import java.util.concurrent.atomic.AtomicInteger;

/** A receive buffer that the card has filled and let go of. The stream is its first holder. */
final class LentRegion implements Loan {
  private final Region region;
  private final RegionPool pool;
  private final AtomicInteger holders = new AtomicInteger(1);

  /** Written before a second holder is counted, and read by the last. */
  private boolean lent;

  LentRegion(Region region, RegionPool pool) {
    this.region = region;
    this.pool = pool;
  }

  @Override
  public int capacity() {
    return region.bytes.capacity();
  }

  @Override
  public boolean keep() {
    lent = lent || pool.tryLend();
    if (lent) {
      holders.incrementAndGet();
    }
    return lent;
  }

  @Override
  public void letGo() {
    if (holders.decrementAndGet() > 0) {
      return;
    }
    if (lent) {
      pool.giveBackLent(region);
    } else {
      pool.giveBack(region);
    }
  }
}
