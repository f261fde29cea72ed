package io.multirail.rdma.pool;

import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Region;
import java.io.IOException;
import java.util.List;

/** One rail's memory for the connections of one direction. Any thread may call it. */
public final class ConnectionMemory implements AutoCloseable {
  /** What one connection holds. Its data thread gives it back. */
  public final class Claim {
    /** Its own small buffers. */
    public final Region slab;

    /** The receives that it starts with. Only a peer of release 0.1.0 needs them for long. */
    public final Region firstSlab;

    private boolean holdsFirst = true;

    private Claim(Region slab, Region firstSlab) {
      this.slab = slab;
      this.firstSlab = firstSlab;
      room.connections.incrementAndGet();
      room.heldBytes.addAndGet((long) bytesEach() + firstSlabs.regionBytes);
    }

    public void giveBackFirst() {
      if (holdsFirst) {
        holdsFirst = false;
        firstSlabs.giveBack(firstSlab);
        room.heldBytes.addAndGet(-firstSlabs.regionBytes);
      }
    }

    /** Once the card has let go of it all. */
    public void giveBack() {
      giveBackFirst();
      slabs.giveBack(slab);
      budget.unpin(room.use, queuePairBytes);
      room.heldBytes.addAndGet(-bytesEach());
      room.connections.decrementAndGet();
    }
  }

  public final ConnectionRoom room;
  private final PinBudget budget;
  private final int queuePairBytes;
  private final RegionPool slabs;
  private final RegionPool firstSlabs;

  public ConnectionMemory(
      Device device, PinBudget budget, ConnectionRoom room, int slabBytes, int firstSlabBytes) {
    this.budget = budget;
    this.room = room;
    queuePairBytes = Math.max(device.queuePairBytes(), budget.pageBytes);
    slabs = new RegionPool(device, budget, room.use, slabBytes);
    firstSlabs = new RegionPool(device, budget, room.use, firstSlabBytes);
    room.pools.addAll(List.of(slabs, firstSlabs));
  }

  /** What a connection pins once it has greeted its peer. */
  public int bytesEach() {
    return queuePairBytes + slabs.regionBytes;
  }

  /** Fails with the limit that was hit, and how to lift it. */
  public Claim take() throws IOException {
    try {
      return claim();
    } catch (IOException full) {
      room.pools.forEach(RegionPool::freeIdle);
      return claim();
    }
  }

  /** Every few seconds. */
  public void trim() {
    slabs.freeIdle();
    firstSlabs.freeIdle();
    room.forgetRefusal();
  }

  @Override
  public void close() {
    room.pools.removeAll(List.of(slabs, firstSlabs));
    slabs.close();
    firstSlabs.close();
  }

  private Claim claim() throws IOException {
    if (!budget.tryPin(room.use, queuePairBytes)) {
      throw budget.exhausted();
    }
    Region slab = null;
    try {
      slab = slabs.borrow();
      return new Claim(slab, firstSlabs.borrow());
    } catch (IOException e) {
      if (slab != null) {
        slabs.giveBack(slab);
      }
      budget.unpin(room.use, queuePairBytes);
      throw e;
    }
  }
}
