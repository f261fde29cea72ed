package io.multirail.locate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.config.Settings;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class AdvertisementInquiryTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final InetSocketAddress ANY_PORT = new InetSocketAddress(LOOPBACK, 0);
  private static final Duration LONG = Duration.ofHours(1);

  private final Advertisement running = new Advertisement(UUID.randomUUID(), "service", Map.of());

  @Test
  void aSilentProgramOnOnePortDoesNotHoldUpTheOther() throws IOException {
    try (var silent = new ServerSocket(0, 1, LOOPBACK);
        var service =
            new AdvertisementPort(
                ANY_PORT, () -> new ServerFacts(running, "0.2.0", List.of(), false))) {
      assertThat(ask(LONG, silent.getLocalPort(), service.port())).isEqualTo(running);
      assertThat(ask(LONG, service.port(), silent.getLocalPort())).isEqualTo(running);
    }
  }

  @Test
  void aHostIsSilentOnlyIfNoPortRefuses() throws IOException {
    Duration brief = Duration.ofMillis(500);
    try (var silent = new ServerSocket(0, 8, LOOPBACK);
        var refusing = new Socket()) {
      refusing.bind(ANY_PORT);
      int mute = silent.getLocalPort();

      assertThatThrownBy(() -> ask(brief, mute, mute)).isInstanceOf(SocketTimeoutException.class);
      assertThatThrownBy(() -> ask(brief, mute, refusing.getLocalPort()))
          .isNotInstanceOf(SocketTimeoutException.class)
          .hasMessageContainingAll(mute + ": no answer in 500 ms", "refused");
    }
  }

  @Test
  void aShortTimeoutBeatsALongStallTimeout() throws IOException {
    try (var silent = new ServerSocket(0, 1, LOOPBACK)) {
      Settings settings =
          Settings.of(Map.of("servicePort", "" + silent.getLocalPort(), "stallTimeout", "30s"));
      var directory = new ServiceDirectory(settings, Duration.ofMillis(50));

      assertThatThrownBy(directory.find("127.0.0.1", 1)::join)
          .hasMessageContaining("no answer in 50 ms");
    }
  }

  @Test
  void theUsualPortComesFirstAndAStatedOneHasNoSpare() {
    Settings defaults = Settings.of(Map.of());
    assertThat(ServiceDirectory.advertisementPorts(defaults, 7337)).containsExactly(7338, 8350);
    assertThat(ServiceDirectory.advertisementPorts(defaults, 65_535)).containsExactly(64_522);
    assertThat(ServiceDirectory.advertisementPorts(Settings.of(Map.of("servicePort", "9")), 7337))
        .containsExactly(9);
  }

  private static Advertisement ask(Duration patience, Integer... ports) throws IOException {
    return new AdvertisementInquiry(task -> new Thread(task).start(), patience)
        .ask("127.0.0.1", List.of(ports));
  }
}
