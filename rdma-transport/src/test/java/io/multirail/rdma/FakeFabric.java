package io.multirail.rdma;

import io.multirail.rdma.verbs.AsyncEvent;
import io.multirail.rdma.verbs.Binding;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.CompletionHandler;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.OutOfPinnedMemoryException;
import io.multirail.rdma.verbs.Region;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A binding whose cards are objects in memory. They have ports of their own, apart from TCP's. */
public final class FakeFabric implements Binding {
  private static final int NO_LISTENER = 8;
  private static final int BY_LISTENER = 28;

  /** That of the devices which the fabric itself opens. */
  public final Host host = new Host();

  final AtomicInteger dials = new AtomicInteger();
  final AtomicInteger disconnects = new AtomicInteger();
  final AtomicInteger routeQueries = new AtomicInteger();

  /** Requests past a listener's backlog, which the kernel drops in silence. */
  final AtomicInteger droppedRequests = new AtomicInteger();

  public volatile Runnable beforeRegistering = () -> {};
  final AtomicInteger openedDevices = new AtomicInteger();
  final Semaphore closedDevices = new Semaphore(0);

  /** Every connect call blocks until this completes. */
  volatile CompletableFuture<Void> dialGate = CompletableFuture.completedFuture(null);

  final Semaphore dialsStarted = new Semaphore(0);

  /** Called with the name of each call that is slow on real cards. It may block or throw. */
  volatile SlowCall onSlowCall = name -> {};

  final Set<List<Object>> tunings = ConcurrentHashMap.newKeySet();
  final Set<Integer> queueNumbers = ConcurrentHashMap.newKeySet();

  interface SlowCall {
    void accept(String name) throws IOException;
  }

  private final Map<Long, Id> ids = new HashMap<>();
  private final Map<Long, Long> listeners = new HashMap<>();
  private long lastId;

  /** One process, and what its kernel has pinned for it. */
  public final class Host implements Binding {
    public final AtomicLong pinnedBytes = new AtomicLong();
    final AtomicLong mostPinnedBytes = new AtomicLong();
    public volatile long memlockBytes = Long.MAX_VALUE;
    volatile int queuePairBytes = Device.USUAL_QUEUE_PAIR_BYTES;

    @Override
    public Device open(InetAddress address, int completionEntries) {
      return new Card(this, 0);
    }

    private synchronized void pin(String call, int bytes) throws IOException {
      if (pinnedBytes.get() + bytes > memlockBytes) {
        throw new OutOfPinnedMemoryException(call + ": Cannot allocate memory");
      }
      mostPinnedBytes.accumulateAndGet(pinnedBytes.addAndGet(bytes), Math::max);
    }
  }

  private record Receive(long tag, Region region) {}

  private static final class Id {
    final Queue<Receive> receives = new ArrayDeque<>();
    Card card;
    Card queue;
    int port;
    long peer;
    boolean putOff;
    boolean accepted;
  }

  @Override
  public Device open(InetAddress address, int completionEntries) {
    return host.open(address, completionEntries);
  }

  /** Returns the message's length. */
  public static int deliver(Region send, Region receive) {
    ByteBuffer into = receive.bytes.duplicate().put(send.bytes.duplicate());
    return (send.tail() == null ? into : into.put(send.tail().bytes.duplicate())).position();
  }

  synchronized int liveIds() {
    return ids.size();
  }

  synchronized void raiseOnAll(CmEvent.Type type) {
    ids.keySet().forEach(id -> raise(id, type, 0));
  }

  synchronized void raiseOnAll(AsyncEvent.Type type) {
    ids.forEach(
        (number, id) -> {
          id.card.asyncEvents.add(new AsyncEvent(type, number));
          id.card.wake();
        });
  }

  private synchronized long newId(Card card) {
    Id id = new Id();
    id.card = card;
    ids.put(++lastId, id);
    return lastId;
  }

  private synchronized Id find(long id) {
    return ids.get(id);
  }

  private void raise(long id, CmEvent.Type type, long listener) {
    raise(new CmEvent(type, 0, id, listener, type == CmEvent.Type.CONNECT_REQUEST));
  }

  private synchronized void raise(CmEvent event) {
    if (ids.containsKey(event.id)) {
      find(event.id).card.events.add(event);
      find(event.id).card.wake();
    }
  }

  private final class Card implements Device {
    final Queue<CmEvent> events = new ConcurrentLinkedQueue<>();
    final Queue<Consumer<CompletionHandler>> completions = new ConcurrentLinkedQueue<>();
    final Queue<AsyncEvent> asyncEvents = new ConcurrentLinkedQueue<>();
    final Semaphore bell = new Semaphore(0);
    final AtomicInteger unreadRequests = new AtomicInteger();
    private final Host owner;
    private final int queueBytes;

    Card(Host owner, int queueBytes) {
      this.owner = owner;
      this.queueBytes = queueBytes;
      openedDevices.incrementAndGet();
    }

    @Override
    public Device openQueue(int completionEntries, int number) throws IOException {
      queueNumbers.add(number);
      int bytes = 2 * Integer.highestOneBit(completionEntries) * 64;
      owner.pin("ibv_create_cq", bytes);
      return new Card(owner, bytes);
    }

    @Override
    public void tune(long id, OptionalInt typeOfService, OptionalInt ackTimeout) {
      tunings.add(List.of(typeOfService, ackTimeout));
    }

    @Override
    public AsyncEvent nextAsyncEvent() {
      return asyncEvents.poll();
    }

    @Override
    public Region register(int bytes) throws IOException {
      beforeRegistering.run();
      owner.pin("ibv_reg_mr", bytes);
      return new Region(
          ByteBuffer.allocate(bytes), 0, 0, () -> owner.pinnedBytes.addAndGet(-bytes));
    }

    @Override
    public long bind(InetAddress address, int port) {
      long id = newId(this);
      find(id).port = port == 0 ? (int) id : port;
      return id;
    }

    @Override
    public int listen(long id) {
      synchronized (FakeFabric.this) {
        listeners.put((long) find(id).port, id);
        return find(id).port;
      }
    }

    @Override
    public void resolveAddress(long id, InetSocketAddress remote) {
      find(id).peer = remote.getPort();
      raise(
          id,
          remote.getAddress().isLoopbackAddress()
              ? CmEvent.Type.ADDR_RESOLVED
              : CmEvent.Type.ADDR_ERROR,
          0);
    }

    @Override
    public void resolveRoute(long id) throws IOException {
      routeQueries.incrementAndGet();
      onSlowCall.accept("resolveRoute");
      raise(id, CmEvent.Type.ROUTE_RESOLVED, 0);
    }

    @Override
    public byte[] routeOf(long id) {
      return new byte[] {1};
    }

    @Override
    public void useRoute(long id, byte[] route) {
      raise(id, CmEvent.Type.ROUTE_RESOLVED, 0);
    }

    @Override
    public void createQueuePair(long id, int maxSends, int maxReceives) throws IOException {
      onSlowCall.accept("createQueuePair");
      owner.pin("rdma_create_qp", owner.queuePairBytes);
      find(id).queue = this;
    }

    @Override
    public void connect(long id) {
      CompletableFuture<Void> gate = dialGate;
      dials.incrementAndGet();
      dialsStarted.release();
      gate.join();
      synchronized (FakeFabric.this) {
        Long listener = listeners.get(find(id).peer);
        find(id).peer = 0;
        if (listener == null) {
          raise(new CmEvent(CmEvent.Type.REJECTED, NO_LISTENER, id, 0, false));
          return;
        }
        if (find(listener).card.unreadRequests.get() >= BACKLOG) {
          droppedRequests.incrementAndGet();
          return;
        }
        find(listener).card.unreadRequests.incrementAndGet();
        long accepted = newId(find(listener).card);
        find(accepted).peer = id;
        find(id).peer = accepted;
        raise(accepted, CmEvent.Type.CONNECT_REQUEST, listener);
      }
    }

    @Override
    public void accept(long id) {
      find(id).accepted = true;
      raise(find(id).peer, CmEvent.Type.ESTABLISHED, 0);
      raise(id, CmEvent.Type.ESTABLISHED, 0);
    }

    @Override
    public void putOff(long id) {
      find(id).putOff = true;
    }

    @Override
    public boolean destroysSafely() {
      return true;
    }

    @Override
    public void stop(long id) {
      throw new AssertionError("this card destroys safely");
    }

    @Override
    public boolean destroy(long id) {
      try {
        onSlowCall.accept("destroy");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      synchronized (FakeFabric.this) {
        Id gone = ids.remove(id);
        listeners.remove((long) gone.port, id);
        gone.card.events.removeIf(event -> event.id == id);
        if (gone.queue != null) {
          owner.pinnedBytes.addAndGet(-owner.queuePairBytes);
        }
        Id peer = find(gone.peer);
        if (peer != null && peer.peer == id) {
          if (gone.accepted || peer.accepted) {
            disconnects.incrementAndGet();
            raise(gone.peer, CmEvent.Type.DISCONNECTED, 0);
          } else {
            raise(new CmEvent(CmEvent.Type.REJECTED, BY_LISTENER, gone.peer, 0, gone.putOff));
          }
        }
      }
      return true;
    }

    @Override
    public void postSends(long id, long tag, List<Region> regions) {
      synchronized (FakeFabric.this) {
        Id peer = find(find(id).peer);
        for (int i = 0; peer != null && i < regions.size(); i++) {
          Receive receive = peer.receives.remove();
          peer.queue.complete(receive.tag(), deliver(regions.get(i), receive.region()));
          complete(tag, 0);
        }
      }
    }

    @Override
    public void postReceives(long id, long tag, List<Region> regions) {
      synchronized (FakeFabric.this) {
        regions.forEach(region -> find(id).receives.add(new Receive(tag, region)));
      }
    }

    @Override
    public int poll(CompletionHandler handler) {
      int count = 0;
      for (; count < POLL_BATCH && !completions.isEmpty(); count++) {
        completions.remove().accept(handler);
      }
      return count;
    }

    @Override
    public CmEvent nextEvent() {
      CmEvent event = events.poll();
      if (event != null && event.type == CmEvent.Type.CONNECT_REQUEST) {
        unreadRequests.decrementAndGet();
      }
      return event;
    }

    @Override
    public void await(int timeoutMs) throws IOException {
      try {
        if (bell.tryAcquire(timeoutMs < 0 ? Long.MAX_VALUE : timeoutMs, TimeUnit.MILLISECONDS)) {
          bell.drainPermits();
        }
      } catch (InterruptedException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void wake() {
      bell.release();
    }

    @Override
    public void close() {
      // As the kernel does, reject the requests that nobody read.
      events.stream()
          .filter(event -> event.type == CmEvent.Type.CONNECT_REQUEST)
          .toList()
          .forEach(event -> destroy(event.id));
      owner.pinnedBytes.addAndGet(-queueBytes);
      closedDevices.release();
    }

    private void complete(long tag, int bytes) {
      completions.add(handler -> handler.onCompletion(tag, 0, bytes));
      wake();
    }
  }
}
