package io.multirail.rdma.builtin;

import io.multirail.rdma.verbs.Region;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A port's protection domain, and the memory that is registered in it. Any thread may call it. */
final class Domain implements AutoCloseable {
  final long handle;
  private final int numaNode;

  /** Lets the card write out of order, which some hosts' PCIe needs for full speed. */
  private volatile boolean relaxedOrdering = true;

  Domain(long id, int numaNode) throws IOException {
    handle = NativeVerbs.allocateDomain(id);
    this.numaNode = numaNode;
  }

  Region allocate(int bytes) throws IOException {
    ByteBuffer memory = NativeVerbs.allocate(bytes, numaNode);
    try {
      return register(memory, true, () -> NativeVerbs.free(memory));
    } catch (IOException e) {
      NativeVerbs.free(memory);
      throw e;
    }
  }

  Region register(ByteBuffer memory, boolean writable, Runnable unmap) throws IOException {
    long[] fields = new long[NativeVerbs.FIELDS];
    boolean relaxed = relaxedOrdering;
    try {
      NativeVerbs.register(handle, memory, writable, relaxed, fields);
    } catch (IOException e) {
      if (!relaxed) {
        throw e;
      }
      NativeVerbs.register(handle, memory, writable, false, fields);
      relaxedOrdering = false;
    }
    return new Region(
        memory, fields[1], (int) fields[2], () -> NativeVerbs.deregister(fields[0]), unmap);
  }

  @Override
  public void close() {
    NativeVerbs.freeDomain(handle);
  }
}
