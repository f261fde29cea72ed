package io.multirail.host;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Asks how a TCP connection would go, under all of the host's rules, tables and IPsec policies. It
 * sends no packet. Any thread may call it.
 */
public interface RouteLookup {
  /** To ask with, where the TCP port is not known. */
  int ANY_PORT = 9;

  /** This process will never get an answer. Other failures pass, as a lack of descriptors does. */
  final class UnavailableException extends IOException {
    public UnavailableException(String why) {
      super(why);
    }
  }

  /**
   * The route that such a socket would take.
   *
   * @param from null for a socket that is bound to no address
   * @param interfaceIndex 0 for a socket that is tied to no interface
   */
  Route route(@Nullable InetAddress from, InetSocketAddress to, int interfaceIndex)
      throws IOException;

  /** For a route that leaves the host. */
  boolean isUnderIpsec(Route route, InetSocketAddress to) throws IOException;
}
