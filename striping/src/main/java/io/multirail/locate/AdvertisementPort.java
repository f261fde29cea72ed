package io.multirail.locate;

import io.multirail.engine.Engine;
import io.multirail.wire.Advertisement;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A known port that tells whoever connects where a long-lived server's rails are. It reads nothing
 * and gives out no block; a forged answer leads to a peer that fails the handshake.
 */
public final class AdvertisementPort implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(AdvertisementPort.class);
  private static final int MAGIC = 0x4d524144; // "MRAD"
  private static final int MAX_BYTES = 64 << 10;
  private static final int BACKLOG = 1024;

  private final ServerSocket listener = new ServerSocket();
  private final Supplier<ServerFacts> facts;
  private final Thread acceptor = new Thread(this::answerAll, "multirail-advertisement");

  /** Tells of an engine's rails as they are at each question. */
  public static AdvertisementPort of(InetSocketAddress address, Engine engine) throws IOException {
    return new AdvertisementPort(address, () -> ServerFacts.of(engine));
  }

  public AdvertisementPort(InetSocketAddress address, Supplier<ServerFacts> facts)
      throws IOException {
    this.facts = facts;
    try {
      listener.setReuseAddress(true);
      listener.bind(address, BACKLOG);
    } catch (IOException e) {
      listener.close();
      throw new IOException("Cannot advertise rails on " + address + ": " + e.getMessage(), e);
    }
    acceptor.setDaemon(true);
    acceptor.start();
  }

  /** Asks such a port. Blocks for the timeout at most. */
  public static ServerFacts ask(InetSocketAddress address, Duration timeout) throws IOException {
    return ask(new Socket(), address, timeout);
  }

  /**
   * Closes the socket. Another thread may do so first, to end the question.
   *
   * @throws SocketTimeoutException if there was neither an answer nor a refusal
   */
  static ServerFacts ask(Socket socket, InetSocketAddress address, Duration timeout)
      throws IOException {
    try (socket) {
      // One deadline for the whole exchange, which a timeout per read would not give.
      CompletableFuture.delayedExecutor(timeout.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
          .execute(() -> closeQuietly(socket));
      try {
        socket.connect(address);
        DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        return ServerFacts.read(read(in), in);
      } catch (IOException e) {
        String nobody = "No Multirail server answers at " + address + ": ";
        if (socket.isClosed() && e.getClass() == SocketException.class) {
          throw new SocketTimeoutException(nobody + "no answer in " + timeout.toMillis() + " ms");
        }
        throw new IOException(nobody + e, e);
      }
    }
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** The port is free when this returns. */
  @Override
  public void close() throws IOException {
    listener.close();
    try {
      acceptor.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Advertisement read(DataInputStream in) throws IOException {
    int length = in.readInt() == MAGIC ? in.readInt() : -1;
    if (length < 0 || length > MAX_BYTES) {
      throw new ProtocolException("something else listens there");
    }
    return Advertisement.fromBytes(in.readNBytes(length));
  }

  private void answerAll() {
    while (!listener.isClosed()) {
      try (Socket asker = listener.accept()) {
        // With room for the whole answer, an asker that never reads holds nobody up.
        asker.setSendBufferSize(2 * MAX_BYTES);
        asker.getOutputStream().write(encode(facts.get()));
      } catch (IOException e) {
        LOG.debug("An advertisement was not delivered", e);
        LockSupport.parkNanos(1_000_000); // Accepting fails at once while descriptors are short.
      }
    }
  }

  private static byte[] encode(ServerFacts facts) throws IOException {
    ByteArrayOutputStream answer = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(answer);
    byte[] rails = facts.rails.toBytes();
    out.writeInt(MAGIC);
    out.writeInt(rails.length);
    out.write(rails);
    facts.writeAfterRails(out);
    return answer.toByteArray();
  }

  static void closeQuietly(Socket socket) {
    try {
      socket.close();
    } catch (IOException e) {
      LOG.debug("Could not close a socket", e);
    }
  }
}
