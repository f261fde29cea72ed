package io.multirail.transport;

import java.nio.ByteBuffer;

/** Memory that a card sends from, without a copy. */
public interface SendBuffer {
  /** A new view of all of it, from position 0. */
  ByteBuffer bytes();

  /** Once, on any thread, when nothing reads or writes it any more. */
  void release();
}
