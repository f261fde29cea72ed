package io.multirail.engine;

import io.multirail.rail.Rail;
import io.multirail.transport.Connection;
import io.multirail.transport.ConnectionHandler;
import io.multirail.transport.Message;
import io.multirail.transport.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Joins a fetcher to a server of its own thread, without a socket. It cannot send files. */
final class MemoryTransport implements Transport {
  private final Executor later;
  private final Function<Connection, ConnectionHandler> server;

  /** {@code later} runs its tasks in order, and none before it returns. */
  MemoryTransport(Executor later, Function<Connection, ConnectionHandler> server) {
    this.later = later;
    this.server = server;
  }

  @Override
  public int listen(Rail rail, int port, Function<Connection, ConnectionHandler> acceptor) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Connection connect(Rail local, InetSocketAddress remote, ConnectionHandler dialler) {
    ConnectionHandler listener = server.apply(towards(dialler));
    tell(listener::onOpen);
    tell(dialler::onOpen);
    return towards(listener);
  }

  @Override
  public void close() {}

  private Connection towards(ConnectionHandler receiver) {
    return new Connection() {
      @Override
      public void send(Message message) {
        for (Message.Part part : message.parts) {
          tell(() -> receiver.onBytes(((Message.BufferPart) part).bytes()));
        }
        later.execute(message::release);
      }

      @Override
      public void close() {}
    };
  }

  private void tell(Event event) {
    later.execute(
        () -> {
          try {
            event.happen();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private interface Event {
    void happen() throws IOException;
  }
}
