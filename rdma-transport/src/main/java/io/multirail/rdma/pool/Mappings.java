package io.multirail.rdma.pool;

import io.multirail.memory.DirectMemory;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Region;
import io.multirail.transport.SendBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ranges of files that a port sends straight from the page cache. Any thread may call it. */
final class Mappings {
  private static final Logger LOG = LoggerFactory.getLogger(Mappings.class);

  /** A range that is not aligned pins up to two more pages, of the largest size in use. */
  private static final int SLACK_BYTES = 128 << 10;

  private final Device device;
  private final PinBudget budget;

  private final Semaphore roomBytes;
  private final Set<Region> registered = ConcurrentHashMap.newKeySet();

  /** A data thread may not wait for the driver, so it leaves what it sent to the next caller. */
  private final Queue<Runnable> unmappings = new ConcurrentLinkedQueue<>();

  /** Registrations share it, as each may wait for a disk. The close has it alone. */
  private final ReadWriteLock gate = new ReentrantReadWriteLock();

  private final AtomicBoolean warned = new AtomicBoolean();
  private volatile boolean paused;
  private volatile boolean closed;

  Mappings(Device device, PinBudget budget, int maxBytes) {
    this.device = device;
    this.budget = budget;
    roomBytes = new Semaphore(maxBytes);
  }

  boolean isPaused() {
    return paused;
  }

  /** Also lets the next range try again after a refusal. */
  void trim() {
    unmapSent();
    paused = false;
  }

  @Nullable SendBuffer map(FileChannel file, long position, int bytes) {
    unmapSent();
    int pinnedBytes = bytes + SLACK_BYTES;
    if (!roomBytes.tryAcquire(pinnedBytes)) {
      return null;
    }
    Region region = tryRegister(file, position, bytes, pinnedBytes);
    if (region == null) {
      roomBytes.release(pinnedBytes);
      return null;
    }
    return new PinnedBuffer(
        region,
        () -> {
          unmappings.add(() -> unmap(region, pinnedBytes));
          if (closed) {
            unmapSent();
          }
        });
  }

  void close() {
    gate.writeLock().lock();
    try {
      closed = true;
      registered.forEach(Region::unpin);
    } finally {
      gate.writeLock().unlock();
    }
    unmapSent();
  }

  private void unmapSent() {
    for (Runnable next = unmappings.poll(); next != null; next = unmappings.poll()) {
      next.run();
    }
  }

  private @Nullable Region tryRegister(
      FileChannel file, long position, int bytes, int pinnedBytes) {
    try {
      return budget.registerFromSurplus(
          pinnedBytes, () -> register(file.map(FileChannel.MapMode.READ_ONLY, position, bytes)));
    } catch (IOException unmappable) {
      return null; // Reading the file will say what is wrong with it.
    }
  }

  private @Nullable Region register(ByteBuffer mapping) {
    gate.readLock().lock();
    try {
      if (!closed) {
        Region region = device.registerMapping(mapping);
        registered.add(region);
        return region;
      }
    } catch (IOException e) {
      onRefused(e);
    } finally {
      gate.readLock().unlock();
    }
    DirectMemory.free(mapping);
    return null;
  }

  private void onRefused(IOException cause) {
    paused = true;
    if (!warned.getAndSet(true)) {
      LOG.warn(
          "rdma.mapFrom is set, but the card cannot send from a file's mapping ({}), so files are"
              + " read into buffers. Mappings need Linux 6.2 or later, and a large memlock.",
          cause.getMessage());
    }
  }

  private void unmap(Region region, int pinnedBytes) {
    region.unpin();
    registered.remove(region);
    DirectMemory.free(region.bytes);
    budget.unpinSurplus(pinnedBytes);
    roomBytes.release(pinnedBytes);
  }
}
