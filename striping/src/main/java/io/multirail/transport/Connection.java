package io.multirail.transport;

/**
 * One stream of a {@link Transport}. Any thread may call it, also while holding a lock: no method
 * blocks, and none calls the handler or releases a message before it returns.
 */
public interface Connection {
  /**
   * Queues a message behind those sent before. Allowed from {@link ConnectionHandler#onOpen} on.
   * The connection releases the message exactly once, whether or not it could be sent.
   */
  void send(Message message);

  /**
   * Says that about this many more bytes have been asked of the peer, so that a transport which
   * must post receive buffers can post them. A hint: the stream has to move without it too.
   */
  default void expect(int bytes) {}

  /** Memory from which this stream sends without a copy. Unlike this method, it may block. */
  default SendMemory sendMemory() {
    return SendMemory.NONE;
  }

  /**
   * Whether the far end has taken the stream, though a handshake of the transport's own may keep it
   * from opening.
   */
  default boolean isEstablished() {
    return false;
  }

  /**
   * Whether a dial waits behind others of this host, or for a route, and so has asked its peer
   * nothing.
   */
  default boolean awaitsTurn() {
    return false;
  }

  /**
   * Whether it was accepted by a transport that has little room for more, so that one should go.
   */
  default boolean isCrowded() {
    return false;
  }

  /** The digest of the listener's TLS certificate, or nothing on a plain stream. Once open. */
  default byte[] channelBinding() {
    return new byte[0];
  }

  /**
   * Drops the stream at once, with whatever is unsent, even if the cable is cut or it never opened.
   * {@link ConnectionHandler#onClosed} follows within milliseconds. May be called again.
   */
  void close();
}
