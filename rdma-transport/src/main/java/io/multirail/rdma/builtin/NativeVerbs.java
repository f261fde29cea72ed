package io.multirail.rdma.builtin;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The calls of {@code verbs.c}. A failure names the library's function and its error. */
final class NativeVerbs {
  /** Array elements for each buffer or completion. */
  static final int FIELDS = 3;

  static final int EVENT_READY = 1;
  static final int COMPLETION_READY = 2;
  static final int ASYNC_READY = 4;

  private NativeVerbs() {}

  static native long createEventChannel() throws IOException;

  static native void destroyEventChannel(long channel);

  /**
   * Fills in the type, status, id, listener's id and whether it has our mark, if there is an event.
   */
  static native boolean nextEvent(long channel, long[] into) throws IOException;

  static native long createBoundId(long channel, byte[] ip, int scope, int port) throws IOException;

  static native void stop(long id);

  /** Destroys its queue pair too. Returns false if the card may still have that. */
  static native boolean destroyId(long id);

  static native void putOff(long id);

  static native byte[] routeOf(long id);

  static native void useRoute(long id, byte[] route) throws IOException;

  static native void setTypeOfService(long id, int value) throws IOException;

  static native void setAckTimeout(long id, int value);

  /** Fills in the id's card, its port's number, and how many completion vectors the card has. */
  static native void describe(long id, long[] into);

  static native String sysfsFolder(long card);

  /** Fills in the type and the subject, if there is an event. */
  static native boolean nextAsyncEvent(long card, long[] into) throws IOException;

  /** Drops the process's hold on the kernel's device. Nothing may use the card afterwards. */
  static native void letGoOfRemovedCard(long card);

  static native int listen(long id, int backlog) throws IOException;

  static native void resolveAddress(long id, byte[] ip, int scope, int port, int timeoutMs)
      throws IOException;

  static native void resolveRoute(long id, int timeoutMs) throws IOException;

  static native void createQueuePair(long id, long domain, long queue, int sends, int receives)
      throws IOException;

  static native void connect(long id, int retries) throws IOException;

  static native void accept(long id) throws IOException;

  static native long allocateDomain(long id) throws IOException;

  static native void freeDomain(long domain);

  /** Maps new memory, on that NUMA node if it is not negative. */
  static native ByteBuffer allocate(int bytes, int node) throws IOException;

  static native void free(ByteBuffer memory);

  /** Fills in the registration's handle, address and local key. */
  static native void register(
      long domain, ByteBuffer memory, boolean writable, boolean relaxedOrdering, long[] into)
      throws IOException;

  static native void deregister(long handle);

  /** Takes the address, length and local key of two buffers for each; the second may be empty. */
  static native void postSends(long id, long tag, long[] buffers, int count) throws IOException;

  /** Takes those of one buffer for each. */
  static native void postReceives(long id, long tag, long[] buffers, int count) throws IOException;

  /** With a completion channel of its own. */
  static native long createCompletionQueue(long id, int entries, int vector) throws IOException;

  static native void destroyCompletionQueue(long queue);

  /** Fills in each completion's tag, status and length. */
  static native int poll(long queue, long[] into, int most) throws IOException;

  /** Asks for one notification, of the next completion. */
  static native void arm(long queue) throws IOException;

  static native int createBell() throws IOException;

  static native void ring(int bell);

  static native void destroyBell(int bell);

  /** Returns the {@code _READY} bits. A channel or card of 0 is not watched. */
  static native int await(long channel, long card, long queue, int bell, int timeoutMs)
      throws IOException;
}
