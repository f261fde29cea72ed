package io.multirail.serve;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The batches that clients are part-way through. Bounded. Any thread may call it. */
final class Leases {
  /** The peer should ask again shortly. */
  static final class FullException extends IOException {
    FullException() {
      super(MAX_LEASED_BLOCKS + " blocks are leased");
    }
  }

  /** A leased block takes about 256 bytes, so a large heap gives them a sixteenth. */
  private static final long MAX_LEASED_BLOCKS =
      Math.max(1 << 18, Runtime.getRuntime().maxMemory() >> 12);

  private static final class Lease {
    final Client client;
    final OpenBatch batch;
    long lastUsedNanos;

    /** Null once a read has shown that the grant arrived. */
    @Nullable BooleanSupplier grantMayBeLost;

    Lease(Client client, OpenBatch batch, BooleanSupplier grantMayBeLost, long nowNanos) {
      this.client = client;
      this.batch = batch;
      this.grantMayBeLost = grantMayBeLost;
      this.lastUsedNanos = nowNanos;
    }
  }

  private final Map<Long, Lease> leases = new HashMap<>();
  private long lastId;
  private int leasedBlocks;

  synchronized long grant(
      Client client, OpenBatch batch, BooleanSupplier grantMayBeLost, long nowNanos)
      throws FullException {
    if (leasedBlocks + batch.layout.blockCount() > MAX_LEASED_BLOCKS) {
      throw new FullException();
    }
    leasedBlocks += batch.layout.blockCount();
    leases.put(++lastId, new Lease(client, batch, grantMayBeLost, nowNanos));
    return lastId;
  }

  /** The batch, or null if the lease has gone or is another client's. */
  synchronized @Nullable OpenBatch use(Client client, long leaseId, long nowNanos) {
    Lease lease = leases.get(leaseId);
    if (lease == null || !lease.client.equals(client)) {
      return null;
    }
    lease.lastUsedNanos = nowNanos;
    lease.grantMayBeLost = null;
    return lease.batch;
  }

  synchronized void release(Client client, long leaseId) {
    Lease lease = leases.get(leaseId);
    if (lease != null && lease.client.equals(client)) {
      leases.remove(leaseId);
      leasedBlocks -= lease.batch.layout.blockCount();
    }
  }

  /** Ends the leases unused since {@code cutoffNanos}, of the clients that match. */
  void expire(long cutoffNanos, Predicate<Client> clients) {
    expireIf(cutoffNanos, lease -> clients.test(lease.client));
  }

  /** The same, for only those that the client may never have heard of, and so cannot release. */
  void expireUnclaimed(long cutoffNanos, Predicate<Client> clients) {
    expireIf(
        cutoffNanos,
        lease ->
            lease.grantMayBeLost != null
                && lease.grantMayBeLost.getAsBoolean()
                && clients.test(lease.client));
  }

  private synchronized void expireIf(long cutoffNanos, Predicate<Lease> unwanted) {
    for (var each = leases.values().iterator(); each.hasNext(); ) {
      Lease lease = each.next();
      if (lease.lastUsedNanos - cutoffNanos <= 0 && unwanted.test(lease)) {
        each.remove();
        leasedBlocks -= lease.batch.layout.blockCount();
      }
    }
  }

  synchronized int count() {
    return leases.size();
  }
}
