package io.multirail.cli.peers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.cli.host.TestData;
import io.multirail.engine.Engine;
import io.multirail.status.RailSnapshot;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Times fetches from one peer through one engine. It never reads the bytes that arrive. */
public final class Meter {
  private static final int BYTES_IN_FLIGHT = 64 << 20;
  private static final int MIN_FETCHES_IN_FLIGHT = 3;
  private static final int MAX_FETCHES_IN_FLIGHT = 64;
  private static final int POLL_MILLIS = 2;

  private final Engine engine;
  private final Advertisement peer;
  private final long periodNanos;

  public Meter(Engine engine, Advertisement peer, Duration period) {
    this.engine = engine;
    this.peer = peer;
    this.periodNanos = period.toNanos();
  }

  /** The median time from asking for a block to having all of it, one block at a time. */
  public long latencyMicros(int bytes) throws IOException, InterruptedException {
    List<Long> samples = new ArrayList<>();
    try (Window window = new Window(1)) {
      window.roundTrip(1); // Connects, and waits out what an earlier measurement left under way.
      long start = System.nanoTime();
      do {
        samples.add(window.roundTrip(bytes));
      } while (System.nanoTime() - start < periodNanos / 4);
    }
    Collections.sort(samples);
    return samples.get(samples.size() / 2) / 1000;
  }

  /** Payload Mbit/s on each local rail, with enough fetches in flight to keep all of them busy. */
  public Map<String, Double> mbpsByRail(int bytes) throws IOException, InterruptedException {
    int fetches = Math.min(MAX_FETCHES_IN_FLIGHT, BYTES_IN_FLIGHT / bytes);
    Map<String, Rate> rates = new LinkedHashMap<>();
    try (Window window = new Window(Math.max(MIN_FETCHES_IN_FLIGHT, fetches))) {
      long nextPoll = System.nanoTime() + periodNanos / 4;
      boolean done = false;
      while (!done) {
        window.refill(bytes);
        long now = System.nanoTime();
        if (now - nextPoll >= 0) {
          nextPoll = now + MILLISECONDS.toNanos(POLL_MILLIS);
          for (RailSnapshot rail : engine.rails()) {
            rates.computeIfAbsent(rail.name, name -> new Rate()).observe(now, rail.fetchedBytes);
          }
          // By the counters' steps, or a server that is slow to begin would be rated by its first
          // burst.
          done = rates.values().stream().anyMatch(rate -> rate.spanNanos() >= periodNanos);
        }
      }
    }
    Map<String, Double> mbps = new LinkedHashMap<>();
    rates.forEach((name, rate) -> mbps.put(name, rate.mbps()));
    return mbps;
  }

  /** A bounded number of fetches in flight. Transport threads call the listener's methods. */
  private final class Window implements FetchListener, AutoCloseable {
    private final FetchSession session = engine.newSession();
    private final Semaphore room;
    private volatile @Nullable FetchException failure;

    Window(int fetches) {
      room = new Semaphore(fetches);
    }

    /** Starts a fetch if there is room for one soon. */
    void refill(int bytes) throws IOException, InterruptedException {
      if (room.tryAcquire(POLL_MILLIS, MILLISECONDS)) {
        fetch(bytes);
      }
    }

    /** For a window of one. Returns nanoseconds. */
    long roundTrip(int bytes) throws IOException, InterruptedException {
      room.drainPermits();
      long start = System.nanoTime();
      fetch(bytes);
      room.acquire();
      long nanos = System.nanoTime() - start;
      checkFailure();
      return nanos;
    }

    private void fetch(int bytes) throws IOException {
      checkFailure();
      session.fetch(peer, List.of(TestData.blockId(bytes)), this);
    }

    private void checkFailure() throws IOException {
      FetchException cause = failure;
      if (cause != null) {
        throw cause;
      }
    }

    @Override
    public void onBlock(String blockId, BlockData data) {
      data.close();
      room.release();
    }

    @Override
    public void onFailure(List<String> blockIds, FetchException cause) {
      failure = cause;
      room.release();
    }

    @Override
    public void close() {
      session.close();
    }
  }
}
