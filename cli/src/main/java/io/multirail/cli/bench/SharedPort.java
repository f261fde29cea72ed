package io.multirail.cli.bench;

import io.multirail.engine.AdvertisementPort;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** One port number, open on several addresses. */
final class SharedPort implements Closeable {
  private static final int MAX_DRAWS = 200;

  @FunctionalInterface
  interface Opener {
    AdvertisementPort open(InetSocketAddress address) throws IOException;
  }

  private final List<AdvertisementPort> ports = new ArrayList<>();

  private SharedPort() {}

  /**
   * @param number 0 for any. The kernel draws one that is free on the first address, and on another
   *     a rail or a lately closed connection may hold it; then it is drawn again.
   */
  static SharedPort open(Collection<InetAddress> addresses, int number, Opener opener)
      throws IOException {
    for (int draw = 1; ; draw++) {
      SharedPort shared = new SharedPort();
      try {
        for (InetAddress address : addresses) {
          int wanted = shared.ports.isEmpty() ? number : shared.number();
          shared.ports.add(opener.open(new InetSocketAddress(address, wanted)));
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

  int number() {
    return ports.get(0).port();
  }

  @Override
  public void close() throws IOException {
    for (AdvertisementPort port : ports) {
      port.close();
    }
  }
}
