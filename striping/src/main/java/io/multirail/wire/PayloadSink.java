package io.multirail.wire;

import io.multirail.transport.Loan;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Takes one frame's payload, in order, on the connection's transport thread. */
@FunctionalInterface
public interface PayloadSink {
  /** Drops the payload. */
  PayloadSink DISCARD = () -> {};

  /** The next bytes, which stay the caller's. */
  default void write(ByteBuffer bytes) {}

  /** As {@link #write}, for bytes whose memory may be kept. */
  default void adopt(ByteBuffer bytes, Loan loan) {
    write(bytes);
  }

  /** A new view of direct memory for some of the next bytes, or null to have them written. */
  default @Nullable ByteBuffer zone() {
    return null;
  }

  /** That many bytes went into the last {@link #zone}. */
  default void landed(int bytes) {}

  /** The payload, which may have been empty, is whole. */
  void finish() throws IOException;
}
