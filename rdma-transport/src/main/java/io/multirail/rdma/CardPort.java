package io.multirail.rdma;

import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rdma.pool.ConnectionMemory;
import io.multirail.rdma.pool.PinBudget;
import io.multirail.rdma.pool.PinBudget.Use;
import io.multirail.rdma.pool.PortSendMemory;
import io.multirail.rdma.pool.RegionPool;
import io.multirail.rdma.stream.Stream;
import io.multirail.rdma.verbs.AsyncEvent;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.Device;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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
  final DataLoops loops;
  final RouteCache routes;
  final Turns turns = new Turns(this);

  private final ConnectionMemory accepted;
  private final ConnectionMemory dialled;
  private final Map<Long, Endpoint> byId = new HashMap<>();
  private boolean shutDown;

  CardPort(RailLoop rail, InetAddress address) throws IOException {
    this.rail = rail;
    PinBudget budget = rail.budget;
    device = rail.binding.open(address, 1);
    budget.addRails(1);
    listeners = new PortListeners(rail, device);
    accepted =
        new ConnectionMemory(
            device, budget, budget.accepted, Stream.SLAB_BYTES, Stream.FIRST_SLAB_BYTES);
    dialled =
        new ConnectionMemory(
            device, budget, budget.dialled, Stream.SLAB_BYTES, Stream.FIRST_SLAB_BYTES);
    loops =
        new DataLoops(
            rail,
            device,
            dialled.bytesEach(),
            cause -> rail.execute(() -> rail.abandon(this, cause)));
    routes = new RouteCache(rail.rail.kind);
    serving = new RegionPool(device, budget, Use.SERVING, budget.bufferBytes);
    fetching = new RegionPool(device, budget, Use.FETCHING, budget.bufferBytes);
    sendMemory =
        new PortSendMemory(device, budget, rail.rail.bandwidthMbps, rail.tuning.mapFromBytes);
  }

  /** Returns the bound port. */
  int listen(InetAddress address, int port, Function<Connection, ConnectionHandler> acceptor)
      throws IOException {
    try {
      // Better to fail now than to advertise a rail that would turn every peer away.
      if (accepted.room.connections() == 0) {
        accepted.take().giveBack();
      }
      if (loops.connections() == 0) {
        loops.leastBusy();
      }
    } catch (CausedException e) {
      throw unusable(e);
    }
    return listeners.listen(address, port, request -> turns.accept(request, acceptor));
  }

  Endpoint dial(InetAddress local, InetSocketAddress remote, RdmaConnection connection)
      throws IOException {
    DataLoop loop;
    ConnectionMemory.Claim memory;
    try {
      loop = loops.leastBusy();
      memory = dialled.take();
    } catch (CausedException e) {
      throw atLimit(e, true, 0);
    }
    long id;
    try {
      id = device.bind(local, 0);
    } catch (IOException | RuntimeException e) {
      memory.giveBack();
      throw e;
    }
    Endpoint endpoint = attach(id, true, loop, memory, connection);
    endpoint.dial(remote);
    return endpoint;
  }

  /** Takes over the request's id, if there is room. */
  boolean tryAccept(long id, Function<Connection, ConnectionHandler> acceptor) {
    try {
      attach(id, false, loops.leastBusy(), accepted.take(), new RdmaConnection(rail, false))
          .accept(acceptor);
      if (accepted.room.isCrowded()) {
        rail.warnOfLimit(rail.budget.exhausted());
      }
      return true;
    } catch (IOException e) {
      rail.warnOfLimit(e);
      return false;
    }
  }

  /**
   * With other connections to give up, the engine slows down at a limit. With none, the rail is of
   * no use.
   *
   * @param own how many of the connections that hold memory are the caller's
   */
  CausedException atLimit(CausedException limit, boolean connector, int own) {
    boolean hasOtherDials = connector && dialled.room.connections() > own;
    // The kernel has one limit for both directions, so accepted connections make room for either.
    if (!hasOtherDials && !accepted.room.shrink()) {
      return unusable(limit);
    }
    rail.warnOfLimit(limit);
    return limit;
  }

  /** Its id is about to be destroyed. */
  void forget(long id) {
    byId.remove(id);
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
    serving.rebalance();
    fetching.rebalance();
  }

  void trim() {
    accepted.trim();
    dialled.trim();
    fetching.trim();
    sendMemory.trim();
  }

  /** Stops listening and starts to close every connection. */
  void shutDown(@Nullable Throwable cause) {
    shutDown = true;
    listeners.releaseAll();
    turns.shutDown(cause);
    byId.values().forEach(endpoint -> endpoint.end(cause));
  }

  boolean isShutDown() {
    return shutDown;
  }

  boolean mayClose() {
    return (shutDown || listeners.areAllReleased()) && turns.isIdle() && loops.connections() == 0;
  }

  /** Whether all that is left are closed dials, which the kernel will not give up yet. */
  boolean waitsOnlyForTheKernel() {
    return !byId.isEmpty()
        && turns.isIdle()
        && byId.size() == loops.connections()
        && byId.values().stream().allMatch(Endpoint::isAbandoned);
  }

  /** Only once it {@link #mayClose}. */
  @Override
  public void close() {
    shutDown = true;
    loops.close();
    accepted.close();
    dialled.close();
    serving.close();
    fetching.close();
    sendMemory.close();
    device.close();
    rail.budget.addRails(-1);
  }

  private Endpoint attach(
      long id,
      boolean connector,
      DataLoop loop,
      ConnectionMemory.Claim memory,
      RdmaConnection connection) {
    Endpoint endpoint = new Endpoint(this, id, connector, loop, memory, connection);
    loops.count(loop, 1);
    byId.put(id, endpoint);
    return endpoint;
  }

  private static CausedException unusable(CausedException limit) {
    return new CausedException(Code.UNUSABLE, limit.reason.detail, limit.reason.fix);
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
    } else {
      turns.dropRequest(event.id);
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
