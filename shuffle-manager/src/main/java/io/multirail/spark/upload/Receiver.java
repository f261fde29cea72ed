package io.multirail.spark.upload;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.engine.Daemons;
import io.multirail.memory.LruMap;
import io.multirail.serve.Block;
import io.multirail.spark.fetch.BlockHolder;
import io.multirail.spark.fetch.MissedException;
import io.multirail.spark.fetch.PeerRequests;
import io.multirail.spark.fetch.RailFetcher;
import io.multirail.spark.upload.UploadName.Step;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.serializer.Serializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches and stores what other executors offer. A notice only names an executor and a token. All
 * else comes from that executor's rails as the driver lists them, so a stranger can store nothing.
 */
final class Receiver implements AutoCloseable {
  /** The answer to a notice, in place of the bytes that have come so far. */
  static final long STORED = -1;

  private static final Logger LOG = LoggerFactory.getLogger(Receiver.class);
  private static final int THREADS = 16;
  private static final int MAX_WAITING = 1024;

  /** A sender whose notice was slow must hear of the end, and not start another upload. */
  private static final int REMEMBERED = 4 * MAX_WAITING;

  /** One upload. Its thread writes the fields, and disk threads read them. */
  private static final class Arrival {
    volatile @Nullable PeerRequests sender;
    volatile boolean stored;
    volatile @Nullable String failure;
  }

  private final RailFetcher shared;
  private final String ownId;
  private final Store store;
  private final Serializer serializer;
  private final Map<UUID, Arrival> arrivals = new LruMap<>(REMEMBERED);
  private final AtomicLong ended = new AtomicLong();
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING),
          new Daemons("upload"));

  Receiver(RailFetcher shared, String ownId, Store store, Serializer serializer) {
    this.shared = shared;
    this.ownId = ownId;
    this.store = store;
    this.serializer = serializer;
    threads.allowCoreThreadTimeOut(true);
  }

  /** On a disk thread. Starts the upload if it is new, and tells how far it is. */
  Block onNotice(UploadName notice) throws IOException {
    Arrival arrival = arrivalOf(notice);
    if (arrival.failure != null) {
      throw new IOException(arrival.failure);
    }
    PeerRequests sender = arrival.sender;
    // One that waits for a thread gets on with each upload before it.
    long progress = arrival.stored ? STORED : sender == null ? ended.get() : sender.fetchedBytes();
    return Block.ofBytes(ByteBuffer.allocate(Long.BYTES).putLong(0, progress));
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private synchronized Arrival arrivalOf(UploadName notice) throws IOException {
    Arrival known = arrivals.get(notice.token);
    if (known != null) {
      return known;
    }
    Arrival arrival = new Arrival();
    try {
      threads.execute(() -> receive(notice, arrival));
    } catch (RejectedExecutionException e) {
      throw new IOException("it is stopping, or " + MAX_WAITING + " uploads wait already", e);
    }
    arrivals.put(notice.token, arrival);
    return arrival;
  }

  private void receive(UploadName notice, Arrival arrival) {
    try (PeerRequests sender =
        new PeerRequests(shared, new BlockHolder("its host", 0, notice.detail))) {
      arrival.sender = sender;
      try {
        fetchAndStore(sender, notice.token);
        arrival.stored = true;
      } catch (Throwable e) { // Scala throws checked exceptions undeclared.
        LOG.debug("An upload from executor {} failed", notice.detail, e);
        arrival.failure = e.toString();
        if (e instanceof MissedException || e instanceof InterruptedException) {
          return;
        }
      }
      // Only to save the sender the wait for its next notice.
      sender
          .ask(
              UploadName.of(arrival.stored ? Step.STORED : Step.FAILED, notice.token, ""),
              Destination.HEAP)
          .await()
          .close();
    } catch (IOException | InterruptedException e) {
      LOG.debug("Executor {} was not told of its upload's end", notice.detail, e);
    } finally {
      arrival.sender = null;
      ended.incrementAndGet();
    }
  }

  private void fetchAndStore(PeerRequests sender, UUID token) throws Exception {
    long length;
    Upload upload;
    try (BlockData head =
            sender.ask(UploadName.of(Step.HEAD, token, ""), Destination.HEAP).await();
        ObjectInputStream in = new ObjectInputStream(head.openStream())) {
      if (!in.readUTF().equals(ownId)) {
        throw new IOException("the block is offered to another executor");
      }
      length = in.readLong();
      upload = Upload.readFrom(in, serializer.newInstance());
    }
    long storedBytes = store.put(upload, new OfferedBytes(sender, token, length));
    shared.ledger.countFetched(upload.kind(), storedBytes);
  }
}
