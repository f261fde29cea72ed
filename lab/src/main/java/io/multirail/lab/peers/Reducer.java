package io.multirail.lab.peers;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toCollection;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** One task thread's reduce tasks, which fetch and read as Spark's iterator does. */
final class Reducer {
  /** Spark's default for {@code spark.reducer.maxSizeInFlight}. */
  static final long MAX_BYTES_IN_FLIGHT = 48L << 20;

  private static final int PATIENCE_SECONDS = 30;

  private final BlockClient client;
  private final Layout layout;
  private final Random random;
  private final Stamps stamps;
  private int reducer;

  Reducer(BlockClient client, Layout layout, int number) {
    this.client = client;
    this.layout = layout;
    random = new Random(number);
    stamps = new Stamps(layout.blockBytes);
    reducer = number;
  }

  /**
   * Reads the next reducer's batch from each of the first {@code peers}, and returns the bytes
   * read. Once {@code goOn} is false it asks no further peer, but reads what it has asked for.
   */
  long runTask(int peers, BooleanSupplier goOn) throws IOException, InterruptedException {
    reducer = (reducer + 1) % layout.reducers;
    List<Integer> order = IntStream.range(0, peers).boxed().collect(toCollection(ArrayList::new));
    Collections.shuffle(order, random);
    BlockingQueue<Arrival> inbox = new LinkedBlockingQueue<>();
    BitSet awaitedMaps = new BitSet();
    int asked = 0;
    long bytesRead = 0;
    try (BlockClient.Session session = client.newSession(inbox::add)) {
      while (true) {
        while (asked < peers
            && (asked + 1) * layout.batchBytes() - bytesRead <= MAX_BYTES_IN_FLIGHT
            && goOn.getAsBoolean()) {
          ask(session, order.get(asked++), awaitedMaps);
        }
        if (bytesRead == asked * layout.batchBytes()) {
          return bytesRead;
        }
        readNext(inbox, awaitedMaps);
        bytesRead += layout.blockBytes;
      }
    }
  }

  private void ask(BlockClient.Session session, int peer, BitSet awaitedMaps) {
    String[] blockIds = new String[layout.mapsPerPeer];
    for (int i = 0; i < blockIds.length; i++) {
      int map = layout.mapId(peer, i);
      awaitedMaps.set(map);
      blockIds[i] = Layout.blockId(map, reducer);
    }
    session.fetch(peer, blockIds);
  }

  private void readNext(BlockingQueue<Arrival> inbox, BitSet awaitedMaps)
      throws IOException, InterruptedException {
    Arrival arrival = inbox.poll(PATIENCE_SECONDS, SECONDS);
    if (arrival == null) {
      throw new IOException("No block came for " + PATIENCE_SECONDS + " s");
    }
    try (arrival;
        InputStream in = arrival.content.open()) {
      int map = Layout.mapOf(arrival.blockId);
      if (!awaitedMaps.get(map)) {
        throw new IOException(arrival.blockId + " came twice, or was never asked for");
      }
      awaitedMaps.clear(map);
      stamps.check(in, map, reducer);
    }
  }
}
