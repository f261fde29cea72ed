package io.multirail.serve;

import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * One block's share of a reply. One disk thread at a time calls it, and then whichever thread
 * releases the reply.
 */
interface ReplyPart {
  int count();

  /** Has {@link #read} copy the bytes into these views. */
  void packInto(List<ByteBuffer> views);

  boolean isPacked();

  /**
   * Does all that may wait for a disk.
   *
   * @param justFound the block was looked up for this very reply, so its version needs no check
   */
  void read(OpenFiles files, SendMemory card, boolean justFound) throws IOException;

  /** Adds what {@link #read} brought, unless it lies in the reply's own memory. */
  void addTo(List<Message.Part> parts);

  default void release() {}
}
