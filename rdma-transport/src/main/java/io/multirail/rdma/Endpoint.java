package io.multirail.rdma;

import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import io.multirail.rail.RailKind;
import io.multirail.rdma.pool.RegionPool;
import io.multirail.rdma.stream.Stream;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.Device;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection as the connection manager sees it, from dialling or accepting until its id is
 * destroyed. Only the rail's thread calls it, except where noted.
 */
final class Endpoint {
  @FunctionalInterface
  private interface Call {
    void run() throws IOException;
  }

  final boolean connector;
  private final CardPort port;
  private final Device device;
  private final long id;
  private final DataLoop loop;
  private final RdmaConnection connection;
  private final QueuePair queuePair;

  // Destroying an id blocks until calls on it have returned, and an iWARP dial has been answered.
  private int runningCalls;
  private boolean dialUnanswered;

  private boolean abandoned;
  private boolean destroyed;

  Endpoint(
      CardPort port,
      long id,
      boolean connector,
      DataLoop loop,
      RegionPool slabs,
      RdmaConnection connection)
      throws IOException {
    this.port = port;
    this.id = id;
    this.connector = connector;
    this.loop = loop;
    this.connection = connection;
    device = port.device;
    queuePair = new QueuePair(port, id, connector, loop, slabs, connection::release);
  }

  void dial(InetSocketAddress remote) {
    start();
    orEnd(() -> device.resolveAddress(id, remote));
  }

  void accept(Function<Connection, ConnectionHandler> acceptor) {
    orEnd(() -> connection.setHandler(acceptor.apply(connection)));
    start();
    orEnd(() -> prepareThen(() -> device.accept(id)));
  }

  void onEvent(CmEvent event) {
    dialUnanswered = false;
    orEnd(() -> proceed(event));
    destroyIfFree();
  }

  void end(@Nullable Throwable cause) {
    connection.end(cause);
  }

  /** Whether its handler has heard of its end. */
  boolean isAbandoned() {
    return abandoned;
  }

  private void start() {
    connection.start(queuePair, () -> port.rail.execute(this::abandon));
  }

  private void proceed(CmEvent event) throws IOException {
    switch (event.type) {
      case ADDR_RESOLVED:
        onHelper(() -> device.resolveRoute(id));
        break;
      case ROUTE_RESOLVED:
        prepareThen(this::connect);
        break;
      case ESTABLISHED:
        loop.execute(connection::onEstablished);
        break;
      case DISCONNECTED:
        loop.execute(() -> connection.onDisconnected(event));
        break;
      case REJECTED:
        throw new CausedException(Code.NOBODY_LISTENS, event.toString(), "");
      default:
        throw new IOException(event.toString());
    }
  }

  /** The first receives must be posted before it connects or accepts. */
  private void prepareThen(Call next) throws IOException {
    try {
      loop.queue.createQueuePair(id, Stream.MAX_SENDS, Stream.MAX_RECEIVES);
    } catch (IOException e) {
      throw CardPort.explained(e);
    }
    loop.execute(() -> connection.postFirstReceives(() -> port.rail.execute(() -> orEnd(next))));
  }

  private void connect() throws IOException {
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
    destroyIfFree();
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
    destroyIfFree();
  }

  /** A cut cable may flush nothing, so only this makes the buffers safe to use again. */
  private void destroyIfFree() {
    if (!abandoned || destroyed || runningCalls > 0 || dialUnanswered) {
      return;
    }
    destroyed = true;
    port.destroy(id);
    loop.execute(
        () -> {
          queuePair.onDestroyed();
          port.rail.execute(() -> port.onDetached(loop));
        });
  }
}
