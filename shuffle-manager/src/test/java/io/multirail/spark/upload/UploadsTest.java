package io.multirail.spark.upload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.security.Security;
import io.multirail.serve.Block;
import io.multirail.spark.fetch.BlockHolder;
import io.multirail.spark.fetch.RailFetcher;
import io.multirail.spark.registry.ExecutorDirectory;
import io.multirail.spark.registry.Listing;
import io.multirail.spark.registry.Registry;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Ledger;
import io.multirail.spark.serve.StoredBytes;
import io.multirail.spark.upload.UploadName.Step;
import io.multirail.status.Usage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.SparkConf;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;
import scala.reflect.ClassTag$;

/** Real engines on loopback, with a stand-in for Spark's block store. */
@Timeout(60)
final class UploadsTest {
  private static final Duration PEER_TIMEOUT = Duration.ofSeconds(2);
  private static final Upload UPLOAD =
      new Upload(
          new RDDBlockId(1, 2),
          StorageLevel.DISK_ONLY(),
          ClassTag$.MODULE$.apply(String.class),
          List.of(Option.apply(7L), true));

  private final Registry registry = new Registry();
  private final List<End> executors = new ArrayList<>();
  private final List<byte[]> stored = new CopyOnWriteArrayList<>();
  private final List<Block.Copier> offeredMemory = new CopyOnWriteArrayList<>();
  private volatile Store store =
      (upload, bytes) -> {
        stored.add(bytes.readAllBytes());
        return bytes.length;
      };
  private int stockUploads;

  @AfterEach
  void stop() {
    executors.forEach(
        each -> {
          each.uploads.close();
          each.engine.close();
        });
  }

  @Test
  void blocksOfAnySizeAreStoredOnceAndWhole() throws Exception {
    End sender = start("1", false);
    End receiver = start("2", false);
    Random random = new Random(1);
    int piece = OfferedBytes.PIECE_BYTES;
    long sum = 0;

    for (int size : new int[] {0, 1, 70_000, piece - 1, piece, piece + 1, 5 * piece + 3}) {
      byte[] block = new byte[size];
      random.nextBytes(block);
      sender.send("2", block);
      assertThat(stored).hasSize(1);
      assertThat(Arrays.mismatch(stored.remove(0), block)).isEqualTo(-1);
      sum += size;
    }

    assertThat(receiver.report().bytesByKind).isEqualTo(Map.of(BlockKind.REPLICA, sum));
    assertThat(receiver.engine.status().rails)
        .filteredOn(rail -> rail.fetchedBytes > piece / 8)
        .hasSize(2);
    await().until(() -> receiver.engine.status().usage.get(Usage.Of.MEMORY_BYTES) == 0);
  }

  @Test
  void whatSparkSaysOfTheBlockArrivesWithIt() throws Exception {
    List<Upload> seen = new CopyOnWriteArrayList<>();
    store =
        (upload, bytes) -> {
          seen.add(upload);
          return 0;
        };
    start("2", false);

    start("1", false).send("2", new byte[1]);

    assertThat(seen)
        .singleElement()
        .matches(
            got ->
                got.id.equals(UPLOAD.id)
                    && got.level.equals(UPLOAD.level)
                    && got.type.equals(UPLOAD.type)
                    && got.more.equals(UPLOAD.more));
  }

  @Test
  void aRefusalGoesToSparkOrKeepsItsWords() throws Exception {
    store =
        (upload, bytes) -> {
          throw new IllegalStateException("BlockSavedOnDecommissionedBlockManagerException");
        };
    start("2", false);
    End lenient = start("1", true);

    lenient.send("2", new byte[5]);
    assertThatIOException()
        .isThrownBy(() -> start("3", false).send("2", new byte[5]))
        .withMessageContainingAll(
            "fallback=false", "BlockSavedOnDecommissionedBlockManagerException");

    assertThat(stockUploads).isOne();
    assertThat(lenient.report().stockBytesByKind).isEqualTo(Map.of(BlockKind.REPLICA, 5L));
    assertThat(lenient.report().fallbacks)
        .singleElement()
        .matches(each -> each.code.equals("not_stored") && each.bytes == 5);
  }

  @Test
  void aStuckReceiverHoldsAFewPiecesAndLosesTheUploadAtItsDeadline() throws Exception {
    CountDownLatch givenUp = new CountDownLatch(1);
    CompletableFuture<Throwable> outcome = new CompletableFuture<>();
    store =
        (upload, bytes) -> {
          try (bytes) {
            bytes.read();
            givenUp.await();
            outcome.complete(catchThrowable(bytes::readAllBytes));
          }
          throw new IOException();
        };
    End receiver = start("2", true);

    start("1", true).send("2", new byte[10 * OfferedBytes.PIECE_BYTES]);

    assertThat(stockUploads).isOne();
    assertThat(receiver.engine.status().usage.get(Usage.Of.MEMORY_BYTES)).isBetween(1L, 17L << 20);
    assertThatIOException()
        .isThrownBy(() -> offeredMemory.get(0).fill(0, ByteBuffer.allocate(1)))
        .withMessage("the upload has ended");
    givenUp.countDown();
    assertThat(outcome.join()).hasMessageContaining("nothing is offered");
    await().until(() -> receiver.engine.status().usage.get(Usage.Of.MEMORY_BYTES) == 0);
  }

  @Test
  void aReceiverThatEndsInMidUploadLeavesTheBlockToSpark() throws Exception {
    End receiver = start("2", true);
    store =
        (upload, bytes) -> {
          bytes.read();
          receiver.engine.close();
          return bytes.readAllBytes().length;
        };

    start("1", true).send("2", new byte[10 * OfferedBytes.PIECE_BYTES]);

    assertThat(stockUploads).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "a stranger"})
  void aNoticeStoresNothingUnlessAListedExecutorOffersIt(String named) throws IOException {
    start("1", false);
    End receiver = start("2", false);
    String notice = UploadName.of(Step.NOTICE, UUID.randomUUID(), named);

    await()
        .until(
            () ->
                catchThrowable(() -> receiver.uploads.find("app", notice)) instanceof IOException);

    assertThat(stored).isEmpty();
  }

  private End start(String id, boolean fallsBack) throws IOException {
    End executor = new End(id, fallsBack);
    executors.add(executor);
    return executor;
  }

  private final class End {
    final Ledger ledger = new Ledger();
    final Uploads uploads;
    final Engine engine;

    End(String id, boolean fallsBack) throws IOException {
      RailFetcher fetcher =
          new RailFetcher(fallsBack, PEER_TIMEOUT, PEER_TIMEOUT, Duration.ZERO, ledger, () -> {});
      JavaSerializer serializer = new JavaSerializer(new SparkConf(false));
      uploads =
          new Uploads(
              new Sender(fetcher, id, any -> true, this::blockOf, serializer),
              new Receiver(fetcher, id, (upload, bytes) -> store.put(upload, bytes), serializer));
      Settings settings =
          Settings.of(
              Map.of(
                  "include",
                  "127.0.0.2,127.0.0.3",
                  "scheduler",
                  "weighted",
                  "fallback",
                  "" + fallsBack));
      engine = Engine.builder(settings, Security.open("app")).source(uploads).start();
      registry.publish(Listing.of(id, engine.advertisement()));
      fetcher.useRails(
          engine::newSession, new ExecutorDirectory(registry, PEER_TIMEOUT, System::nanoTime));
    }

    void send(String receiver, byte[] block) throws IOException, InterruptedException {
      uploads.sender.send(
          new BlockHolder("localhost", 1, receiver),
          UPLOAD,
          new NioManagedBuffer(ByteBuffer.wrap(block)),
          () -> stockUploads++);
    }

    ExecutorReport report() {
      return ledger.addTo(new ExecutorReport());
    }

    private Block blockOf(BlockId id, ManagedBuffer data, StoredBytes.Guard guard)
        throws IOException {
      byte[] bytes = data.nioByteBuffer().array();
      Block.Copier copier =
          guard.around(null, (offset, into) -> into.put(bytes, (int) offset, into.remaining()));
      offeredMemory.add(copier);
      return Block.ofCopies(bytes.length, copier);
    }
  }
}
