package io.multirail.tcp;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.unix.IntegerUnixChannelOption;
import java.nio.ByteBuffer;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * In mid-payload, has the kernel wake the event loop once a landing zone can be filled, and not for
 * every packet. Those bytes are sure to come, so nothing waits longer for it. Confined to the event
 * loop.
 */
final class LowWaterMark extends ChannelInboundHandlerAdapter {
  private static final int SOL_SOCKET = 1;
  private static final int SO_RCVLOWAT = 18;
  private static final ChannelOption<Integer> MARK =
      new IntegerUnixChannelOption("SO_RCVLOWAT", SOL_SOCKET, SO_RCVLOWAT);

  /** Then the mark is lifted, since the engine tells a slow path from a dead one by its bytes. */
  private static final int MAX_WAIT_MILLIS = 20;

  private final Supplier<@Nullable ByteBuffer> zones;
  private int markBytes = 1;
  private boolean liftDue;

  LowWaterMark(Supplier<@Nullable ByteBuffer> zones) {
    this.zones = zones;
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    Channel channel = context.channel();
    ByteBuffer zone = zones.get();
    set(channel, zone == null ? 1 : zone.remaining());
    if (markBytes > 1 && !liftDue) {
      liftDue = true;
      Future<?> unused =
          context.executor().schedule(() -> lift(channel), MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    }
    context.fireChannelReadComplete();
  }

  private void lift(Channel channel) {
    liftDue = false;
    set(channel, 1);
  }

  private void set(Channel channel, int bytes) {
    if (bytes != markBytes && channel.isOpen() && channel.config().setOption(MARK, bytes)) {
      markBytes = bytes;
    }
  }
}
