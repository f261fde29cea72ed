package io.multirail.tcp;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.rail.Rail;
import io.multirail.transport.ConnectionHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class LowWaterMarkTest {
  /** Or the watchdog would take a slow path for a dead one. */
  @Test
  void bytesLandThoughTheyNeverFillTheZone() throws IOException, InterruptedException {
    Rail rail = TcpContractTest.RAILS.get(0);
    Semaphore landedBytes = new Semaphore(0);
    try (TcpTransport transport = new TcpTransport(Sockets.best(), null, null, 1);
        ServerSocket listener = new ServerSocket(0, 1, rail.address())) {
      transport.connect(
          rail, (InetSocketAddress) listener.getLocalSocketAddress(), new Lander(landedBytes));
      try (Socket sender = listener.accept()) {
        for (int round = 0; round < 5; round++) {
          sender.getOutputStream().write(new byte[100]);

          assertThat(landedBytes.tryAcquire(100, 30, SECONDS)).as("round %d", round).isTrue();
        }
      }
    }
  }

  private record Lander(Semaphore landedBytes) implements ConnectionHandler {
    @Override
    public ByteBuffer landingZone() {
      return ByteBuffer.allocateDirect(32 << 10);
    }

    @Override
    public void onLanded(int bytes) {
      landedBytes.release(bytes);
    }

    @Override
    public void onOpen() {}

    @Override
    public void onBytes(ByteBuffer bytes) {}

    @Override
    public void onClosed(@Nullable Throwable cause) {}
  }
}
