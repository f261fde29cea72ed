package io.multirail.rdma;

import io.multirail.rdma.pool.ConnectionMemory;
import io.multirail.rdma.stream.Stream;
import io.multirail.rdma.verbs.Region;
import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * One connection's memory, and the stream on its queues. For its data thread, except where noted.
 */
final class QueuePair {
  final DataLoop loop;
  final Stream stream;
  final SendMemory sendMemory;

  private final ConnectionMemory.Claim memory;
  private final Stream.WorkQueue sendQueue;
  private final Stream.WorkQueue receiveQueue;
  private long serial;
  private int uncompleted;
  private volatile boolean flushed = true;

  QueuePair(
      CardPort port,
      long id,
      boolean connector,
      DataLoop loop,
      ConnectionMemory.Claim memory,
      Consumer<Message> release) {
    this.loop = loop;
    this.memory = memory;
    sendMemory = port.sendMemory;
    stream =
        new Stream(
            connector,
            memory.slab,
            memory.firstSlab,
            memory::giveBackFirst,
            port.serving,
            port.fetching,
            release);
    sendQueue = regions -> loop.queue.postSends(id, DataLoop.tag(serial, true), counted(regions));
    receiveQueue =
        regions -> loop.queue.postReceives(id, DataLoop.tag(serial, false), counted(regions));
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

  void onCompleted() {
    if (--uncompleted == 0) {
      flushed = true;
    }
  }

  /** Whether no completion is still to come. Any thread may ask. */
  boolean isFlushed() {
    return flushed;
  }

  /** The card has let go of all memory. */
  void onDestroyed() {
    loop.detach(serial);
    stream.freeBuffers();
    memory.giveBack();
    stream.releaseMessages();
  }

  private List<Region> counted(List<Region> posted) {
    if (uncompleted == 0) {
      flushed = false;
    }
    uncompleted += posted.size();
    return posted;
  }
}
