package io.multirail.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.multirail.config.Settings;
import io.multirail.locate.AdvertisementPort;
import io.multirail.locate.ServerFacts;
import io.multirail.locate.ServiceDirectory;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class NodeServicesTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Test
  void onlyTheFirstSilentHostIsWaitedFor() throws IOException {
    NodeServices services = servicesWith(Map.of("stallTimeout", "200ms"));
    try (SilentHost first = new SilentHost();
        SilentHost second = new SilentHost()) {
      assertThatIOException()
          .isThrownBy(() -> services.use(first.host(), service -> {}))
          .withMessageContaining("no answer in 600 ms");
      assertThatIOException()
          .isThrownBy(() -> services.use(second.host(), service -> {}))
          .withMessageContaining("Like an earlier host");
    }
  }

  @Test
  @Timeout(20) // A restart would get 30 s.
  void aHostThatFallsSilentGoesToHttpWithoutTheWaitForARestart() throws Exception {
    Advertisement running = new Advertisement(UUID.randomUUID(), "node", Map.of());
    try (var port =
            new AdvertisementPort(
                new InetSocketAddress(LOOPBACK, 0),
                () -> new ServerFacts(running, "0.2.0", List.of(), false));
        ServerSocket silent = new ServerSocket()) {
      NodeServices services =
          servicesWith(Map.of("stallTimeout", "500ms", "servicePort", "" + port.port()));
      NodeServices.Use fallingSilent =
          service -> {
            port.close();
            silent.bind(new InetSocketAddress(LOOPBACK, port.port()));
            throw RailFailure.ofHost(new IOException("no rail"));
          };

      assertThatIOException()
          .isThrownBy(() -> services.use(advertisingOn(port.port()), fallingSilent))
          .withMessageContaining("no answer in 1500 ms");
    }
  }

  @Test
  void deadRailsOfARunningServiceAreNotTakenForARestart() throws IOException {
    NodeServices services = servicesWith(Map.of());
    Advertisement running = new Advertisement(UUID.randomUUID(), "node", Map.of());
    List<Advertisement> tried = new ArrayList<>();
    NodeServices.Use failing =
        service -> {
          tried.add(service);
          throw RailFailure.ofHost(new IOException("no rail"));
        };
    try (var port =
        new AdvertisementPort(
            new InetSocketAddress(LOOPBACK, 0),
            () -> new ServerFacts(running, "0.2.0", List.of(), false))) {
      assertThatIOException()
          .isThrownBy(() -> services.use(advertisingOn(port.port()), failing))
          .withMessage("no rail");
    }
    assertThat(tried).containsExactly(running);
  }

  private static NodeServices servicesWith(Map<String, String> settings) {
    Configuration conf = new Configuration(false);
    conf.setBoolean("yarn.nodemanager.recovery.enabled", true);
    return new NodeServices(Settings.of(settings), conf);
  }

  private static URL advertisingOn(int port) throws IOException {
    return new URL("http://127.0.0.1:" + (port - 1) + "/mapOutput");
  }

  /** Swallows the question on the usual port and on the spare. */
  private static final class SilentHost implements AutoCloseable {
    private ServerSocket usual;
    private ServerSocket spare;

    SilentHost() throws IOException {
      while (spare == null) {
        usual = new ServerSocket(0, 1, LOOPBACK);
        List<Integer> ports =
            ServiceDirectory.advertisementPorts(Settings.of(Map.of()), usual.getLocalPort() - 1);
        try {
          spare = new ServerSocket(ports.get(1), 1, LOOPBACK);
        } catch (BindException taken) {
          usual.close();
        }
      }
    }

    URL host() throws IOException {
      return advertisingOn(usual.getLocalPort());
    }

    @Override
    public void close() throws IOException {
      usual.close();
      spare.close();
    }
  }
}
