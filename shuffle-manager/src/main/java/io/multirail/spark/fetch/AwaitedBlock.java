package io.multirail.spark.fetch;

import io.multirail.block.BlockData;
import io.multirail.rail.Cause;
import io.multirail.spark.report.FallbackReason;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** The outcome of a request for one block, for which one thread waits. */
final class AwaitedBlock implements RailRequest.Outcome {
  /** The rails do not bring the block. */
  static final class Missed extends IOException {
    final FallbackReason reason;
    final Cause detail;

    Missed(FallbackReason reason, Cause detail) {
      super(detail.text());
      this.reason = reason;
      this.detail = detail;
    }
  }

  private final CompletableFuture<BlockData> block = new CompletableFuture<>();

  /** The caller owns the result. */
  @SuppressWarnings("FutureReturnValueIgnored")
  BlockData await() throws IOException, InterruptedException {
    try {
      return block.get();
    } catch (InterruptedException e) {
      block.thenAccept(BlockData::close);
      throw e;
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      throw cause instanceof Missed ? (Missed) cause : new IOException(cause);
    }
  }

  @Override
  public void onBlock(String blockId, BlockData data) {
    if (!block.complete(data)) {
      data.close();
    }
  }

  @Override
  public void onMissed(List<String> blockIds, FallbackReason reason, Cause detail) {
    block.completeExceptionally(new Missed(reason, detail));
  }

  @Override
  public void onFault(List<String> blockIds, Throwable fault) {
    block.completeExceptionally(fault);
  }
}
