package io.multirail.spark.read;

import static java.util.stream.Collectors.toList;

import io.multirail.fetch.FetchException;
import io.multirail.fetch.FetchListener;
import io.multirail.fetch.FetchSession;
import io.multirail.memory.BlockData;
import io.multirail.spark.read.RailFetcher.Rails;
import io.multirail.spark.report.FallbackReason;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.checksum.Cause;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The remote fetches of one shuffle reader: over the rails, and through Spark's own client for just
 * those blocks that fail there. Spark cannot cancel a fetch, so the task's end closes this.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to Spark's listener.
final class RailClient extends BlockStoreClient {
  private static final Logger LOG = LoggerFactory.getLogger(RailClient.class);

  private final Thread taskThread = Thread.currentThread();
  private final @Nullable TaskContext task = TaskContext.get();
  private final RailFetcher shared;
  private final BlockStoreClient stock;
  private final LongConsumer bytesReadToDisk;

  private @Nullable FetchSession session;
  private CompletableFuture<?> lastFallback = CompletableFuture.completedFuture(null);
  private boolean started;
  private volatile boolean closed;

  /**
   * The task's thread makes it.
   *
   * @param bytesReadToDisk Spark's metric, which only the task's thread may update
   */
  RailClient(RailFetcher shared, BlockStoreClient stock, LongConsumer bytesReadToDisk) {
    this.shared = shared;
    this.stock = stock;
    this.bytesReadToDisk = bytesReadToDisk;
  }

  /** Neither blocks nor throws: the listener hears of each block once, unless this is closed. */
  @Override
  public void fetchBlocks(
      String host,
      int port,
      String executorId,
      String[] blockIds,
      BlockFetchingListener listener,
      @Nullable DownloadFileManager toDisk) {
    synchronized (this) {
      if (!started && !closed) {
        started = true;
        shared.readerStarted();
      }
    }
    new Request(host, port, executorId, listener, toDisk).start(Arrays.asList(blockIds));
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
    return stock.diagnoseCorruption(
        host, port, executorId, shuffleId, mapId, reduceId, checksum, algorithm);
  }

  @Override
  public void close() {
    FetchSession open;
    boolean wasActive;
    synchronized (this) {
      open = session;
      wasActive = started && !closed;
      closed = true;
    }
    if (open != null) {
      open.close();
    }
    if (wasActive) {
      shared.readerEnded();
    }
  }

  /** Null once this is closed. */
  private synchronized @Nullable FetchSession session(Rails rails) {
    if (session == null && !closed) {
      session = rails.sessions.get();
    }
    return closed ? null : session;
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

  private static String messageOf(Throwable failure) {
    Throwable cause = failure.getCause();
    if (failure instanceof CompletionException && cause != null) {
      return messageOf(cause);
    }
    return failure.getMessage() == null ? failure.toString() : failure.getMessage();
  }

  /** One call of {@link #fetchBlocks}. */
  private final class Request {
    private final String host;
    private final int port;
    private final String executorId;
    private final BlockFetchingListener listener;
    private final @Nullable DownloadFileManager toDisk;

    Request(
        String host,
        int port,
        String executorId,
        BlockFetchingListener listener,
        @Nullable DownloadFileManager toDisk) {
      this.host = host;
      this.port = port;
      this.executorId = executorId;
      this.listener = listener;
      this.toDisk = toDisk;
    }

    void start(List<String> blockIds) {
      when(
          shared::rails,
          blockIds,
          (rails, failure) -> {
            if (failure == null) {
              lookUp(rails, blockIds);
            } else {
              fallBack(blockIds, FallbackReason.RAILS_NOT_OPEN, messageOf(failure));
            }
          });
    }

    private void lookUp(Rails rails, List<String> blockIds) {
      when(
          () -> rails.peers.find(host, port, executorId),
          blockIds,
          (peer, failure) -> {
            if (failure == null) {
              new Attempt(rails, peer).fetch(blockIds);
            } else {
              fallBack(blockIds, FallbackReason.PEER_NOT_ADVERTISED, messageOf(failure));
            }
          });
    }

    private <T> void when(
        Supplier<CompletableFuture<T>> step, List<String> blockIds, BiConsumer<T, Throwable> next) {
      orFail(
          blockIds,
          () ->
              step.get()
                  .whenComplete(
                      (value, failure) -> orFail(blockIds, () -> next.accept(value, failure))));
    }

    /** On the task's own thread a throw would fail the task; on any other it would hang it. */
    private void orFail(List<String> blockIds, Runnable step) {
      try {
        step.run();
      } catch (Throwable e) { // Scala throws checked exceptions undeclared.
        fail(blockIds, e);
      }
    }

    private void fallBack(List<String> blockIds, FallbackReason reason, String why) {
      if (closed) {
        return;
      }
      String detail = "From executor " + executorId + " on " + host + ": " + why;
      if (shared.fallsBack) {
        shared.fallbacks.explain(reason, detail);
        queueFallback(() -> orFail(blockIds, () -> fetchFromStock(blockIds, reason)));
      } else {
        fail(blockIds, new IOException(reason + ", and fallback=false. " + detail));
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
              orFail(
                  List.of(blockId),
                  () -> {
                    shared.fallbacks.count(reason, data.size());
                    listener.onBlockFetchSuccess(blockId, data);
                  });
            }

            @Override
            public void onBlockFetchFailure(String blockId, Throwable failure) {
              fail(List.of(blockId), failure);
            }
          };
      stock.fetchBlocks(host, port, executorId, blockIds.toArray(new String[0]), counting, toDisk);
    }

    /** A task whose listener cannot even hear of a failure would wait for that block for ever. */
    private void fail(List<String> blockIds, Throwable failure) {
      Throwable unheard = null;
      for (String blockId : blockIds) {
        try {
          listener.onBlockFetchFailure(blockId, failure);
        } catch (Throwable e) {
          unheard = e;
        }
      }
      if (unheard != null) {
        killTask("its shuffle reader could not be told of a failed fetch");
        LOG.error(
            "Killed a task whose shuffle reader threw when told that a fetch from {} failed: {}",
            host,
            messageOf(failure),
            unheard);
      }
    }

    /** The request's blocks, asked of one advertised process. */
    private final class Attempt implements FetchListener {
      private final Rails rails;
      private final Advertisement peer;
      private final String prefix;

      Attempt(Rails rails, Advertisement peer) {
        this.rails = rails;
        this.peer = peer;
        this.prefix = rails.peers.idPrefix(port, executorId);
      }

      void fetch(List<String> blockIds) {
        try {
          FetchSession open = session(rails);
          if (open == null) {
            return;
          }
          List<String> peersIds = blockIds.stream().map(prefix::concat).collect(toList());
          if (toDisk == null) {
            open.fetch(peer, peersIds, this);
          } else {
            open.fetchToDisk(peer, peersIds, this);
          }
        } catch (RuntimeException | Error e) {
          fallBack(blockIds, FallbackReason.LOCAL_FAULT, e.toString());
        }
      }

      @Override
      public void onBlock(String peersId, BlockData data) {
        FetchedBuffer buffer = new FetchedBuffer(data, toDisk == null ? null : bytesReadToDisk);
        String blockId = sparksId(peersId);
        orFail(List.of(blockId), () -> listener.onBlockFetchSuccess(blockId, buffer));
        buffer.release();
      }

      @Override
      public void onFailure(List<String> peersIds, FetchException cause) {
        List<String> blockIds = peersIds.stream().map(this::sparksId).collect(toList());
        if (cause.reason() != FetchException.Reason.NO_RAIL) {
          orFail(
              blockIds,
              () -> fallBack(blockIds, FallbackReason.of(cause.reason()), messageOf(cause)));
          return;
        }
        when(
            () -> rails.peers.findAgain(host, port, executorId),
            blockIds,
            (fresh, failure) -> {
              if (failure == null && !fresh.processId().equals(peer.processId())) {
                new Attempt(rails, fresh).fetch(blockIds);
              } else {
                fallBack(blockIds, FallbackReason.NO_WORKING_PATH, messageOf(cause));
              }
            });
      }

      private String sparksId(String peersId) {
        return peersId.substring(prefix.length());
      }
    }
  }
}
