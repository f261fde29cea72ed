package io.multirail.lab.node;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * Awaits one seeded block. Wrong bytes or a second report end the process, so no test misses it.
 */
final class CheckedFetch implements FetchListener {
  private final String blockId;
  private final long startNanos = System.nanoTime();
  private final CompletableFuture<BlockData> report = new CompletableFuture<>();

  CheckedFetch(String blockId) {
    this.blockId = blockId;
  }

  @Override
  public void onBlock(String id, BlockData data) {
    haltUnless(report.complete(data), "was reported twice");
  }

  @Override
  public void onFailure(List<String> ids, FetchException cause) {
    haltUnless(report.completeExceptionally(cause), "was reported twice");
  }

  Outcome await() throws IOException, InterruptedException {
    try (BlockData data = report.get();
        InputStream in = data.openStream()) {
      Outcome outcome = new Outcome(System.nanoTime() - startNanos, "");
      haltUnless(SeededBlock.parse(blockId).matches(in), "has wrong bytes");
      return outcome;
    } catch (ExecutionException e) {
      FetchException failure = (FetchException) Objects.requireNonNull(e.getCause());
      String kind = (failure.isPeerUnreached() ? "UNREACHED " : "") + failure.reason.code.name();
      return new Outcome(System.nanoTime() - startNanos, kind + ": " + failure.getMessage());
    }
  }

  private void haltUnless(boolean right, String fault) {
    if (!right) {
      System.err.println("Block " + blockId + " " + fault);
      Runtime.getRuntime().halt(1);
    }
  }
}
