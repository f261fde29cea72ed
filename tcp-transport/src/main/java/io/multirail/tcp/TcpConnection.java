package io.multirail.tcp;

import io.multirail.rail.Rail;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One socket. Other threads only queue work; all else happens on its event loop. */
final class TcpConnection extends ChannelInboundHandlerAdapter implements Connection {
  /** Opens a TLS handshake. Our own frames open with the top byte of a short length. */
  private static final byte TLS_HANDSHAKE_RECORD = 0x16;

  private final EventLoop loop;
  private final Sockets sockets;
  private final ByteBufAllocator buffers;
  private final Set<TcpConnection> liveConnections;
  private final Queue<Message> outbox = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean flushQueued = new AtomicBoolean();
  private final AtomicBoolean finished = new AtomicBoolean();
  private final Runnable flush = this::flush;
  private volatile byte[] channelBinding = new byte[0];
  private @Nullable ConnectionHandler handler;
  private @Nullable Dial dial;
  private volatile @Nullable Channel channel;
  private @Nullable SslHandler ssl;
  private @Nullable LandingAllocator landing;

  /** Set until the dialler's first byte shows whether it wants TLS. */
  private @Nullable Tls offeredTls;

  TcpConnection(
      EventLoop loop,
      Sockets sockets,
      ByteBufAllocator buffers,
      Set<TcpConnection> liveConnections) {
    this.sockets = sockets;
    this.loop = loop;
    this.buffers = buffers;
    this.liveConnections = liveConnections;
  }

  /** Called on the event loop. */
  void accept(
      Channel accepted,
      @Nullable SslHandler tls,
      @Nullable Tls offered,
      ConnectionHandler receiver) {
    handler = receiver;
    offeredTls = offered;
    liveConnections.add(this);
    attach(accepted, tls);
  }

  void dial(
      Rail local,
      InetSocketAddress remote,
      OptionalInt typeOfService,
      @Nullable SslHandler tls,
      ConnectionHandler receiver) {
    handler = receiver;
    liveConnections.add(this);
    later(
        () -> {
          try {
            dial =
                new Dial(loop, sockets, local, remote, socket -> attach(socket, tls), this::finish);
            dial.start(typeOfService);
          } catch (RuntimeException | Error e) {
            finish(e);
          }
        });
  }

  @Override
  public void send(Message message) {
    outbox.add(message);
    if (flushQueued.compareAndSet(false, true)) {
      later(flush);
    }
  }

  /** Any thread may call it. */
  void mark(int typeOfService) {
    later(
        () -> {
          if (channel != null && channel.isOpen()) {
            channel.config().setOption(ChannelOption.IP_TOS, typeOfService);
          }
        });
  }

  @Override
  public byte[] channelBinding() {
    return channelBinding.clone();
  }

  @Override
  public boolean isEstablished() {
    return channel != null;
  }

  @Override
  public void close() {
    later(() -> finish(null));
  }

  @Override
  public void channelActive(ChannelHandlerContext context) throws IOException {
    if (ssl == null && offeredTls == null && !finished.get()) {
      handler().onOpen();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) throws IOException {
    if (event instanceof SslHandshakeCompletionEvent && ssl != null && !finished.get()) {
      Throwable failure = ((SslHandshakeCompletionEvent) event).cause();
      if (failure != null) {
        throw new IOException("the TLS handshake failed: " + failure, failure);
      }
      channelBinding = Tls.digestOfListenersCertificate(ssl.engine());
      handler().onOpen();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
    ByteBuf bytes = (ByteBuf) message;
    try {
      if (finished.get()) {
        return;
      }
      if (offeredTls != null && divertedToTls(offeredTls, bytes, context.pipeline())) {
        return;
      }
      if (landing != null && landing.isZone(bytes)) {
        handler().onLanded(bytes.readableBytes());
      } else {
        handler().onBytes(bytes.nioBuffer());
      }
    } finally {
      bytes.release();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    finish(null);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    finish(cause);
  }

  private void attach(Channel socket, @Nullable SslHandler tls) {
    channel = socket;
    ssl = tls;
    socket.config().setAllocator(buffers).setOption(ChannelOption.TCP_NODELAY, true);
    if (tls == null) {
      Supplier<@Nullable ByteBuffer> zones = () -> mayLand() ? handler().landingZone() : null;
      landing = new LandingAllocator(zones);
      socket.config().setRecvByteBufAllocator(landing);
      if (sockets.hasLowWaterMark()) {
        socket.pipeline().addLast(new LowWaterMark(zones));
      }
    } else {
      socket.pipeline().addLast(tls, new ChunkedWriteHandler());
    }
    socket.pipeline().addLast(this);
  }

  private boolean mayLand() {
    return !finished.get() && ssl == null && offeredTls == null;
  }

  /** Settles the offer by the first bytes, and hands them to TLS if they are its own. */
  private boolean divertedToTls(Tls offered, ByteBuf first, ChannelPipeline pipeline)
      throws IOException {
    offeredTls = null;
    if (first.getByte(first.readerIndex()) != TLS_HANDSHAKE_RECORD) {
      handler().onOpen();
      return false;
    }
    ssl = offered.listening();
    pipeline.addFirst(ssl, new ChunkedWriteHandler()).fireChannelRead(first.retain());
    return true;
  }

  /** Writes all that is queued, with one flush. */
  private void flush() {
    flushQueued.set(false);
    Channel open = finished.get() ? null : channel;
    for (Message message; (message = outbox.poll()) != null; ) {
      if (open == null) {
        message.release();
      } else {
        MessageWriter.write(message, open, ssl != null, failure -> later(() -> finish(failure)));
      }
    }
    if (open != null) {
      open.flush();
    }
  }

  private void finish(@Nullable Throwable cause) {
    if (!finished.compareAndSet(false, true)) {
      return;
    }
    if (dial != null) {
      dial.cancel();
    }
    if (channel != null && channel.isRegistered()) {
      // Below TLS, whose farewell would wait on a cut cable.
      channel.unsafe().close(channel.voidPromise());
    } else if (channel != null && channel.isOpen()) {
      channel.unsafe().closeForcibly();
    }
    liveConnections.remove(this);
    flush();
    handler().onClosed(cause);
  }

  private void later(Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException transportClosed) {
      GlobalEventExecutor.INSTANCE.execute(
          () -> {
            finish(null);
            flush();
          });
    }
  }

  private ConnectionHandler handler() {
    return Objects.requireNonNull(handler);
  }
}
