package io.multirail.serve;

import io.multirail.transport.Message;
import io.multirail.transport.SendMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One block's share of a reply. A disk thread reads it; whichever thread sends it releases it. */
abstract class ReplyPart {
  final long offset;
  final int count;

  /** Views that {@link #read} copies the bytes into; none if they are sent from elsewhere. */
  List<ByteBuffer> memory = List.of();

  /** What {@link #read} brought, unless it lies in {@link #memory}. */
  final List<Message.Part> unpacked = new ArrayList<>();

  ReplyPart(long offset, int count) {
    this.offset = offset;
    this.count = count;
  }

  /**
   * Does all that may wait for a disk.
   *
   * @param justFound the block was looked up for this very reply, so its version needs no check
   */
  abstract void read(OpenFiles files, ReadAhead ahead, SendMemory card, boolean justFound)
      throws IOException;

  void release() {}
}
