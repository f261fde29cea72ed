package io.multirail.spark.fetch;

import static io.multirail.rail.Cause.Code.BLOCK_UNAVAILABLE;
import static io.multirail.rail.Cause.Code.NO_PATH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.block.FilePlace;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.spark.registry.ExecutorDirectory;
import io.multirail.spark.registry.Listing;
import io.multirail.spark.registry.Registry;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Ledger;
import io.multirail.wire.Advertisement;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.spark.SparkConf;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import scala.Option;

/** The rules for stored blocks, between a scripted engine and a stand-in for Spark's transfer. */
@Timeout(30)
final class StoredFetcherTest {
  private static final String ID = "rdd_1_2";
  private static final BlockHolder PEER = new BlockHolder("b.example", 1, "7");
  private static final Duration LONG = Duration.ofHours(1);
  private static final byte[] BY_RAIL = {1, 2, 3};

  private final ManagedBuffer fromStock = new NioManagedBuffer(ByteBuffer.allocate(5));
  private final Ledger ledger = new Ledger();
  private final List<String> events = new ArrayList<>();
  private RailFetcher shared;

  @Test
  void aBlockIsHandedOverCountedAndFreed() throws IOException, InterruptedException {
    ManagedBuffer block = fetch(true, listener -> listener.onBlock(ID, new Data()));

    assertThat(block.nioByteBuffer()).isEqualTo(ByteBuffer.wrap(BY_RAIL));
    assertThat(ledger.addTo(new ExecutorReport()).bytesByKind)
        .isEqualTo(Map.of(BlockKind.CACHED, 3L));
    assertThat(events).containsExactly("session closed", "block freed");
  }

  @Test
  void deadRailsFallBackOnlyIfAllowed() throws IOException, InterruptedException {
    assertThatIOException()
        .isThrownBy(() -> fetch(false, failing(NO_PATH)))
        .withMessageContainingAll("fallback=false", "b.example");
    assertThat(ledger.addTo(new ExecutorReport()).fallbacks).isEmpty();

    assertThat(fetch(true, failing(NO_PATH))).isSameAs(fromStock);
    assertThat(ledger.addTo(new ExecutorReport()).fallbacks.get(0).bytes).isEqualTo(5);
  }

  @Test
  void aRefusalIsLeftToSparkEvenWithoutFallback() throws IOException, InterruptedException {
    assertThat(fetch(false, failing(BLOCK_UNAVAILABLE))).isSameAs(fromStock);
  }

  @Test
  void anInterruptCancelsTheFetchAndFreesALateBlock() {
    List<FetchListener> asked = new ArrayList<>();
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> fetch(true, asked::add)).isInstanceOf(InterruptedException.class);
    asked.get(0).onBlock(ID, new Data());

    assertThat(events).containsExactly("session closed", "block freed");
  }

  @Test
  void onlyABroadcastPassesRailsThatAreOpening() {
    assertThat(fetcher(true).takes(PEER, "broadcast_1_piece0")).isFalse();
    assertThat(fetcher(true).takes(PEER, ID)).isTrue();
    assertThat(fetcher(false).takes(PEER, "broadcast_1_piece0")).isTrue();
    assertThat(fetcher(false).takes(PEER, "temp_local_1")).isFalse();
  }

  private static Consumer<FetchListener> failing(Code reason) {
    return listener ->
        listener.onFailure(
            List.of(ID), new FetchException(new Cause(reason, "a test"), System.nanoTime()));
  }

  private StoredFetcher fetcher(boolean fallsBack) {
    shared = new RailFetcher(fallsBack, LONG, LONG, Duration.ZERO, ledger, () -> {});
    return new StoredFetcher(
        shared, source -> true, new StoredForms(new SparkConf(false), Option.empty()));
  }

  private ManagedBuffer fetch(boolean fallsBack, Consumer<FetchListener> engine)
      throws IOException, InterruptedException {
    StoredFetcher fetcher = fetcher(fallsBack);
    Registry registry = new Registry();
    registry.publish(Listing.of("7", new Advertisement(UUID.randomUUID(), "peer", Map.of())));
    shared.useRails(() -> new Session(engine), new ExecutorDirectory(registry, LONG, () -> 0));
    return fetcher.fetch(PEER, ID, null, () -> fromStock);
  }

  private final class Session implements FetchSession {
    @Override
    public Map<String, Long> fetchedBytes() {
      return Map.of();
    }

    private final Consumer<FetchListener> engine;

    Session(Consumer<FetchListener> engine) {
      this.engine = engine;
    }

    @Override
    public void fetch(
        Advertisement peer,
        List<String> blockIds,
        Destination destination,
        FetchListener listener) {
      engine.accept(listener);
    }

    @Override
    public void close() {
      events.add("session closed");
    }
  }

  private final class Data implements BlockData {
    @Override
    public long length() {
      return BY_RAIL.length;
    }

    @Override
    public InputStream openStream() {
      return new ByteArrayInputStream(BY_RAIL);
    }

    @Override
    public Optional<ByteBuffer> onHeap() {
      return Optional.of(ByteBuffer.wrap(BY_RAIL));
    }

    @Override
    public Optional<FilePlace> inFile() {
      return Optional.empty();
    }

    @Override
    public void close() {
      events.add("block freed");
    }
  }
}
