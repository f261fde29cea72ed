package io.multirail.tcp;

import io.multirail.rail.Rail;
import io.multirail.wire.Advertisement;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A cable on loopback that a test can cut, reset, corrupt or listen in on. */
final class Relay implements AfterEachCallback, Closeable {
  private final Set<ServerSocket> listeners = ConcurrentHashMap.newKeySet();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytesUntilFlip = new AtomicLong(-1);
  private ServerSocketFactory listening = ServerSocketFactory.getDefault();
  private SocketFactory dialling = SocketFactory.getDefault();
  private volatile boolean cut;

  /** Ends each side's stream here, as one who swaps the certificate must. */
  void terminateWith(ServerSocketFactory towardsFetcher, SocketFactory towardsServer) {
    listening = towardsFetcher;
    dialling = towardsServer;
  }

  /** The server, with the matching rails led through this relay. */
  Advertisement before(Advertisement server, Predicate<Rail> relayed) throws IOException {
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    for (Rail rail : server.rails()) {
      InetSocketAddress target = server.addressOf(rail);
      ports.put(rail, relayed.test(rail) ? listenFor(target) : target.getPort());
    }
    return new Advertisement(server.processId, server.name, ports);
  }

  /** While cut, bytes are held back, as TCP would hold them. */
  synchronized void setCut(boolean value) {
    cut = value;
    notifyAll();
  }

  void flipByteFromServerAfter(long bytes) {
    bytesUntilFlip.set(bytes);
  }

  void resetConnections() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    close();
  }

  @Override
  public void close() throws IOException {
    for (ServerSocket listener : listeners) {
      listener.close();
    }
    resetConnections();
    setCut(false);
  }

  private int listenFor(InetSocketAddress target) throws IOException {
    ServerSocket listener = listening.createServerSocket(0, 50, target.getAddress());
    listeners.add(listener);
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            Socket fetcher = listener.accept();
            Socket server = dialling.createSocket(target.getAddress(), target.getPort());
            inBackground(() -> forward(fetcher, server, false));
            inBackground(() -> forward(server, fetcher, true));
          }
        });
    return listener.getLocalPort();
  }

  private void forward(Socket from, Socket to, boolean fromServer) throws Exception {
    sockets.add(from);
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      byte[] bytes = new byte[8 << 10];
      for (int count; (count = in.read(bytes)) > 0; ) {
        awaitMended();
        long flipAt =
            fromServer && bytesUntilFlip.get() >= 0 ? bytesUntilFlip.getAndAdd(-count) : -1;
        if (flipAt >= 0 && flipAt < count) {
          bytes[(int) flipAt] ^= 1;
        }
        to.getOutputStream().write(bytes, 0, count);
      }
    } finally {
      sockets.remove(from);
    }
  }

  private synchronized void awaitMended() throws InterruptedException {
    while (cut) {
      wait();
    }
  }

  private static void inBackground(Job job) {
    Thread thread =
        new Thread(
            () -> {
              try {
                job.run();
              } catch (Exception closed) {
                // A closed socket is how each of these threads ends.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private interface Job {
    void run() throws Exception;
  }
}
