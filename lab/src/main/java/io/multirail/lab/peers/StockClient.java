package io.multirail.lab.peers;

import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.ExternalBlockStoreClient;

/** Spark's own client of shuffle services. */
final class StockClient implements BlockClient {
  private static final long REGISTRATION_TIMEOUT_MILLIS = 5000;

  private final ExternalBlockStoreClient client =
      new ExternalBlockStoreClient(Confs.stock(), null, false, REGISTRATION_TIMEOUT_MILLIS);
  private final String[] addresses;

  StockClient(int peers) {
    addresses = IntStream.range(0, peers).mapToObj(Service::addressOf).toArray(String[]::new);
    client.init(Layout.APP_ID);
  }

  @Override
  public Session newSession(Consumer<Arrival> inbox) {
    BlockFetchingListener listener =
        new BlockFetchingListener() {
          @Override
          public void onBlockFetchSuccess(String blockId, ManagedBuffer data) {
            data.retain();
            inbox.accept(new Arrival(blockId, data::createInputStream, data::release));
          }

          @Override
          public void onBlockFetchFailure(String blockId, Throwable cause) {
            inbox.accept(Arrival.failed(blockId, cause));
          }
        };
    return (peer, blockIds) ->
        client.fetchBlocks(
            addresses[peer], Service.STOCK_PORT, Layout.executorId(peer), blockIds, listener, null);
  }

  @Override
  public void close() {
    client.close();
  }
}
