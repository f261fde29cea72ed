package io.multirail.spark.seam;

import com.codahale.metrics.MetricSet;
import io.multirail.spark.briefing.Briefings;
import io.multirail.spark.fetch.BlockHolder;
import io.multirail.spark.fetch.RailFetcher;
import io.multirail.spark.fetch.StoredFetcher;
import io.multirail.spark.fetch.TaskClients;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.Ledger;
import io.multirail.spark.upload.Sender;
import io.multirail.spark.upload.Upload;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.network.BlockDataManager;
import org.apache.spark.network.BlockTransferService;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.BlockPushingListener;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.MergeFinalizerListener;
import org.apache.spark.network.shuffle.MergedBlocksMetaListener;
import org.apache.spark.network.shuffle.checksum.Cause;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.concurrent.Await;
import scala.concurrent.Future;
import scala.concurrent.Future$;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/**
 * Stands in for both of a block manager's clients. It takes the blocks that the rails can carry,
 * counts the others, and hands on everything else. Any thread may call it.
 */
final class RailTransfer extends BlockTransferService {
  private final BlockTransferService service;
  private final BlockStoreClient client;
  private final TaskClients tasks;
  private final StoredFetcher stored;
  private final Briefings briefings;
  private final Sender uploads;
  private final Ledger ledger;

  /**
   * @param client the same as {@code service}, unless there is a shuffle service
   */
  RailTransfer(
      BlockTransferService service,
      BlockStoreClient client,
      RailFetcher fetcher,
      StoredFetcher stored,
      Briefings briefings,
      Sender uploads) {
    this.service = service;
    this.client = client;
    this.tasks = new TaskClients(fetcher, client);
    this.stored = stored;
    this.briefings = briefings;
    this.uploads = uploads;
    ledger = fetcher.ledger;
  }

  void prepareTask() {
    tasks.prepare();
  }

  /** Spark never mixes kinds in one call. */
  @Override
  public void fetchBlocks(
      String host,
      int port,
      String executorId,
      String[] blockIds,
      BlockFetchingListener listener,
      @Nullable DownloadFileManager toDisk) {
    BlockKind kind = blockIds.length == 0 ? BlockKind.OTHER : kindOf(blockIds[0]);
    if (kind == BlockKind.SHUFFLE || kind == BlockKind.MERGED) {
      tasks
          .fetching()
          .fetchBlocks(new BlockHolder(host, port, executorId), blockIds, listener, toDisk);
    } else {
      client.fetchBlocks(host, port, executorId, blockIds, new Counting(kind, listener), toDisk);
    }
  }

  @Override
  public ManagedBuffer fetchBlockSync(
      String host,
      int port,
      String executorId,
      String blockId,
      @Nullable DownloadFileManager toDisk) {
    BlockHolder source = new BlockHolder(host, port, executorId);
    if (!stored.takes(source, blockId)) {
      ManagedBuffer block = toDisk == null ? briefings.fetch(executorId, blockId) : null;
      if (block == null) {
        block = service.fetchBlockSync(host, port, executorId, blockId, toDisk);
      }
      ledger.countStock(kindOf(blockId), block.size());
      return block;
    }
    // So that the task reports its bytes when it ends.
    tasks.fetching();
    try {
      return stored.fetch(
          source,
          blockId,
          toDisk,
          () -> service.fetchBlockSync(host, port, executorId, blockId, toDisk));
    } catch (IOException | InterruptedException e) {
      // Spark's method throws them undeclared.
      return ExceptionUtils.rethrow(e);
    }
  }

  @Override
  public void init(BlockDataManager blocks) {
    service.init(blocks);
  }

  @Override
  public int port() {
    return service.port();
  }

  @Override
  public String hostName() {
    return service.hostName();
  }

  @Override
  public Future<BoxedUnit> uploadBlock(
      String host,
      int port,
      String executorId,
      BlockId id,
      ManagedBuffer data,
      StorageLevel level,
      ClassTag<?> type) {
    return upload(
        new BlockHolder(host, port, executorId),
        new Upload(id, level, type, List.of()),
        data,
        () -> service.uploadBlock(host, port, executorId, id, data, level, type));
  }

  /** Spark 4.3's form of the method above, which this is not compiled against. */
  @SuppressWarnings("unchecked")
  public Future<BoxedUnit> uploadBlock(
      String host,
      int port,
      String executorId,
      BlockId id,
      ManagedBuffer data,
      StorageLevel level,
      ClassTag<?> type,
      Option<Object> checksum,
      boolean verifies) {
    MethodType form =
        MethodType.methodType(Future.class, String.class, int.class, String.class, BlockId.class)
            .appendParameterTypes(ManagedBuffer.class, StorageLevel.class, ClassTag.class)
            .appendParameterTypes(Option.class, boolean.class);
    Supplier<Future<BoxedUnit>> stock =
        () -> {
          try {
            return (Future<BoxedUnit>)
                MethodHandles.publicLookup()
                    .findVirtual(BlockTransferService.class, "uploadBlock", form)
                    .invoke(
                        service, host, port, executorId, id, data, level, type, checksum, verifies);
          } catch (Throwable e) {
            return ExceptionUtils.rethrow(e);
          }
        };
    return upload(
        new BlockHolder(host, port, executorId),
        new Upload(id, level, type, List.of(checksum, verifies)),
        data,
        stock);
  }

  /**
   * It blocks, as Spark's own does while it connects. All of Spark's callers wait for the result.
   */
  private Future<BoxedUnit> upload(
      BlockHolder receiver, Upload upload, ManagedBuffer data, Supplier<Future<BoxedUnit>> stock) {
    try {
      uploads.send(receiver, upload, data, () -> await(stock.get()));
      return Future$.MODULE$.successful(BoxedUnit.UNIT);
    } catch (InterruptedException e) {
      return ExceptionUtils.rethrow(e);
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      return Future$.MODULE$.failed(e);
    }
  }

  /** Throws the upload's own error, and not one around it. */
  private static void await(Future<BoxedUnit> upload) {
    try {
      Await.result(upload, scala.concurrent.duration.Duration.Inf());
    } catch (Exception e) {
      ExceptionUtils.rethrow(e);
    }
  }

  private static BlockKind kindOf(String blockId) {
    return BlockKind.of(blockId).orElse(BlockKind.OTHER);
  }

  @Override
  public Cause diagnoseCorruption(
      String host,
      int port,
      String executorId,
      int shuffleId,
      long mapId,
      int reduceId,
      long checksum,
      String algorithm) {
    return client.diagnoseCorruption(
        host, port, executorId, shuffleId, mapId, reduceId, checksum, algorithm);
  }

  @Override
  public MetricSet shuffleMetrics() {
    return client.shuffleMetrics();
  }

  @Override
  public void setAppAttemptId(String attemptId) {
    client.setAppAttemptId(attemptId);
  }

  @Override
  public String getAppAttemptId() {
    return client.getAppAttemptId();
  }

  @Override
  public void getHostLocalDirs(
      String host, int port, String[] executorIds, CompletableFuture<Map<String, String[]>> dirs) {
    client.getHostLocalDirs(host, port, executorIds, dirs);
  }

  @Override
  public void pushBlocks(
      String host,
      int port,
      String[] blockIds,
      ManagedBuffer[] buffers,
      BlockPushingListener listener) {
    ledger.countStock(
        BlockKind.PUSHED, Arrays.stream(buffers).mapToLong(ManagedBuffer::size).sum());
    client.pushBlocks(host, port, blockIds, buffers, listener);
  }

  @Override
  public void finalizeShuffleMerge(
      String host, int port, int shuffleId, int mergeId, MergeFinalizerListener listener) {
    client.finalizeShuffleMerge(host, port, shuffleId, mergeId, listener);
  }

  @Override
  public void getMergedBlockMeta(
      String host,
      int port,
      int shuffleId,
      int mergeId,
      int reduceId,
      MergedBlocksMetaListener listener) {
    client.getMergedBlockMeta(host, port, shuffleId, mergeId, reduceId, listener);
  }

  @Override
  public boolean removeShuffleMerge(String host, int port, int shuffleId, int mergeId) {
    return client.removeShuffleMerge(host, port, shuffleId, mergeId);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void close() throws IOException {
    service.close();
    if (client != service) {
      client.close();
    }
  }

  private final class Counting implements BlockFetchingListener {
    private final BlockKind kind;
    private final BlockFetchingListener listener;

    Counting(BlockKind kind, BlockFetchingListener listener) {
      this.kind = kind;
      this.listener = listener;
    }

    @Override
    public void onBlockFetchSuccess(String blockId, ManagedBuffer data) {
      ledger.countStock(kind, data.size());
      listener.onBlockFetchSuccess(blockId, data);
    }

    @Override
    public void onBlockFetchFailure(String blockId, Throwable failure) {
      listener.onBlockFetchFailure(blockId, failure);
    }
  }
}
