package io.multirail.cli.serve;

import io.multirail.locate.AdvertisementPort;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One port number, open on several addresses. */
final class SharedPort implements Closeable {
  private static final int MAX_DRAWS = 200;

  @FunctionalInterface
  interface Opener {
    AdvertisementPort open(InetSocketAddress address) throws IOException;
  }

  private final Map<InetAddress, AdvertisementPort> ports = new LinkedHashMap<>();
  private final Opener opener;
  private int number;

  private SharedPort(int number, Opener opener) {
    this.number = number;
    this.opener = opener;
  }

  /**
   * @param number 0 for any. The kernel draws one that is free on the first address, and on another
   *     a rail or a lately closed connection may hold it; then it is drawn again.
   */
  static SharedPort open(Collection<InetAddress> addresses, int number, Opener opener)
      throws IOException {
    for (int draw = 1; ; draw++) {
      SharedPort shared = new SharedPort(number, opener);
      try {
        for (InetAddress address : addresses) {
          shared.add(address);
        }
        return shared;
      } catch (IOException e) {
        shared.close();
        boolean drawn = number == 0 && !shared.ports.isEmpty();
        if (!drawn || !(e.getCause() instanceof BindException) || draw == MAX_DRAWS) {
          throw e;
        }
      }
    }
  }

  Set<InetAddress> addresses() {
    return ports.keySet();
  }

  int number() {
    return number;
  }

  /** Opens and closes to match, and returns why any address would not open. */
  List<String> moveTo(Collection<InetAddress> addresses) throws IOException {
    for (InetAddress old : List.copyOf(ports.keySet())) {
      if (!addresses.contains(old)) {
        ports.remove(old).close();
      }
    }
    List<String> refusals = new ArrayList<>();
    for (InetAddress address : addresses) {
      try {
        add(address);
      } catch (IOException e) {
        refusals.add(String.valueOf(e.getMessage()));
      }
    }
    return refusals;
  }

  private void add(InetAddress address) throws IOException {
    if (!ports.containsKey(address)) {
      AdvertisementPort port = opener.open(new InetSocketAddress(address, number));
      ports.put(address, port);
      number = port.port();
    }
  }

  @Override
  public void close() throws IOException {
    for (AdvertisementPort port : ports.values()) {
      port.close();
    }
  }
}
