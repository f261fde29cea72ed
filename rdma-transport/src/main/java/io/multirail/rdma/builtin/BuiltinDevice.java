package io.multirail.rdma.builtin;

import static io.multirail.rdma.builtin.NativeVerbs.FIELDS;

import io.multirail.rdma.verbs.AsyncEvent;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.CompletionHandler;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Region;
import io.multirail.rdma.verbs.Resources;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sleeps in one {@code poll} on its events, its completion channel and a bell. */
final class BuiltinDevice implements Device {
  private final Resources resources = new Resources();
  private final long[] posts = new long[2 * MAX_BATCH * FIELDS];
  private final long[] completions = new long[POLL_BATCH * FIELDS];
  private final Queue<AsyncEvent> asyncEvents = new ConcurrentLinkedQueue<>();
  private final Set<Long> queues = new HashSet<>();
  private final InetAddress address;

  /** 0 in a device that {@link #openQueue} made. */
  private final long channel;

  /** An id that only finds the card, and hears of its removal. */
  private final long anchor;

  private final long portNumber;
  private final Card card;
  private final Domain domain;
  private long queue;
  private int bell;
  private boolean armed;
  private boolean eventsReady;
  private boolean asyncEventsReady;
  private boolean closed = true;

  BuiltinDevice(InetAddress address, int completionEntries) throws IOException {
    this.address = address;
    try {
      long newChannel = NativeVerbs.createEventChannel();
      resources.add(() -> NativeVerbs.destroyEventChannel(newChannel));
      channel = newChannel;
      long id = bind(address, 0);
      anchor = id;
      long[] fields = new long[FIELDS];
      NativeVerbs.describe(id, fields);
      portNumber = fields[1];
      Consumer<AsyncEvent> ear = this::onAsyncEvent;
      Card joined = Card.join(fields[0], (int) fields[2], ear);
      card = joined;
      // The anchor goes last: with the last id of a removed card, librdmacm frees the card.
      resources.add(() -> NativeVerbs.destroyId(id));
      resources.add(() -> joined.leave(ear));
      domain = new Domain(id, joined.numaNode);
      resources.add(domain);
      createQueue(completionEntries, 0);
    } catch (IOException e) {
      resources.close();
      throw e;
    }
  }

  private BuiltinDevice(BuiltinDevice first) {
    address = first.address;
    channel = 0;
    anchor = first.anchor;
    portNumber = first.portNumber;
    card = first.card;
    domain = first.domain;
  }

  @Override
  public Device openQueue(int completionEntries, int number) throws IOException {
    BuiltinDevice other = new BuiltinDevice(this);
    try {
      other.createQueue(completionEntries, number);
    } catch (IOException e) {
      other.close();
      throw e;
    }
    queues.add(other.queue);
    return other;
  }

  @Override
  public Region register(int bytes) throws IOException {
    return domain.allocate(bytes);
  }

  @Override
  public Region registerMapping(ByteBuffer mapping) throws IOException {
    return domain.register(mapping, false, () -> {});
  }

  @Override
  public void tune(long id, OptionalInt typeOfService, OptionalInt ackTimeout) throws IOException {
    if (typeOfService.isPresent()) {
      NativeVerbs.setTypeOfService(id, typeOfService.getAsInt());
    }
    ackTimeout.ifPresent(value -> NativeVerbs.setAckTimeout(id, value));
  }

  @Override
  public long bind(InetAddress at, int port) throws IOException {
    return NativeVerbs.createBoundId(channel, at.getAddress(), scope(), port);
  }

  @Override
  public int listen(long id) throws IOException {
    return NativeVerbs.listen(id, BACKLOG);
  }

  @Override
  public void resolveAddress(long id, InetSocketAddress remote) throws IOException {
    byte[] ip = remote.getAddress().getAddress();
    NativeVerbs.resolveAddress(id, ip, scope(), remote.getPort(), RESOLVE_TIMEOUT_MS);
  }

  @Override
  public void resolveRoute(long id) throws IOException {
    NativeVerbs.resolveRoute(id, ROUTE_TIMEOUT_MS);
  }

  @Override
  public byte[] routeOf(long id) {
    return NativeVerbs.routeOf(id);
  }

  @Override
  public void useRoute(long id, byte[] route) throws IOException {
    NativeVerbs.useRoute(id, route);
  }

  @Override
  public int queuePairBytes() {
    return card.queuePairBytes();
  }

  @Override
  public void createQueuePair(long id, int maxSends, int maxReceives) throws IOException {
    NativeVerbs.createQueuePair(id, domain.handle, queue, maxSends, maxReceives);
  }

  @Override
  public void connect(long id) throws IOException {
    NativeVerbs.connect(id, RETRIES);
  }

  @Override
  public void accept(long id) throws IOException {
    NativeVerbs.accept(id);
  }

  @Override
  public void putOff(long id) {
    NativeVerbs.putOff(id);
  }

  @Override
  public boolean destroysSafely() {
    return card.destroysSafely();
  }

  @Override
  public void stop(long id) {
    NativeVerbs.stop(id);
  }

  @Override
  public boolean destroy(long id) {
    return NativeVerbs.destroyId(id);
  }

  @Override
  public void postSends(long id, long tag, List<Region> regions) throws IOException {
    for (int i = 0; i < regions.size(); i++) {
      describe(2 * i, regions.get(i));
      describe(2 * i + 1, regions.get(i).tail());
    }
    NativeVerbs.postSends(id, tag, posts, regions.size());
  }

  @Override
  public void postReceives(long id, long tag, List<Region> regions) throws IOException {
    for (int i = 0; i < regions.size(); i++) {
      describe(i, regions.get(i));
    }
    NativeVerbs.postReceives(id, tag, posts, regions.size());
  }

  @Override
  public int poll(CompletionHandler handler) throws IOException {
    int count = NativeVerbs.poll(queue, completions, POLL_BATCH);
    for (int at = 0; at < count * FIELDS; at += FIELDS) {
      handler.onCompletion(completions[at], (int) completions[at + 1], (int) completions[at + 2]);
    }
    return count;
  }

  @Override
  public @Nullable CmEvent nextEvent() throws IOException {
    if (!eventsReady) {
      return null;
    }
    long[] fields = new long[5];
    eventsReady = NativeVerbs.nextEvent(channel, fields);
    if (!eventsReady) {
      return null;
    }
    CmEvent.Type type = CmEvent.Type.of((int) fields[0]);
    if (type == CmEvent.Type.DEVICE_REMOVAL) {
      card.onRemoved();
    }
    return new CmEvent(type, (int) fields[1], fields[2], fields[3], fields[4] != 0);
  }

  @Override
  public @Nullable AsyncEvent nextAsyncEvent() throws IOException {
    if (asyncEventsReady) {
      asyncEventsReady = false;
      card.readEvents();
    }
    AsyncEvent event = asyncEvents.poll();
    while (event != null && isForAnotherPort(event)) {
      event = asyncEvents.poll();
    }
    return event;
  }

  @Override
  public void await(int timeoutMs) throws IOException {
    if (timeoutMs != 0 && !armed) {
      // What completed before this raises no notification, so the caller must poll once more.
      NativeVerbs.arm(queue);
      armed = true;
      return;
    }
    int ready = NativeVerbs.await(channel, channel == 0 ? 0 : card.handle, queue, bell, timeoutMs);
    asyncEventsReady |= (ready & NativeVerbs.ASYNC_READY) != 0;
    eventsReady |= (ready & NativeVerbs.EVENT_READY) != 0;
    armed &= (ready & NativeVerbs.COMPLETION_READY) == 0;
  }

  @Override
  public synchronized void wake() {
    if (!closed) {
      NativeVerbs.ring(bell);
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    resources.close();
  }

  private synchronized void createQueue(int entries, int number) throws IOException {
    // A card's second port starts further on.
    int vector = card.vectorFor(8 * (int) portNumber + number);
    queue = NativeVerbs.createCompletionQueue(anchor, entries, vector);
    resources.add(() -> NativeVerbs.destroyCompletionQueue(queue));
    bell = NativeVerbs.createBell();
    resources.add(() -> NativeVerbs.destroyBell(bell));
    closed = false;
  }

  private void onAsyncEvent(AsyncEvent event) {
    asyncEvents.add(event);
    wake();
  }

  private boolean isForAnotherPort(AsyncEvent event) {
    return (event.scope() == AsyncEvent.Scope.LINK && event.subject != portNumber)
        || (event.scope() == AsyncEvent.Scope.QUEUE && !queues.contains(event.subject));
  }

  private void describe(int index, @Nullable Region region) {
    posts[index * FIELDS] = region == null ? 0 : region.address;
    posts[index * FIELDS + 1] = region == null ? 0 : region.bytes.limit();
    posts[index * FIELDS + 2] = region == null ? 0 : region.localKey;
  }

  /** A link-local peer is on this device's link, whatever its own host calls that link. */
  private int scope() {
    return address instanceof Inet6Address ? ((Inet6Address) address).getScopeId() : 0;
  }
}
