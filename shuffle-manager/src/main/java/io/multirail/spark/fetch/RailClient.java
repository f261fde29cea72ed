package io.multirail.spark.fetch;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.block.OutstandingBlocks;
import io.multirail.rail.Cause;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.report.FallbackReason;
import io.multirail.spark.report.StageBytes;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.TaskContext;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shuffle fetches of one task: over the rails, and through Spark's own client for just those
 * blocks that fail there. The task's thread makes it.
 */
public final class RailClient implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RailClient.class);

  private final Thread taskThread = Thread.currentThread();
  private final @Nullable TaskContext task = TaskContext.get();
  private final LazySession session = new LazySession();
  private final RailFetcher shared;
  private final BlockStoreClient stock;

  private CompletableFuture<?> lastFallback = CompletableFuture.completedFuture(null);
  private final StageBytes counted =
      task == null ? new StageBytes() : new StageBytes(task.stageId(), task.stageAttemptNumber());
  private final AtomicLong fallbackBytes = new AtomicLong();
  private boolean active;
  private volatile boolean closed;

  RailClient(RailFetcher shared, BlockStoreClient stock) {
    this.shared = shared;
    this.stock = stock;
  }

  /** Counts the task as one that fetches, until this is closed. False if it already is. */
  synchronized boolean activate() {
    if (!active && !closed) {
      active = true;
      shared.readerStarted(counted);
    }
    return !closed;
  }

  /** Neither blocks nor throws: the listener hears of each block once, unless this is closed. */
  public void fetchBlocks(
      BlockHolder source,
      String[] blockIds,
      BlockFetchingListener listener,
      @Nullable DownloadFileManager toDisk) {
    List<String> ids = Arrays.asList(blockIds);
    Delivery delivery = new Delivery(source, ids, listener, toDisk);
    Destination destination = toDisk == null ? Destination.PAGES : Destination.DISK;
    new RailRequest(shared, session, source, destination, delivery).start(ids);
  }

  @Override
  public void close() {
    boolean wasActive;
    synchronized (this) {
      wasActive = active && !closed;
      closed = true;
    }
    session.close();
    if (wasActive) {
      counted.bytesByRail.putAll(session.fetchedBytes());
      counted.fallbackBytes = fallbackBytes.get();
      shared.readerEnded(counted);
    }
  }

  private synchronized void queueFallback(Runnable fetch) {
    lastFallback = lastFallback.whenCompleteAsync((r, e) -> fetch.run(), shared.fallbackThreads);
  }

  /** As Spark kills a task. It holds the lock, so that the thread's next task is never hit. */
  private synchronized void killTask(String why) {
    if (!closed) {
      if (task != null) {
        task.markInterrupted(why);
      }
      taskThread.interrupt();
    }
  }

  /**
   * Tells Spark's listener the outcome of one call of {@link #fetchBlocks}. Spark's reader ends by
   * counting blocks, so the rails and the fallback both report through here.
   */
  private final class Delivery implements RailRequest.Outcome {
    private final BlockHolder source;
    private final BlockKind kind;
    private final OutstandingBlocks outstanding;
    private final BlockFetchingListener listener;
    private final @Nullable DownloadFileManager toDisk;

    Delivery(
        BlockHolder source,
        List<String> blockIds,
        BlockFetchingListener listener,
        @Nullable DownloadFileManager toDisk) {
      outstanding = new OutstandingBlocks(blockIds);
      this.source = source;
      kind = blockIds.stream().findFirst().flatMap(BlockKind::of).orElse(BlockKind.SHUFFLE);
      this.listener = listener;
      this.toDisk = toDisk;
    }

    @Override
    public void onBlock(String blockId, BlockData data) {
      shared.ledger.countFetched(kind, data.length());
      ManagedBuffer buffer =
          toDisk == null ? new FetchedBuffer(data) : SpilledBlock.handOver(data, toDisk);
      try {
        succeed(blockId, buffer);
      } finally {
        buffer.release();
      }
    }

    @Override
    public void onMissed(List<String> blockIds, FallbackReason reason, Cause detail) {
      if (closed) {
        return;
      }
      if (shared.fallsBack) {
        shared.ledger.explain(reason, detail);
        queueFallback(() -> orFault(blockIds, () -> fetchFromStock(blockIds, reason)));
      } else {
        onFault(blockIds, RailFetcher.forbidden(reason, detail));
      }
    }

    @Override
    public void onFault(List<String> blockIds, Throwable fault) {
      fail(outstanding.take(blockIds), fault);
    }

    private void succeed(String blockId, ManagedBuffer data) {
      if (outstanding.take(blockId)) {
        try {
          listener.onBlockFetchSuccess(blockId, data);
        } catch (Throwable e) {
          fail(List.of(blockId), e);
        }
      }
    }

    /** A task whose listener cannot even hear of a failure would wait for that block for ever. */
    private void fail(List<String> blockIds, Throwable fault) {
      Throwable unheard = null;
      for (String blockId : blockIds) {
        try {
          listener.onBlockFetchFailure(blockId, fault);
        } catch (Throwable e) {
          unheard = e;
        }
      }
      if (unheard != null) {
        killTask("its shuffle reader could not be told of a failed fetch");
        LOG.error(
            "Killed a task whose shuffle reader threw when told that a fetch from {} failed: {}",
            source.host,
            fault,
            unheard);
      }
    }

    private void fetchFromStock(List<String> blockIds, FallbackReason reason) {
      if (closed) {
        return;
      }
      BlockFetchingListener counting =
          new BlockFetchingListener() {
            @Override
            public void onBlockFetchSuccess(String blockId, ManagedBuffer data) {
              orFault(
                  List.of(blockId),
                  () -> {
                    shared.ledger.countFallback(reason, kind, data.size());
                    fallbackBytes.addAndGet(data.size());
                    succeed(blockId, data);
                  });
            }

            @Override
            public void onBlockFetchFailure(String blockId, Throwable failure) {
              onFault(List.of(blockId), failure);
            }
          };
      String[] ids = blockIds.toArray(new String[0]);
      stock.fetchBlocks(source.host, source.port, source.executorId, ids, counting, toDisk);
    }

    private void orFault(List<String> blockIds, Runnable step) {
      try {
        step.run();
      } catch (Throwable e) { // Scala throws checked exceptions undeclared.
        onFault(blockIds, e);
      }
    }
  }
}
