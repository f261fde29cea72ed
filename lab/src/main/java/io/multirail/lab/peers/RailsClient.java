package io.multirail.lab.peers;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.locate.ServiceDirectory;
import io.multirail.security.Security;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
      peers.add(Aliases.of(service, peer));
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
}
