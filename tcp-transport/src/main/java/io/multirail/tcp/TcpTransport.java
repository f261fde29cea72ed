package io.multirail.tcp;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.rail.Egress;
import io.multirail.rail.Rail;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Transport;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.unix.UnixChannelOption;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All TCP rails of one engine, on one group of event loops. */
final class TcpTransport implements Transport {
  private static final int ARENAS = Math.min(16, Runtime.getRuntime().availableProcessors());
  private static final int PAGE_BYTES = 8 << 10;

  /** Chunks of 1 MiB: the pool holds only headers and staging, as payloads land in place. */
  private static final int PAGES_PER_CHUNK_LOG2 = 7;

  /** Shared, since a pool's chunks live as long as it does. */
  private static final ByteBufAllocator BUFFERS =
      new PooledByteBufAllocator(
          true, ARENAS, ARENAS, PAGE_BYTES, PAGES_PER_CHUNK_LOG2, 64, 8, false);

  private final Sockets sockets;
  private final @Nullable Tls tls;
  private final @Nullable Tls offeredTls;
  private final EventLoopGroup loops;

  /** By rail and address, since an address may move to another rail before the old one closes. */
  private final Map<List<Object>, List<Channel>> listeners = new HashMap<>();

  private final Set<TcpConnection> connections = ConcurrentHashMap.newKeySet();
  private volatile OptionalInt typeOfService = OptionalInt.empty();

  /** With {@code offeredTls} in place of {@code tls}, each dialler chooses whether to encrypt. */
  TcpTransport(Sockets sockets, @Nullable Tls tls, @Nullable Tls offeredTls, int threads) {
    this.sockets = sockets;
    this.tls = tls;
    this.offeredTls = offeredTls;
    loops =
        new MultiThreadIoEventLoopGroup(
            threads, new DefaultThreadFactory("multirail-tcp", true), sockets.ioHandlers());
  }

  @Override
  public synchronized int listen(
      Rail rail, int port, Function<Connection, ConnectionHandler> acceptor) throws IOException {
    sockets.forget(rail);
    if (rail.egress != Egress.TIED_OR_ROUTED || !sockets.canTie()) {
      return portOf(bind(() -> sockets.listener(rail, false), rail, port, acceptor));
    }
    // Two listeners: the kernel prefers the tied one, and the other takes what arrives astray. The
    // port is shared only once it is ours, so that a taken one is still noticed.
    Channel untied = sharingPort(bind(() -> sockets.listener(rail, false), rail, port, acceptor));
    try {
      return portOf(
          bind(() -> sharingPort(sockets.listener(rail, true)), rail, portOf(untied), acceptor));
    } catch (BindException e) {
      release(rail);
      throw e;
    }
  }

  private Channel bind(
      ChannelFactory<ServerChannel> factory,
      Rail rail,
      int port,
      Function<Connection, ConnectionHandler> acceptor)
      throws BindException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channelFactory(factory)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    TcpConnection accepted =
                        new TcpConnection(channel.eventLoop(), sockets, BUFFERS, connections);
                    accepted.accept(
                        marked(channel),
                        tls == null ? null : tls.listening(),
                        offeredTls,
                        acceptor.apply(accepted));
                  }
                })
            .bind(sockets.scoped(rail, rail.address(), port))
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      // On epoll, a taken port is told from other causes only in words that follow the locale.
      throw new BindException("cannot listen on " + rail.name + ": " + bound.cause().getMessage());
    }
    listeners.computeIfAbsent(keyOf(rail), any -> new ArrayList<>()).add(bound.channel());
    return bound.channel();
  }

  private static <C extends Channel> C sharingPort(C listener) {
    listener.config().setOption(UnixChannelOption.SO_REUSEPORT, true);
    return listener;
  }

  private static List<Object> keyOf(Rail rail) {
    return List.of(rail.name, rail.address());
  }

  private static int portOf(Channel listener) {
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  @Override
  public Connection connect(Rail local, InetSocketAddress remote, ConnectionHandler handler) {
    TcpConnection connection = new TcpConnection(loops.next(), sockets, BUFFERS, connections);
    connection.dial(local, remote, typeOfService, tls == null ? null : tls.dialling(), handler);
    return connection;
  }

  @Override
  public synchronized void release(Rail rail) {
    closeAll(listeners.getOrDefault(keyOf(rail), List.of()));
    listeners.remove(keyOf(rail));
    sockets.forget(rail);
  }

  @Override
  public void reconfigure(Settings settings) {
    OptionalInt wanted = settings.get(Keys.TCP_TOS);
    if (!wanted.equals(typeOfService)) {
      typeOfService = wanted;
      connections.forEach(connection -> connection.mark(wanted.orElse(0)));
    }
  }

  private Channel marked(Channel socket) {
    typeOfService.ifPresent(tos -> socket.config().setOption(ChannelOption.IP_TOS, tos));
    return socket;
  }

  private static void closeAll(List<Channel> channels) {
    channels.forEach(listener -> listener.close().awaitUninterruptibly());
  }

  @Override
  public synchronized void close() {
    listeners.values().forEach(TcpTransport::closeAll);
    listeners.clear();
    connections.forEach(TcpConnection::close);
    loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
  }
}
