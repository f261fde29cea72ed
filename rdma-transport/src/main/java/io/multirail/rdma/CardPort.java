package io.multirail.rdma;

import io.multirail.rdma.pool.PinBudget;
import io.multirail.rdma.pool.PinBudget.Use;
import io.multirail.rdma.pool.PortSendMemory;
import io.multirail.rdma.pool.RegionPool;
import io.multirail.rdma.stream.Stream;
import io.multirail.rdma.verbs.AsyncEvent;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.OutOfPinnedMemoryException;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A rail's open device with its pools, listeners and data threads. Only its thread calls it. */
final class CardPort implements AutoCloseable {
  // Any thread may use these.
  final RailLoop rail;
  final RegionPool serving;
  final RegionPool fetching;
  final PortSendMemory sendMemory;

  final Device device;
  final PortListeners listeners;
  private final RegionPool acceptedSlabs;
  private final RegionPool dialledSlabs;
  private final Map<Long, Endpoint> byId = new HashMap<>();

  /** Each with the number of connections that hold buffers on it. */
  private final Map<DataLoop, Integer> loops = new LinkedHashMap<>();

  private boolean shutDown;

  CardPort(RailLoop rail, InetAddress address) throws IOException {
    this.rail = rail;
    PinBudget budget = rail.budget;
    device = rail.binding.open(address, 1);
    budget.addRails(1);
    listeners = new PortListeners(rail, device);
    acceptedSlabs = new RegionPool(device, budget, Use.ACCEPTED_CONNECTIONS, Stream.SLAB_BYTES);
    dialledSlabs = new RegionPool(device, budget, Use.DIALLED_CONNECTIONS, Stream.SLAB_BYTES);
    serving = new RegionPool(device, budget, Use.SERVING, budget.bufferBytes);
    fetching = new RegionPool(device, budget, Use.FETCHING, budget.bufferBytes);
    sendMemory =
        new PortSendMemory(device, budget, rail.rail.bandwidthMbps, rail.tuning.mapFromBytes);
  }

  /** Returns the bound port. {@code onRequest} owns the id of each connection request. */
  int listen(InetAddress address, int port, LongConsumer onRequest) throws IOException {
    // Better to fail now than to advertise a rail that would turn every peer away.
    acceptedSlabs.giveBack(acceptedSlabs.borrow());
    leastBusyLoop();
    return listeners.listen(address, port, onRequest);
  }

  /** Owns {@code id}, also if it fails for want of pinned memory. */
  Endpoint attach(long id, boolean connector, RdmaConnection connection) throws IOException {
    Endpoint endpoint;
    try {
      rail.tuning.applyTo(device, id);
      DataLoop loop = leastBusyLoop();
      endpoint =
          new Endpoint(
              this, id, connector, loop, connector ? dialledSlabs : acceptedSlabs, connection);
      loops.merge(loop, 1, Integer::sum);
    } catch (IOException e) {
      device.destroy(id);
      throw e;
    }
    byId.put(id, endpoint);
    return endpoint;
  }

  void destroy(long id) {
    byId.remove(id);
    device.destroy(id);
  }

  /** A destroyed connection has given back its buffers. */
  void onDetached(DataLoop loop) {
    loops.merge(loop, -1, Integer::sum);
  }

  void dispatchEvents() throws IOException {
    for (CmEvent event = device.nextEvent(); event != null; event = device.nextEvent()) {
      onEvent(event);
    }
    for (AsyncEvent event = device.nextAsyncEvent();
        event != null;
        event = device.nextAsyncEvent()) {
      onEvent(event);
    }
  }

  void rebalance() {
    pools().forEach(RegionPool::rebalance);
  }

  void trim() {
    fetching.trim();
    sendMemory.trim();
  }

  /** Stops listening and starts to close every connection. */
  void shutDown(@Nullable Throwable cause) {
    shutDown = true;
    listeners.releaseAll();
    byId.values().forEach(endpoint -> endpoint.end(cause));
  }

  boolean isShutDown() {
    return shutDown;
  }

  boolean mayClose() {
    return (shutDown || listeners.areAllReleased()) && connectionCount() == 0;
  }

  /** Whether all that is left are closed dials, which the kernel will not give up yet. */
  boolean waitsOnlyForTheKernel() {
    return !byId.isEmpty()
        && byId.size() == connectionCount()
        && byId.values().stream().allMatch(Endpoint::isAbandoned);
  }

  /** Only once it {@link #mayClose}. */
  @Override
  public void close() {
    shutDown = true;
    loops.keySet().forEach(DataLoop::close);
    pools().forEach(RegionPool::close);
    sendMemory.close();
    device.close();
    rail.budget.addRails(-1);
  }

  private int connectionCount() {
    return loops.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** Threads start as connections come. */
  private DataLoop leastBusyLoop() throws IOException {
    var least = loops.entrySet().stream().min(Map.Entry.comparingByValue());
    int most =
        rail.tuning.threadsFor(rail.rail, rail.budget, Runtime.getRuntime().availableProcessors());
    if (least.isPresent() && (least.get().getValue() == 0 || loops.size() >= most)) {
      return least.get().getKey();
    }
    PinBudget budget = rail.budget;
    // Every work request holds a buffer or a claim, so the queue cannot overflow.
    int buffers =
        budget.maxRegions(Stream.SLAB_BYTES) * Stream.SMALL_BUFFERS
            + budget.maxRegions(budget.bufferBytes);
    Device queue;
    try {
      queue = device.openQueue(2 * buffers, loops.size());
    } catch (IOException e) {
      return least.orElseThrow(() -> explained(e)).getKey();
    }
    String name = "multirail-rdma-" + rail.rail.name + "-" + (loops.size() + 1);
    DataLoop loop =
        new DataLoop(
            name, queue, rail.helpers, cause -> rail.execute(() -> rail.abandon(this, cause)));
    loops.put(loop, 0);
    return loop;
  }

  /** Cards pin their queues, so a lack of memory in making one is a lack of memlock. */
  static IOException explained(IOException failure) {
    return failure instanceof OutOfPinnedMemoryException
        ? PinBudget.refusedByKernel(failure)
        : failure;
  }

  private List<RegionPool> pools() {
    return List.of(acceptedSlabs, dialledSlabs, serving, fetching);
  }

  private void onEvent(CmEvent event) {
    Endpoint endpoint = byId.get(event.id);
    if (event.type == CmEvent.Type.DEVICE_REMOVAL || event.type == CmEvent.Type.ADDR_CHANGE) {
      rail.abandon(this, new IOException(event.toString()));
    }
    if (event.type == CmEvent.Type.CONNECT_REQUEST) {
      listeners.onRequest(event);
    } else if (endpoint != null) {
      endpoint.onEvent(event);
    }
  }

  private void onEvent(AsyncEvent event) {
    IOException cause = new IOException(event.toString());
    if (event.scope() == AsyncEvent.Scope.CONNECTION) {
      Optional.ofNullable(byId.get(event.subject)).ifPresent(endpoint -> endpoint.end(cause));
    } else if (event.scope() == AsyncEvent.Scope.LINK) {
      // Their slices move at once. Peers that fetch from here notice for themselves.
      byId.values().stream().filter(each -> each.connector).forEach(each -> each.end(cause));
    } else {
      rail.abandon(this, cause);
    }
  }
}
