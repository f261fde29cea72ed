package io.multirail.spark.service;

import static io.multirail.spark.service.Node.HOST;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.engine.Engine;
import io.multirail.locate.ServiceDirectory;
import io.multirail.security.Security;
import io.multirail.spark.fetch.PeerDirectory;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ServicePeersTest {
  private static final Duration LIMIT = Duration.ofSeconds(60);
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Advertisement EXECUTOR = new Advertisement(UUID.randomUUID(), "", Map.of());

  private final AtomicLong nanos = new AtomicLong();
  private Node node;
  private int port;

  @BeforeEach
  void reservePort(@TempDir Path directory) throws IOException {
    node = new Node(directory);
    port = node.stockPort();
  }

  @AfterEach
  void stopService() throws IOException {
    node.close();
  }

  @Test
  void aStockServiceFailsWithoutWaitingAndSaysWhy() {
    assertThat(peers(Duration.ZERO).find(HOST, port, "1"))
        .failsWithin(LIMIT)
        .withThrowableThat()
        .withMessageContainingAll("not a MultirailShuffleService", ":" + (port + 1), "refused");
  }

  @Test
  void withoutFallbackAFetchOutwaitsARestart() throws Exception {
    ServicePeers peers = peers(PATIENCE);
    node.start(Map.of());
    Advertisement before = peers.find(HOST, port, "1").join();
    node.stop();

    CompletableFuture<Advertisement> after = peers.findAgain(HOST, port, "1");
    node.start(Map.of());

    assertThat(after).succeedsWithin(LIMIT).isEqualTo(node.advertisement()).isNotEqualTo(before);
  }

  @Test
  void aServiceIsFoundWhenAnotherHasItsUsualPort() throws Exception {
    try (ServerSocket neighbour = new ServerSocket()) {
      neighbour.bind(Node.address(port + 1));
      node.addMapOutput("app", "1", "a block");
      node.start(Map.of());

      Advertisement found = peers(Duration.ZERO).find(HOST, port, "1").join();

      Engine client = node.client(Security.open("app"));
      assertThat(Fetch.of(client, found, "1/shuffle_5_7_0").text()).isEqualTo("a block");
    }
  }

  @Test
  void aPortThatIsPromisedToAnotherServiceStaysFree() throws Exception {
    try (ServiceRails rails =
            new ServiceRails(
                Node.SETTINGS,
                Node.conf(Map.of()),
                Node.address(port),
                node.handler,
                null,
                Set.of(port + 1),
                "");
        ServerSocket later = new ServerSocket()) {
      later.bind(Node.address(port + 1));

      assertThat(peers(Duration.ZERO).find(HOST, port, "1").join().rails()).hasSize(2);
    }
  }

  @Test
  void theWaitEnds() {
    CompletableFuture<Advertisement> answer = peers(PATIENCE).find(HOST, port, "1");
    nanos.addAndGet(PATIENCE.toNanos());
    assertThat(answer).failsWithin(LIMIT).withThrowableThat().withMessageContaining("is down");
  }

  @Test
  void withFallbackAServiceIsAskedAgainOnlyAtIntervals() throws Exception {
    ServicePeers peers = peers(Duration.ZERO);
    node.start(Map.of());
    Advertisement first = peers.find(HOST, port, "1").join();
    assertThat(peers.findAgain(HOST, port, "1").join()).isEqualTo(first);
    node.stop();
    node.start(Map.of());

    assertThat(peers.findAgain(HOST, port, "1").join()).isEqualTo(first);
    nanos.addAndGet(ServicePeers.RECHECK_INTERVAL.toNanos());
    assertThat(peers.findAgain(HOST, port, "1").join()).isEqualTo(node.advertisement());
  }

  @Test
  void aMigratedBlockComesFromItsExecutor() {
    ServicePeers peers = peers(Duration.ZERO);
    int executorsPort = port - 1;
    assertThat(peers.find(HOST, executorsPort, "1")).isCompletedWithValue(EXECUTOR);
    assertThat(peers.findAgain(HOST, executorsPort, "1")).isCompletedWithValue(EXECUTOR);
    assertThat(peers.idPrefix(executorsPort, "1")).isEmpty();
    assertThat(peers.idPrefix(port, "1")).isEqualTo("1/");
  }

  private ServicePeers peers(Duration patience) {
    PeerDirectory executors =
        new PeerDirectory() {
          @Override
          public CompletableFuture<Advertisement> find(String host, int port, String executorId) {
            return CompletableFuture.completedFuture(EXECUTOR);
          }

          @Override
          public CompletableFuture<Advertisement> findAgain(String host, int port, String id) {
            return find(host, port, id);
          }
        };
    return new ServicePeers(
        new ServiceDirectory(Node.SETTINGS, Duration.ofMinutes(1)),
        port,
        executors,
        patience,
        nanos::get);
  }
}
