package io.multirail.rdma;

import io.multirail.rail.CausedException;
import io.multirail.rail.RailKind;
import io.multirail.rdma.pool.ConnectionMemory;
import io.multirail.rdma.pool.PinLimit;
import io.multirail.rdma.stream.Stream;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.OutOfPinnedMemoryException;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection as the connection manager sees it, from dialling or accepting until its id is
 * destroyed. Only the rail's thread calls it.
 */
final class Endpoint {
  @FunctionalInterface
  private interface Call {
    void run() throws IOException;
  }

  /** Soft-iWARP flushes nothing on a cut cable. */
  private static final long FLUSH_NANOS = 100_000_000;

  final boolean connector;
  private final CardPort port;
  private final Device device;
  private final long id;
  private final DataLoop loop;
  private final RdmaConnection connection;
  private final QueuePair queuePair;
  private RouteCache.@Nullable Query route;

  /** Whether the next step is this host's or its subnet manager's, and since when it is not. */
  private boolean ownTurn;

  private long askedNanos;
  private boolean routing;
  private boolean established;

  // Destroying an id blocks until calls on it have returned, and an iWARP dial has been answered.
  private int runningCalls;
  private boolean dialUnanswered;
  private boolean abandoned;
  private boolean stopped;
  private long stoppedNanos;

  Endpoint(
      CardPort port,
      long id,
      boolean connector,
      DataLoop loop,
      ConnectionMemory.Claim memory,
      RdmaConnection connection) {
    this.port = port;
    this.id = id;
    this.connector = connector;
    this.loop = loop;
    this.connection = connection;
    device = port.device;
    queuePair = new QueuePair(port, id, connector, loop, memory, connection::release);
  }

  void dial(InetSocketAddress remote) {
    route = port.routes.to(remote.getAddress());
    start();
    setOwnTurn(false);
    orEnd(() -> device.resolveAddress(id, remote));
  }

  void accept(Function<Connection, ConnectionHandler> acceptor) {
    orEnd(() -> connection.setHandler(acceptor.apply(connection)));
    start();
    orEnd(() -> prepareThen(() -> device.accept(id)));
  }

  /** In its turn, once it has a route. */
  void prepareToConnect() {
    orEnd(() -> prepareThen(this::connect));
  }

  void onEvent(CmEvent event) {
    dialUnanswered = false;
    orEnd(() -> proceed(event));
    stopIfFree();
  }

  void end(@Nullable Throwable cause) {
    connection.end(cause);
  }

  /** Whether its handler has heard of its end. */
  boolean isAbandoned() {
    return abandoned;
  }

  /** The subnet manager may be slow, but a cut cable would have shown sooner. */
  boolean isRouting() {
    return routing && port.rail.rail.kind == RailKind.IB;
  }

  /** Whether a dial is still under way, and has not asked its peer before that time. */
  boolean isDialling(long cutoffNanos) {
    return !established && !connection.isEnding() && (ownTurn || askedNanos - cutoffNanos > 0);
  }

  /** Some providers read a completion's queue pair even after it has been destroyed. */
  boolean mayBeDestroyed(long nowNanos) {
    return device.destroysSafely()
        || queuePair.isFlushed()
        || nowNanos - stoppedNanos > FLUSH_NANOS;
  }

  /** A cut cable may flush nothing, so only this makes the buffers safe to use again. */
  void destroy() {
    port.forget(id);
    if (!loop.betweenPolls(() -> device.destroy(id))) {
      // Before its buffers go back, so that no other connection ever posts them.
      port.rail.abandon(port, new IOException("the card did not destroy a queue pair"));
    }
    loop.execute(
        () -> {
          queuePair.onDestroyed();
          port.rail.execute(() -> port.loops.count(loop, -1));
        });
  }

  private void start() {
    connection.start(queuePair, () -> port.rail.execute(this::abandon));
    orEnd(() -> port.rail.tuning.applyTo(device, id, port.rail.rail.kind));
  }

  private void proceed(CmEvent event) throws IOException {
    switch (event.type) {
      case ADDR_RESOLVED:
        setOwnTurn(true);
        routing = true;
        route()
            .find(
                known -> orEnd(() -> device.useRoute(id, known)),
                () -> orEnd(() -> onHelper(() -> device.resolveRoute(id))));
        break;
      case ROUTE_RESOLVED:
        routing = false;
        route().onFound(() -> device.routeOf(id));
        port.turns.prepare(this);
        break;
      case ESTABLISHED:
        established = true;
        if (connector) {
          port.turns.onAnswered();
        }
        loop.execute(connection::onEstablished);
        break;
      case DISCONNECTED:
        loop.execute(() -> connection.onDisconnected(event));
        break;
      case REJECTED:
        route = null; // It has led there.
        port.turns.onAnswered();
        throw new CausedException(event.code(), event.toString(), "");
      default:
        throw new IOException(event.toString());
    }
  }

  private RouteCache.Query route() {
    return Objects.requireNonNull(route);
  }

  private void setOwnTurn(boolean own) {
    ownTurn = own;
    askedNanos = System.nanoTime();
    connection.awaitsTurn = () -> own;
  }

  /** The first receives must be posted before it connects or accepts. */
  private void prepareThen(Call next) throws IOException {
    try {
      loop.queue.createQueuePair(id, Stream.MAX_SENDS, Stream.MAX_RECEIVES);
    } catch (OutOfPinnedMemoryException e) {
      if (!connector) {
        device.putOff(id);
      }
      throw port.atLimit(PinLimit.refusedByKernel(e), connector, 1);
    }
    loop.execute(() -> connection.postFirstReceives(() -> port.rail.execute(() -> orEnd(next))));
  }

  private void connect() throws IOException {
    setOwnTurn(false);
    if (port.rail.rail.kind == RailKind.IWARP) {
      dialUnanswered = true;
      onHelper(() -> device.connect(id));
    } else {
      device.connect(id);
    }
  }

  private void onHelper(Call call) {
    port.rail.helpers.execute(
        () -> {
          try {
            call.run();
            port.rail.execute(() -> onCallReturned(null));
          } catch (IOException | RuntimeException e) {
            port.rail.execute(() -> onCallReturned(e));
          }
        });
    runningCalls++;
  }

  private void onCallReturned(@Nullable Exception failure) {
    runningCalls--;
    if (failure != null) {
      dialUnanswered = false;
      end(failure);
    }
    stopIfFree();
  }

  /** Does nothing once the connection is ending. */
  private void orEnd(Call call) {
    try {
      if (!connection.isEnding()) {
        call.run();
      }
    } catch (IOException | RuntimeException | Error e) {
      dialUnanswered = false;
      end(e);
    }
  }

  private void abandon() {
    abandoned = true;
    if (route != null && !established) {
      route.onFailed();
    }
    stopIfFree();
  }

  private void stopIfFree() {
    if (abandoned && !stopped && runningCalls == 0 && !dialUnanswered) {
      stopped = true;
      stoppedNanos = System.nanoTime();
      port.turns.destroy(this);
      if (!device.destroysSafely()) {
        loop.betweenPolls(
            () -> {
              device.stop(id);
              return true;
            });
      }
    }
  }
}
