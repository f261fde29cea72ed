package io.multirail.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.multirail.locate.AdvertisementPort;
import io.multirail.locate.ServerFacts;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class SharedPortTest {
  private static final InetAddress FIRST = new InetSocketAddress("127.0.0.2", 0).getAddress();
  private static final InetAddress SECOND = new InetSocketAddress("127.0.0.3", 0).getAddress();

  private final Advertisement served = new Advertisement(UUID.randomUUID(), "serve", Map.of());
  private final List<AdvertisementPort> opened = new ArrayList<>();

  @Test
  void aNumberThatIsTakenOnTheSecondAddressIsDrawnAgain() throws IOException {
    try (ServerSocket other = new ServerSocket()) {
      SharedPort.Opener unlucky =
          where -> {
            if (where.getPort() != 0 && !other.isBound()) {
              other.bind(where);
            }
            return open(where);
          };
      try (SharedPort shared = SharedPort.open(List.of(FIRST, SECOND), 0, unlucky)) {
        assertThat(shared.number()).isNotEqualTo(other.getLocalPort());
        assertThat(ask(FIRST, shared.number())).isEqualTo(served);
        assertThat(ask(SECOND, shared.number())).isEqualTo(served);
        assertThatIOException().isThrownBy(() -> ask(FIRST, opened.get(0).port()));
      }
    }
  }

  @Test
  void aStatedNumberThatIsTakenFails() throws IOException {
    try (ServerSocket other = new ServerSocket(0, 1, SECOND)) {
      int number = other.getLocalPort();
      assertThatIOException()
          .isThrownBy(() -> SharedPort.open(List.of(FIRST, SECOND), number, this::open))
          .withMessageContaining(":" + number);
      assertThat(opened).hasSizeLessThan(2);
    }
  }

  private AdvertisementPort open(InetSocketAddress where) throws IOException {
    AdvertisementPort port =
        new AdvertisementPort(where, () -> new ServerFacts(served, "0.2.0", List.of(), false));
    opened.add(port);
    return port;
  }

  private static Advertisement ask(InetAddress address, int port) throws IOException {
    return AdvertisementPort.ask(new InetSocketAddress(address, port), Duration.ofSeconds(30))
        .rails;
  }
}
