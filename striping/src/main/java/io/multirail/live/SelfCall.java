package io.multirail.live;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.fetch.Fetcher;
import io.multirail.rail.Cause;
import io.multirail.wire.Advertisement;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Asks this process's own server for a block that no source has. A JVM's first fetch loads and
 * links hundreds of classes at each end, and this lets a thread do so for which no task waits.
 */
final class SelfCall implements FetchListener {
  private static final String NO_BLOCK = "warm-up";
  private static final long PATIENCE_SECONDS = 2;

  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile boolean answered;

  private SelfCall() {}

  /**
   * Returns whether the server answered. It closes {@code fetcher}, which is one of its own, so
   * that the process never counts as its own peer.
   */
  static boolean make(Fetcher fetcher, Advertisement self) throws InterruptedException {
    SelfCall call = new SelfCall();
    try (fetcher;
        FetchSession session = fetcher.newSession()) {
      session.fetch(self, List.of(NO_BLOCK), call);
      return call.ended.await(PATIENCE_SECONDS, TimeUnit.SECONDS) && call.answered;
    }
  }

  @Override
  public void onBlock(String blockId, BlockData data) {
    data.close();
    answered = true;
    ended.countDown();
  }

  @Override
  public void onFailure(List<String> blockIds, FetchException cause) {
    answered = cause.reason.code == Cause.Code.BLOCK_UNAVAILABLE;
    ended.countDown();
  }
}
