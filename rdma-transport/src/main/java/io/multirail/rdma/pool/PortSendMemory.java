package io.multirail.rdma.pool;

import io.multirail.memory.DirectMemory;
import io.multirail.rdma.verbs.Device;
import io.multirail.transport.SendBuffer;
import io.multirail.transport.SendMemory;
import java.nio.channels.FileChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that one port sends from without a copy on its own threads. It comes from the surplus. */
public final class PortSendMemory implements SendMemory, AutoCloseable {
  /** Less than this travels with its header anyway. */
  private static final int MIN_STAGED_BYTES = 2048;

  private static final long MIN_STAGING_BYTES = 32L << 20;
  private static final long MAX_STAGING_BYTES = 128L << 20;

  /** So that two ports leave half of the surplus to the blocks that arrive. */
  private static final int SURPLUS_PER_STAGING = 4;

  /** What the port sends in 4 ms. */
  private static final long STAGING_BYTES_PER_MBPS = 500;

  /** These are the page cache's own pages, and add nothing to the process. */
  private static final int MAX_MAPPED_BYTES = 1 << 30;

  private final Staging staging;
  private final Mappings mappings;
  private final long mapFromBytes;

  /** A {@code mapFromBytes} of 0 maps nothing. */
  public PortSendMemory(Device device, PinBudget budget, int mbps, long mapFromBytes) {
    long wanted = Math.max(MIN_STAGING_BYTES, STAGING_BYTES_PER_MBPS * mbps);
    staging =
        new Staging(
            device,
            budget,
            Math.min(
                Math.min(MAX_STAGING_BYTES, wanted),
                Math.max(Staging.CHUNK_BYTES, budget.shares.surplusBytes / SURPLUS_PER_STAGING)));
    mappings = new Mappings(device, budget, MAX_MAPPED_BYTES);
    // Mappings that only the collector frees would pile up.
    this.mapFromBytes = DirectMemory.canFree() ? mapFromBytes : 0;
  }

  @Override
  public List<SendBuffer> take(int bytes) {
    return bytes < MIN_STAGED_BYTES ? List.of() : staging.take(bytes);
  }

  @Override
  public boolean maps(int bytes) {
    return mapFromBytes > 0 && bytes >= mapFromBytes && !mappings.isPaused();
  }

  @Override
  public @Nullable SendBuffer map(FileChannel file, long position, int bytes) {
    return mappings.map(file, position, bytes);
  }

  /** Every few seconds. */
  public void trim() {
    staging.trim();
    mappings.trim();
  }

  /** Buffers that are still out stay usable, and can no longer be sent. */
  @Override
  public void close() {
    staging.close();
    mappings.close();
  }
}
