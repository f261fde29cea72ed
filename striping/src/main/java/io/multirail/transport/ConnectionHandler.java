package io.multirail.transport;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Receives one stream. A transport thread calls it, one call at a time and holding no lock that
 * {@link Connection} takes. Anything that a method throws closes the connection, with that cause.
 */
public interface ConnectionHandler {
  /** The stream is ready. Precedes all bytes, on both ends. */
  void onOpen() throws IOException;

  /** The next bytes. The handler consumes them all; the buffer stays the transport's. */
  void onBytes(ByteBuffer bytes) throws IOException;

  /** As {@link #onBytes}, but the handler may keep the memory that they lie in. */
  default void onLentBytes(ByteBuffer bytes, Loan loan) throws IOException {
    onBytes(bytes);
  }

  /**
   * Direct memory where the next bytes belong, or null. A transport may fill any prefix of it and
   * call {@link #onLanded} in place of {@link #onBytes}, which saves a copy. The transport may move
   * the buffer's position, and must forget it at the next call.
   */
  @Nullable ByteBuffer landingZone();

  /** That many bytes were written to the start of the last {@link #landingZone}. */
  void onLanded(int bytes) throws IOException;

  /**
   * The last call, made exactly once, when nothing can write to a landing zone any more.
   *
   * @param cause null if either end simply closed the stream
   */
  void onClosed(@Nullable Throwable cause);
}
