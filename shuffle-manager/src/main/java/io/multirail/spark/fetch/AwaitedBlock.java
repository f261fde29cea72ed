package io.multirail.spark.fetch;

import io.multirail.block.BlockData;
import io.multirail.rail.Cause;
import io.multirail.spark.report.FallbackReason;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** The outcome of a request for one block, for which one thread waits. */
public final class AwaitedBlock implements RailRequest.Outcome {

  private final CompletableFuture<BlockData> block = new CompletableFuture<>();
  private boolean taken;

  AwaitedBlock() {}

  /** The caller owns the result. */
  public BlockData await() throws IOException, InterruptedException {
    try {
      BlockData data = block.get();
      taken = true;
      return data;
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      throw cause instanceof MissedException ? (MissedException) cause : new IOException(cause);
    }
  }

  boolean isTaken() {
    return taken;
  }

  /** Frees the block, now or when it comes, unless it was taken. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void abandon() {
    if (!taken) {
      block.thenAccept(BlockData::close);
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
    block.completeExceptionally(new MissedException(reason, detail));
  }

  @Override
  public void onFault(List<String> blockIds, Throwable fault) {
    block.completeExceptionally(fault);
  }
}
