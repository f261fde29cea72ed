package io.multirail.rdma;

import io.multirail.engine.Daemons;
import io.multirail.rail.Rail;
import io.multirail.rdma.pool.PinBudget;
import io.multirail.rdma.verbs.Binding;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Streams over InfiniBand, RoCE and iWARP, on threads of their own for each rail in use. */
final class RdmaTransport implements Transport {

  /** For a route look-up or iWARP dial that blocks, and for calls after a transport's close. */
  private static final Executor HELPERS = Executors.newCachedThreadPool(new Daemons("rdma-helper"));

  private final Map<String, RailLoop> loops = new HashMap<>();

  private final Binding binding;
  private final PinBudget budget;
  private final Tuning tuning;
  private boolean closed;

  RdmaTransport(Binding binding, PinBudget budget, Tuning tuning) {
    this.tuning = tuning;
    this.binding = binding;
    this.budget = budget;
  }

  @Override
  public int listen(Rail rail, int port, Function<Connection, ConnectionHandler> acceptor)
      throws IOException {
    RailLoop loop = loopOf(rail);
    CompletableFuture<Integer> bound = new CompletableFuture<>();
    Executor caller = loop.isCurrentThread() ? Runnable::run : loop;
    caller.execute(
        () -> {
          try {
            bound.complete(loop.port(rail.address()).listen(rail.address(), port, acceptor));
          } catch (IOException | RuntimeException | Error e) {
            bound.completeExceptionally(e);
          }
        });
    try {
      return bound.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException) {
        throw (IOException) e.getCause();
      }
      throw e;
    }
  }

  @Override
  public Connection connect(Rail local, InetSocketAddress remote, ConnectionHandler handler) {
    RailLoop loop = loopOf(local);
    RdmaConnection connection = new RdmaConnection(loop, true);
    connection.setHandler(handler);
    loop.execute(() -> dial(loop, local.address(), remote, connection));
    return connection;
  }

  @Override
  public void release(Rail rail) {
    RailLoop loop = loopOf(rail);
    loop.execute(() -> loop.release(rail.address()));
  }

  @Override
  public boolean isListening(Rail rail) {
    return loopOf(rail).isListening(rail.address());
  }

  @Override
  public void close() {
    List<RailLoop> all;
    synchronized (this) {
      closed = true;
      all = List.copyOf(loops.values());
    }
    var stopping = all.stream().map(RailLoop::stop).collect(Collectors.toList());
    if (!TaskThread.isCurrentThreadOne()) {
      stopping.forEach(CompletableFuture::join);
    }
  }

  private static void dial(
      RailLoop loop, InetAddress local, InetSocketAddress remote, RdmaConnection connection) {
    try {
      if (remote.isUnresolved()) {
        throw new IOException(remote + " has no address");
      }
      loop.port(local).turns.dial(local, remote, connection);
    } catch (IOException | RuntimeException e) {
      connection.failToStart(e);
    }
  }

  private synchronized RailLoop loopOf(Rail rail) {
    RailLoop loop = loops.get(rail.name);
    if (loop == null) {
      loop = new RailLoop(rail, binding, budget, tuning, HELPERS, this::rebalance);
      loops.put(rail.name, loop);
      if (closed) {
        var unused = loop.stop();
      }
      loop.start();
    }
    return loop;
  }

  /** The rails that were open give up part of their pools for a new one. */
  private synchronized void rebalance() {
    loops.values().forEach(loop -> loop.execute(loop::rebalance));
  }
}
