package io.multirail.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import java.util.HashSet;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the transport asks of a kernel that is older than the one that it runs on here. */
class OldKernelTest {
  @ParameterizedTest
  @CsvSource({
    "3.10.0-1160.el7.x86_64, false, false",
    "4.14.355-275.amzn2, false, true",
    "4.18.0-553.el8_10.x86_64, true, true",
    "5.4.0, true, true",
    "10.0, true, true",
    "unknown, false, false"
  })
  void anOptionIsSetOnlyWhereItWorks(
      String release, boolean lowWaterMark, boolean bindsWithoutPort) {
    Epoll.ensureAvailability();
    Sockets sockets = new Sockets(true, new KernelFeatures(release));
    Channel socket = sockets.dialler(TcpContractTest.RAILS.get(0), false);
    try {
      assertThat(socket.config().getOption(EpollChannelOption.IP_BIND_ADDRESS_NO_PORT))
          .isEqualTo(bindsWithoutPort);
      EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, sockets.ioHandlers());
      new TcpConnection(loops.next(), sockets, ByteBufAllocator.DEFAULT, new HashSet<>())
          .accept(socket, null, null, null);
      assertThat(socket.pipeline().get(LowWaterMark.class) != null).isEqualTo(lowWaterMark);
      loops.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    } finally {
      socket.unsafe().closeForcibly();
    }
  }
}
