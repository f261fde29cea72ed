package io.multirail.lab.peers;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.locate.ServiceDirectory;
import io.multirail.rail.Rail;
import io.multirail.security.Security;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The engine, to which one service appears as many peers. */
final class RailsClient implements BlockClient {
  private final List<Advertisement> peers = new ArrayList<>();
  private final Engine engine;

  RailsClient(int peerCount, String serviceHost) throws IOException {
    Settings settings = Confs.rails();
    Advertisement service =
        new ServiceDirectory(settings, Duration.ofMinutes(2))
            .find(serviceHost, Service.STOCK_PORT)
            .join();
    for (int peer = 0; peer < peerCount; peer++) {
      peers.add(asPeer(service, peer));
    }
    engine = Engine.builder(settings, Security.open(Layout.APP_ID)).start();
  }

  @Override
  public Session newSession(Consumer<Arrival> inbox) {
    FetchSession session = engine.newSession();
    FetchListener listener =
        new FetchListener() {
          @Override
          public void onBlock(String blockId, BlockData data) {
            inbox.accept(new Arrival(blockId, data::openStream, data::close));
          }

          @Override
          public void onFailure(List<String> blockIds, FetchException cause) {
            blockIds.forEach(blockId -> inbox.accept(Arrival.failed(blockId, cause)));
          }
        };
    return new Session() {
      @Override
      public void fetch(int peer, String[] blockIds) {
        String executor = Layout.executorId(peer);
        List<String> ids = new ArrayList<>(blockIds.length);
        for (String blockId : blockIds) {
          ids.add(executor + '/' + blockId);
        }
        session.fetch(peers.get(peer), ids, listener);
      }

      @Override
      public void close() {
        session.close();
      }
    };
  }

  @Override
  public void close() {
    engine.close();
  }

  /** The handshake checks the process id, so only the rails' names can tell the peers apart. */
  static Advertisement asPeer(Advertisement service, int peer) {
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    for (Rail rail : service.rails()) {
      ports.put(renamed(rail, rail.name + "-" + peer), service.addressOf(rail).getPort());
    }
    return new Advertisement(service.processId, "peer " + peer, ports);
  }

  private static Rail renamed(Rail rail, String name) {
    return Rail.builder(name, rail.kind, rail.subnet)
        .interfaceName(rail.interfaceName)
        .port(rail.port)
        .bandwidth(rail.bandwidthMbps, rail.bandwidthSource)
        .exclusivity(rail.exclusivity, rail.ranked)
        .latencyMicros(rail.latencyMicros)
        .mtu(rail.mtu)
        .links(rail.links)
        .build();
  }
}
