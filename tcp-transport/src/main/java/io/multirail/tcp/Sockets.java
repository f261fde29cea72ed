package io.multirail.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.rail.Rail;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.RawUnixChannelOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a rail's sockets: on epoll, where they can be tied to their device, or else on NIO. */
final class Sockets {
  private static final Logger LOG = LoggerFactory.getLogger(Sockets.class);
  private static final int SOL_SOCKET = 1;
  private static final int SO_BINDTODEVICE = 25;
  private static final int IFNAMSIZ = 16;
  private static final RawUnixChannelOption DEVICE =
      new RawUnixChannelOption("SO_BINDTODEVICE", SOL_SOCKET, SO_BINDTODEVICE, IFNAMSIZ);
  private static final String UNTIED =
      "TCP connections cannot be tied to their device ({}), so the routing table chooses the card."
          + " Two cards in one subnet then need a routing rule each; see multirail doctor.";

  private final boolean epoll;
  private final KernelFeatures kernel;
  private final Map<String, Integer> scopes = new ConcurrentHashMap<>();
  private final AtomicBoolean warned = new AtomicBoolean();

  Sockets(boolean epoll, KernelFeatures kernel) {
    this.kernel = kernel;
    this.epoll = epoll;
  }

  static Sockets best() {
    if (Epoll.isAvailable()) {
      LOG.info("TCP rails use epoll");
    } else {
      LOG.warn("TCP rails use NIO. " + UNTIED, Epoll.unavailabilityCause().toString());
    }
    return new Sockets(Epoll.isAvailable(), KernelFeatures.ofThisHost());
  }

  IoHandlerFactory ioHandlers() {
    return epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
  }

  boolean canTie() {
    return epoll;
  }

  boolean hasLowWaterMark() {
    return epoll && kernel.hasSoundLowWaterMark();
  }

  void forget(Rail rail) {
    scopes.remove(rail.interfaceName);
  }

  /** A link-local address lies on the rail's interface, whatever the peer calls that link. */
  InetSocketAddress scoped(Rail rail, InetAddress address, int port) {
    if (!(address instanceof Inet6Address) || !address.isLinkLocalAddress()) {
      return new InetSocketAddress(address, port);
    }
    try {
      int scope = scopes.computeIfAbsent(rail.interfaceName, Sockets::indexOf);
      return new InetSocketAddress(
          Inet6Address.getByAddress(null, address.getAddress(), scope), port);
    } catch (IOException | UncheckedIOException interfaceGone) {
      return new InetSocketAddress(address, port);
    }
  }

  private static int indexOf(String interfaceName) {
    try {
      return Integer.parseInt(
          Files.readString(Path.of("/sys/class/net", interfaceName, "ifindex")).strip());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Channel dialler(Rail rail, boolean tied) {
    Channel socket =
        epoll ? tie(new EpollSocketChannel(familyOf(rail)), rail, tied) : new NioSocketChannel();
    // Closing resets it, or it would hold its TCP port for another minute.
    socket.config().setOption(ChannelOption.SO_LINGER, 0);
    if (epoll && kernel.canBindWithoutPort()) {
      // The port is then chosen on connecting, so one number serves for many peers.
      socket.config().setOption(EpollChannelOption.IP_BIND_ADDRESS_NO_PORT, true);
    }
    return socket;
  }

  /** The connections that it accepts inherit its device. */
  ServerChannel listener(Rail rail, boolean tied) {
    return epoll
        ? tie(new EpollServerSocketChannel(familyOf(rail)), rail, tied)
        : new NioServerSocketChannel();
  }

  private <C extends Channel> C tie(C channel, Rail rail, boolean tied) {
    if (!tied) {
      return channel;
    }
    try {
      ByteBuffer name = ByteBuffer.allocate(IFNAMSIZ).put(rail.interfaceName.getBytes(UTF_8));
      channel.config().setOption(DEVICE, name.clear());
    } catch (ChannelException e) {
      // Before Linux 5.7 this needs CAP_NET_RAW.
      if (warned.compareAndSet(false, true)) {
        LOG.warn(UNTIED, e.getMessage());
      }
    }
    return channel;
  }

  private static SocketProtocolFamily familyOf(Rail rail) {
    return rail.address() instanceof Inet4Address
        ? SocketProtocolFamily.INET
        : SocketProtocolFamily.INET6;
  }
}
