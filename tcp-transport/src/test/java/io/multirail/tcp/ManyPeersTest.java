package io.multirail.tcp;

import static io.multirail.contract.Engines.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import io.multirail.block.FetchSession;
import io.multirail.config.EngineOptions;
import io.multirail.config.Settings;
import io.multirail.contract.Engines;
import io.multirail.contract.Results;
import io.multirail.engine.Engine;
import io.multirail.memory.PagePool;
import io.multirail.rail.Rail;
import io.multirail.rail.RateLimiter;
import io.multirail.serve.ListeningPort;
import io.multirail.serve.Server;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The build gives this JVM 64 MiB of direct memory. The peers are on NIO, which covers that too.
 */
class ManyPeersTest extends LoopbackBed {
  private static final int PEERS = 200;
  private static final int TASKS = 4;

  private final List<Server> servers = new ArrayList<>();
  private final PagePool servingPages = new PagePool(4 * MIB, 0);

  @Test
  void withAStalledRailAndCancelledTasksAllIsFreed() throws Exception {
    List<String> ids = List.of(blocks.inFile(folder, 0, 300_000), blocks.inFile(folder, 1, 9_000));
    ExecutorService disk = Executors.newFixedThreadPool(2);
    try (TcpTransport transport =
        new TcpTransport(new Sockets(false, KernelFeatures.ofThisHost()), null, null, 2)) {
      List<Advertisement> peers = new ArrayList<>();
      for (int i = 0; i < PEERS; i++) {
        peers.add(relay.before(serve(transport, disk), RAILS.get(1)::equals));
      }
      Engine fetcher =
          engines.start(
              engine(Map.of("fallback", "false", "idleTimeout", "2s", "maxMemory", "16m")));
      long descriptorsBefore = openDescriptors();
      for (var probe : peers.stream().map(fetcher::probe).toList()) {
        probe.get();
      }
      relay.setCut(true);

      List<Results> results = Stream.generate(Results::new).limit(TASKS).toList();
      List<FetchSession> tasks = Stream.generate(fetcher::newSession).limit(TASKS).toList();
      for (int task = 0; task < TASKS; task++) {
        for (Advertisement peer : peers) {
          tasks.get(task).fetch(peer, ids, results.get(task));
        }
      }
      await().until(() -> results.get(0).pending() > 0);
      tasks.subList(0, TASKS / 2).forEach(FetchSession::close);
      List<String> fromAll = peers.stream().flatMap(peer -> ids.stream()).toList();
      // The last task is read first, as a join would, while the other sits on its blocks.
      results.get(3).expectAll(fromAll);
      results.get(2).expectAll(fromAll);

      assertThat(fetcher.status().usage.get(Usage.Of.SPILLED_BYTES)).isPositive();
      assertThat(fetcher.status().usage.get(Usage.Of.ALLOCATED_BYTES))
          .isLessThanOrEqualTo(16 * MIB);
      relay.setCut(false);
      await()
          .untilAsserted(
              () -> {
                results.forEach(Results::drain);
                servers.forEach(Server::sweep);
                assertThat(fetcher.status().usage).matches(Engines::isAtRest);
                assertThat(servers)
                    .allMatch(server -> server.leaseCount() + server.connectionCount() == 0);
                assertThat(servingPages.reservedBytes()).isZero();
                assertThat(openDescriptors()).isLessThan(descriptorsBefore + 10);
              });
    } finally {
      disk.shutdown();
    }
  }

  private Advertisement serve(TcpTransport transport, Executor disk) throws IOException {
    UUID id = UUID.randomUUID();
    Server server =
        new Server(
            new EngineOptions(id, Settings.of(Map.of()), SECURITY, Duration.ofMinutes(2)),
            blocks,
            servingPages,
            disk,
            System::nanoTime);
    servers.add(server);
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    for (Rail rail : RAILS) {
      ports.put(
          rail,
          transport.listen(
              rail,
              0,
              accepted ->
                  server.accept(accepted, new ListeningPort(new LongAdder(), new RateLimiter()))));
    }
    return new Advertisement(id, "peer " + servers.size(), ports);
  }

  private static long openDescriptors() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }
}
