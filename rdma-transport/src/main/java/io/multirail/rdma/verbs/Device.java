package io.multirail.rdma.verbs;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One local address's event channel, protection domain and completion queue. An {@code id} stands
 * for an rdma_cm id. One thread makes all calls on a device, except where noted.
 */
public interface Device extends AutoCloseable {
  /** The most buffers in one post. */
  int MAX_BATCH = 64;

  /** Completions per poll: few enough that credits go back while the peer still has some. */
  int POLL_BATCH = 16;

  int BACKLOG = 1024;

  /** That of an mlx5 card. */
  int USUAL_QUEUE_PAIR_BYTES = 12 << 10;

  /** A subnet manager may be busy with a whole cluster's questions. */
  int ROUTE_TIMEOUT_MS = 10_000;

  /** Allows a second ARP request, yet names the error before the engine gives up on a probe. */
  int RESOLVE_TIMEOUT_MS = 1500;

  /** Retransmissions before a send fails. Soft-RoCE takes the maximum, 7, to mean for ever. */
  int RETRIES = 6;

  /**
   * Another completion queue of the same domain, for another thread. That thread posts, polls and
   * waits on it, and hears of no events. This device's thread makes its queue pairs, and closes it.
   *
   * @param number tells a port's queues apart, to spread their interrupts
   */
  Device openQueue(int completionEntries, int number) throws IOException;

  /** Allocates and registers memory, for local access only. Any thread may call this. */
  Region register(int bytes) throws IOException;

  /** Registers a file's mapping for sending. Freeing the region leaves it mapped. Any thread. */
  default Region registerMapping(ByteBuffer mapping) throws IOException {
    throw new IOException("this binding registers no file");
  }

  /**
   * To be called before the id listens, resolves or accepts. What the binding or the kernel lacks
   * is left out.
   *
   * @param ackTimeout the retransmit timer is 4.096 microseconds times two to this power
   */
  default void tune(long id, OptionalInt typeOfService, OptionalInt ackTimeout)
      throws IOException {}

  /** The next of this port's events that {@link #await} has noticed, if any. */
  default @Nullable AsyncEvent nextAsyncEvent() throws IOException {
    return null;
  }

  /** A new id, bound to an address of this card port. A {@code port} of 0 takes any. */
  long bind(InetAddress address, int port) throws IOException;

  /** Returns the port that it listens on. */
  int listen(long id) throws IOException;

  void resolveAddress(long id, InetSocketAddress remote) throws IOException;

  /** Any thread may call this. With ibacm it blocks, under a lock of the whole process. */
  void resolveRoute(long id) throws IOException;

  /**
   * The route that an id has resolved, for {@link #useRoute}. Empty if the binding does not tell.
   */
  default byte[] routeOf(long id) {
    return new byte[0];
  }

  /** In place of {@link #resolveRoute}, and with the same event. It asks no subnet manager. */
  default void useRoute(long id, byte[] route) throws IOException {
    throw new IOException("this binding takes no route");
  }

  /** About what the card pins for one queue pair. */
  default int queuePairBytes() {
    return USUAL_QUEUE_PAIR_BYTES;
  }

  void createQueuePair(long id, int maxSends, int maxReceives) throws IOException;

  /** Any thread may call this. On Soft-iWARP it blocks for the TCP handshake. */
  void connect(long id) throws IOException;

  void accept(long id) throws IOException;

  /** Rejects a request that {@link CmEvent#isPatient}, and asks its dialler to try again. */
  default void putOff(long id) {}

  /**
   * Whether a queue pair may be destroyed while its completions are polled or are still to come.
   */
  boolean destroysSafely();

  /**
   * Disconnects, so that all work posted on the id completes, unless the provider cannot flush it.
   */
  void stop(long id);

  /**
   * Disconnects or rejects. Returns whether the card has let go of every buffer posted on the id.
   */
  @CanIgnoreReturnValue
  boolean destroy(long id);

  /** Sends each region up to its limit, and its tail. Each send completes with {@code tag}. */
  void postSends(long id, long tag, List<Region> regions) throws IOException;

  /** Offers each region's bytes up to its limit. Each receive completes, with {@code tag}. */
  void postReceives(long id, long tag, List<Region> regions) throws IOException;

  /** Hands over a batch of completions without waiting, and returns how many. */
  int poll(CompletionHandler handler) throws IOException;

  /** The next event that {@link #await} has noticed, if any. */
  @Nullable CmEvent nextEvent() throws IOException;

  /**
   * Sleeps until there may be a completion or an event, or until {@link #wake}. May return early.
   *
   * @param timeoutMs 0 only looks for events; -1 sets no limit
   */
  void await(int timeoutMs) throws IOException;

  /** Ends the current or next {@link #await}. Any thread may call this, even after the close. */
  void wake();

  /** Every id and region must have gone first. */
  @Override
  void close();
}
