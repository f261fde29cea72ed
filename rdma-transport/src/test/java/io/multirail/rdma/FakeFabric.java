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
  public final AtomicLong pinnedBytes = new AtomicLong();
  public volatile long memlockBytes = Long.MAX_VALUE;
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
  private long lastId;

  private record Receive(long tag, Region region) {}

  private static final class Id {
    final Queue<Receive> receives = new ArrayDeque<>();
    Card card;
    Card queue;
    int port;
    long peer;
    boolean listening;
  }

  @Override
  public Device open(InetAddress address, int completionEntries) {
    openedDevices.incrementAndGet();
    return new Card();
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

  private synchronized long listenerAt(long port) {
    return ids.entrySet().stream()
        .filter(id -> id.getValue().listening && id.getValue().port == port)
        .mapToLong(Map.Entry::getKey)
        .findAny()
        .orElse(0);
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

  private synchronized void raise(long id, CmEvent.Type type, long listener) {
    if (ids.containsKey(id)) {
      find(id).card.events.add(new CmEvent(type, 0, id, listener));
      find(id).card.wake();
    }
  }

  private final class Card implements Device {
    final Queue<CmEvent> events = new ConcurrentLinkedQueue<>();
    final Queue<Consumer<CompletionHandler>> completions = new ConcurrentLinkedQueue<>();
    final Queue<AsyncEvent> asyncEvents = new ConcurrentLinkedQueue<>();
    final Semaphore bell = new Semaphore(0);

    @Override
    public Device openQueue(int completionEntries, int number) {
      queueNumbers.add(number);
      return open(InetAddress.getLoopbackAddress(), completionEntries);
    }

    @Override
    public void tune(long id, OptionalInt typeOfService, int ackTimeout) {
      tunings.add(List.of(typeOfService, ackTimeout));
    }

    @Override
    public AsyncEvent nextAsyncEvent() {
      return asyncEvents.poll();
    }

    @Override
    public Region register(int bytes) throws IOException {
      beforeRegistering.run();
      if (pinnedBytes.get() + bytes > memlockBytes) {
        throw new OutOfPinnedMemoryException("ibv_reg_mr: Cannot allocate memory");
      }
      pinnedBytes.addAndGet(bytes);
      return new Region(ByteBuffer.allocate(bytes), 0, 0, () -> pinnedBytes.addAndGet(-bytes));
    }

    @Override
    public long bind(InetAddress address, int port) {
      long id = newId(this);
      find(id).port = port == 0 ? (int) id : port;
      return id;
    }

    @Override
    public int listen(long id) {
      find(id).listening = true;
      return find(id).port;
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
      onSlowCall.accept("resolveRoute");
      raise(id, CmEvent.Type.ROUTE_RESOLVED, 0);
    }

    @Override
    public void createQueuePair(long id, int maxSends, int maxReceives) throws IOException {
      onSlowCall.accept("createQueuePair");
      find(id).queue = this;
    }

    @Override
    public void connect(long id) {
      CompletableFuture<Void> gate = dialGate;
      dialsStarted.release();
      gate.join();
      synchronized (FakeFabric.this) {
        long listener = listenerAt(find(id).peer);
        if (listener == 0) {
          raise(id, CmEvent.Type.REJECTED, 0);
          return;
        }
        long accepted = newId(find(listener).card);
        find(accepted).peer = id;
        find(id).peer = accepted;
        raise(accepted, CmEvent.Type.CONNECT_REQUEST, listener);
      }
    }

    @Override
    public void accept(long id) {
      raise(find(id).peer, CmEvent.Type.ESTABLISHED, 0);
      raise(id, CmEvent.Type.ESTABLISHED, 0);
    }

    @Override
    public void destroy(long id) {
      try {
        onSlowCall.accept("destroy");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      synchronized (FakeFabric.this) {
        Id gone = ids.remove(id);
        events.removeIf(event -> event.id == id);
        if (find(gone.peer) != null && find(gone.peer).peer == id) {
          raise(
              gone.peer,
              gone.receives.isEmpty() ? CmEvent.Type.REJECTED : CmEvent.Type.DISCONNECTED,
              0);
        }
      }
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
      return events.poll();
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
      closedDevices.release();
    }

    private void complete(long tag, int bytes) {
      completions.add(handler -> handler.onCompletion(tag, 0, bytes));
      wake();
    }
  }
}
