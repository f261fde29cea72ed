package io.multirail.rdma.pool;

import io.multirail.rdma.verbs.Region;
import io.multirail.transport.SendBuffer;
import java.nio.ByteBuffer;

/** A {@link SendBuffer} of this transport. */
public final class PinnedBuffer implements SendBuffer {
  public final Region region;
  private final Runnable onRelease;

  PinnedBuffer(Region region, Runnable onRelease) {
    this.region = region;
    this.onRelease = onRelease;
  }

  @Override
  public ByteBuffer bytes() {
    return region.bytes.duplicate();
  }

  @Override
  public void release() {
    onRelease.run();
  }
}
