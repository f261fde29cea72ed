package io.multirail.tcp;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.TestBlocks.inMemory;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.FetchSession;
import io.multirail.config.EngineOptions;
import io.multirail.config.Settings;
import io.multirail.contract.Results;
import io.multirail.engine.Engine;
import io.multirail.memory.PagePool;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailState;
import io.multirail.rail.RateLimiter;
import io.multirail.serve.Block;
import io.multirail.serve.ListeningPort;
import io.multirail.serve.Server;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import io.multirail.wire.FrameType;
import io.multirail.wire.TransferFrames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many peers for one fetcher, and many fetchers for one server, over real sockets. */
class CrowdTest extends LoopbackBed {
  private static final Map<String, String> NO_FALLBACK = Map.of("fallback", "false");
  private static final int IN_FLIGHT_BLOCKS = 48;

  @ParameterizedTest
  @ValueSource(ints = {300, 2_000})
  void warmPeersAreNotDialledAgainAndFillAllRails(int count) throws Exception {
    List<Rail> rails = fourRails("");
    AtomicInteger dials = new AtomicInteger();
    ExecutorService disk = Executors.newFixedThreadPool(2);
    try (TcpTransport transport = new TcpTransport(Sockets.best(), null, null, 1)) {
      // One server stands for all peers, which differ in the names of their rails.
      UUID id = UUID.randomUUID();
      Server server =
          new Server(
              new EngineOptions(id, Settings.of(Map.of()), SECURITY, Duration.ofMinutes(2)),
              blocks,
              new PagePool(MIB, 0),
              disk,
              System::nanoTime);
      List<Integer> ports = new ArrayList<>();
      for (Rail rail : rails) {
        ports.add(
            transport.listen(
                rail,
                0,
                accepted -> {
                  dials.incrementAndGet();
                  return server.accept(
                      accepted, new ListeningPort(new LongAdder(), new RateLimiter()));
                }));
      }
      List<Advertisement> peers = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        Map<Rail, Integer> own = new LinkedHashMap<>();
        fourRails("-of-" + i).forEach(rail -> own.put(rail, ports.get(own.size())));
        peers.add(new Advertisement(id, "peer " + i, own));
      }
      Engine fetcher = engines.start(engine(NO_FALLBACK).rails(rails));
      fetchRound(fetcher, peers, 0);
      await().until(() -> dials.get() == usage(fetcher, Usage.Of.OUTGOING_CONNECTIONS));
      int dialsOnceWarm = dials.get();

      fetchRound(fetcher, peers, 1);
      fetchRound(fetcher, peers, 2);

      assertThat(dials).hasValue(dialsOnceWarm);
      assertThat(dialsOnceWarm).isBetween(count, count + count / 2);
      assertThat(fetcher.status().rails)
          .allMatch(rail -> rail.failovers == 0)
          .allMatch(rail -> rail.fetchedBytes > 0.2 * 3 * count * MIB / 2);
      fetcher.close();
    } finally {
      disk.shutdown();
    }
  }

  /** It accepts four times maxConnections, and each client would like eight. */
  @ParameterizedTest
  @ValueSource(ints = {16, 3})
  void aFullServerServesEveryClientAndFailsNoPath(int maxConnections) throws IOException {
    Engine server =
        engines.start(
            engine(Map.of("maxConnections", "" + maxConnections))
                .rails(fourRails(""))
                .source(blocks));
    List<Engine> clients = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      clients.add(engines.start(engine(Map.of("tcp.threads", "1")).rails(fourRails(""))));
    }
    List<String> ids = List.of(blocks.inFile(folder, 0, MIB));

    for (int round = 0; round < 5; round++) {
      List<Results> results =
          clients.stream().map(client -> fetch(client, server.advertisement(), ids)).toList();
      results.forEach(result -> result.expectAll(ids));
    }

    assertThat(clients.stream().flatMap(client -> client.status().rails.stream()))
        .allMatch(rail -> rail.state == RailState.USED && rail.failovers == 0)
        .noneMatch(rail -> rail.reason.isPathFailure());
    await().until(() -> usage(server, Usage.Of.ACCEPTED_CONNECTIONS) <= 4L * maxConnections);
  }

  @Test
  void backloggedClientsOfSmallFilesAreNeverTurnedAwayAndLeaveDescriptorsFree() throws IOException {
    List<String> ids = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      ids.add(blocks.inFile(folder, i, 64 << 10));
    }
    AtomicInteger opens = new AtomicInteger();
    Block.FileOpener counting =
        file -> {
          opens.incrementAndGet();
          return FileChannel.open(file);
        };
    Engine server =
        engines.start(
            engine(Map.of("maxOpenFiles", "1024", "stallTimeout", "60s"))
                .source((app, id) -> Block.ofFile(folder.resolve(id), 0, 64 << 10, counting)));
    List<RawPeer> clients = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      RawPeer client = new RawPeer(server.advertisement()).logIn("app", SECRET);
      clients.add(client);
      client.send(new TransferFrames.Open(0, 0, ids).encode());
    }
    for (RawPeer client : clients) {
      long lease = ((TransferFrames.Opened) client.expect(FrameType.OPENED)).leaseId;
      for (int i = 1; i <= 12; i++) {
        client.send(new TransferFrames.Read(i, lease, 0, 2 * MIB).encode());
      }
    }
    await().until(() -> usage(server, Usage.Of.OPEN_FILES) >= 480);

    clients.stream()
        .map(
            client ->
                CompletableFuture.runAsync(
                    () -> readSlices(client, 12, server), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(opens).as("one open for each file").hasValue(ids.size());
    server.forget("app");
  }

  private static void readSlices(RawPeer client, int count, Engine server) {
    try (client) {
      for (int i = 0; i < count; i++) {
        assertThat(usage(server, Usage.Of.OPEN_FILES)).isLessThanOrEqualTo(512);
        assertThat(client.expect(FrameType.DATA)).isEqualTo(2 * MIB);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** 512 KiB from each peer, in random order, as a reduce task would. */
  private static void fetchRound(Engine fetcher, List<Advertisement> peers, int round) {
    List<Advertisement> order = new ArrayList<>(peers);
    Collections.shuffle(order, new Random(round));
    List<String> ids = List.of(inMemory(round, MIB / 2));
    Results results = new Results();
    try (FetchSession task = fetcher.newSession()) {
      for (int i = 0; i < order.size() + IN_FLIGHT_BLOCKS; i++) {
        if (i >= IN_FLIGHT_BLOCKS) {
          results.expectAll(ids);
        }
        if (i < order.size()) {
          task.fetch(order.get(i), ids, results);
        }
      }
    }
  }

  private static List<Rail> fourRails(String suffix) {
    return IntStream.rangeClosed(2, 5)
        .mapToObj(
            i ->
                Rail.builder("rail" + i + suffix, RailKind.TCP, Cidr.parse("127.0.0." + i + "/32"))
                    .links(2)
                    .build())
        .toList();
  }
}
