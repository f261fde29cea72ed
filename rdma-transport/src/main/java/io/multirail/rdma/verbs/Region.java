package io.multirail.rdma.verbs;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Registered memory. */
public final class Region {
  /** Always the same object: its limit is the length that a post uses. */
  public final ByteBuffer bytes;

  public final long address;
  public final int localKey;
  private final Runnable unmap;

  /** The registration that this is, or is a part of. */
  public final Region whole;

  private Runnable deregister;
  private @Nullable Region tail;

  public Region(ByteBuffer bytes, long address, int localKey, Runnable deregister) {
    this(bytes, address, localKey, deregister, () -> {});
  }

  public Region(ByteBuffer bytes, long address, int localKey, Runnable deregister, Runnable unmap) {
    this.bytes = bytes;
    this.address = address;
    this.localKey = localKey;
    this.deregister = deregister;
    this.unmap = unmap;
    whole = this;
  }

  private Region(Region from, int offset, int length) {
    bytes = from.bytes.duplicate().limit(offset + length).position(offset).slice();
    address = from.address + offset;
    localKey = from.localKey;
    deregister = () -> {};
    unmap = () -> {};
    whole = from.whole;
  }

  /** A part that lives as long as the whole. */
  public Region slice(int offset, int length) {
    return new Region(this, offset, length);
  }

  /** What a send of this region carries after the region's own bytes. */
  public @Nullable Region tail() {
    return tail;
  }

  public void setTail(@Nullable Region value) {
    tail = value;
  }

  /** Ends the registration, if it has not ended. The memory stays readable. */
  public synchronized void unpin() {
    deregister.run();
    deregister = () -> {};
  }

  /** Unpins and frees the memory, which nothing may touch afterwards. */
  public void free() {
    unpin();
    unmap.run();
  }
}
