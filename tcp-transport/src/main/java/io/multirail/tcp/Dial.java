package io.multirail.tcp;

import io.multirail.rail.Egress;
import io.multirail.rail.Rail;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens one connection. A tied socket misses an answer that arrives on another NIC, so where the
 * rail allows it, tied and routed sockets take turns until one connects. The caller keeps the
 * deadline. Confined to the event loop.
 */
final class Dial {
  private static final long FIRST_TURN_MILLIS = 100;

  private final EventLoop loop;
  private final Sockets sockets;
  private final Rail rail;
  private final InetSocketAddress remote;
  private final Consumer<Channel> onOpen;
  private final Consumer<Throwable> onFailure;
  private @Nullable Channel attempt;
  private long turnMillis = FIRST_TURN_MILLIS;

  /** {@code onOpen} owns the socket, and adds its handlers before it becomes active. */
  Dial(
      EventLoop loop,
      Sockets sockets,
      Rail rail,
      InetSocketAddress remote,
      Consumer<Channel> onOpen,
      Consumer<Throwable> onFailure) {
    this.loop = loop;
    this.sockets = sockets;
    this.rail = rail;
    this.remote = remote;
    this.onOpen = onOpen;
    this.onFailure = onFailure;
  }

  void start(OptionalInt typeOfService) {
    if (rail.egress == Egress.NONE) {
      onFailure.accept(SocketErrors.noRoute());
    } else {
      connect(rail.egress == Egress.TIED || rail.egress == Egress.TIED_OR_ROUTED, typeOfService);
    }
  }

  void cancel() {
    Channel socket = attempt;
    attempt = null;
    if (socket != null) {
      socket.unsafe().close(socket.voidPromise());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A turn's end does nothing once the dial is over.
  private void connect(boolean tied, OptionalInt typeOfService) {
    cancel();
    Channel socket;
    try {
      socket = sockets.dialler(rail, tied);
    } catch (ChannelException e) {
      onFailure.accept(SocketErrors.outOf("descriptor"));
      return;
    }
    typeOfService.ifPresent(tos -> socket.config().setOption(ChannelOption.IP_TOS, tos));
    socket.config().setConnectTimeoutMillis(0);
    socket.pipeline().addLast(new Opening());
    boolean takesTurns = rail.egress == Egress.TIED_OR_ROUTED;
    Consumer<Throwable> onError =
        cause -> {
          if (tied && takesTurns) {
            connect(false, typeOfService);
          } else {
            cancel();
            onFailure.accept(SocketErrors.ofDial(cause));
          }
        };
    attempt = socket;
    InetSocketAddress local =
        rail.egress == Egress.ORDINARY ? null : sockets.scoped(rail, rail.address(), 0);
    InetSocketAddress target = sockets.scoped(rail, remote.getAddress(), remote.getPort());
    after(
        loop.register(socket),
        () -> after(socket.connect(target, local), () -> {}, onError),
        onError);
    if (takesTurns && socket.equals(attempt)) {
      loop.schedule(
          () -> {
            if (socket.equals(attempt)) {
              turnMillis *= tied ? 1 : 2;
              connect(!tied, typeOfService);
            }
          },
          turnMillis,
          TimeUnit.MILLISECONDS);
    }
  }

  private void after(ChannelFuture step, Runnable next, Consumer<Throwable> onError) {
    step.addListener(
        done -> {
          if (!step.channel().equals(attempt)) {
            return;
          }
          if (done.isSuccess()) {
            next.run();
          } else {
            onError.accept(done.cause());
          }
        });
  }

  private final class Opening extends ChannelInboundHandlerAdapter {
    @Override
    public void channelActive(ChannelHandlerContext context) {
      if (context.channel().equals(attempt)) {
        attempt = null;
        onOpen.accept(context.channel());
        context.fireChannelActive().pipeline().remove(this);
      }
    }
  }
}
