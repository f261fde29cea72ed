package io.multirail.rdma;

import io.multirail.rdma.pool.RegionPool;
import io.multirail.rdma.stream.Stream;
import io.multirail.rdma.verbs.Region;
import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.util.function.Consumer;

/** One connection's slab, and the stream on its queues. For its data thread. */
final class QueuePair {
  final DataLoop loop;
  final Stream stream;
  final SendMemory sendMemory;
  private final RegionPool slabs;
  private final Region slab;
  private final Stream.WorkQueue sendQueue;
  private final Stream.WorkQueue receiveQueue;
  private long serial;

  QueuePair(
      CardPort port,
      long id,
      boolean connector,
      DataLoop loop,
      RegionPool slabs,
      Consumer<Message> release)
      throws IOException {
    this.loop = loop;
    this.slabs = slabs;
    sendMemory = port.sendMemory;
    slab = slabs.borrow();
    stream = new Stream(connector, slab, port.serving, port.fetching, release);
    sendQueue = regions -> loop.queue.postSends(id, DataLoop.tag(serial, true), regions);
    receiveQueue = regions -> loop.queue.postReceives(id, DataLoop.tag(serial, false), regions);
  }

  /** From now on the owner hears of completions. */
  void postFirstReceives(RdmaConnection owner) throws IOException {
    serial = loop.attach(owner);
    stream.postReceives(receiveQueue);
  }

  /** Posts what it can, and returns whether it has more to post at once. */
  boolean pump() throws IOException {
    stream.postReceives(receiveQueue);
    return stream.postSends(sendQueue);
  }

  /** The card has let go of all memory. */
  void onDestroyed() {
    loop.detach(serial);
    stream.freeBuffers();
    slabs.giveBack(slab);
    stream.releaseMessages();
  }
}
