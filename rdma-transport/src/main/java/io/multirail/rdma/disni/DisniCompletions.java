package io.multirail.rdma.disni;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.SVCPollCq;
import com.ibm.disni.verbs.SVCReqNotify;
import io.multirail.rdma.verbs.CompletionHandler;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Resources;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A completion queue. DiSNI's wait cannot be woken, so a watcher thread does it and rings. */
final class DisniCompletions {
  private static final int WATCH_MS = 100;

  private final IbvWC[] batch = new IbvWC[Device.POLL_BATCH];
  private final Semaphore bell = new Semaphore(0);
  private final IbvCompChannel channel;
  final IbvCQ queue;
  private final SVCPollCq poll;
  private final SVCReqNotify arm;
  private volatile boolean armed;
  private volatile boolean closed;

  DisniCompletions(IbvContext context, int entries, Resources resources) throws IOException {
    channel = context.createCompChannel();
    resources.add(channel::destroyCompChannel);
    queue = context.createCQ(channel, entries, 0);
    resources.add(queue::destroyCQ);
    Arrays.setAll(batch, i -> new IbvWC());
    poll = queue.poll(batch, batch.length);
    arm = queue.reqNotification(false);
    Thread watcher = new Thread(this::watch, "multirail-disni-watcher");
    watcher.setDaemon(true);
    watcher.start();
    resources.add(
        () -> {
          closed = true;
          watcher.join();
        });
  }

  int poll(CompletionHandler handler) throws IOException {
    int count = poll.execute().getPolls();
    for (int i = 0; i < count; i++) {
      handler.onCompletion(batch[i].getWr_id(), batch[i].getStatus(), batch[i].getByte_len());
    }
    return count;
  }

  void await(int timeoutMs) throws IOException {
    if (!armed) {
      // What completed before this raises no notification, so the caller must poll once more.
      armed = true;
      arm.execute();
      return;
    }
    try {
      if (bell.tryAcquire(timeoutMs < 0 ? Long.MAX_VALUE : timeoutMs, TimeUnit.MILLISECONDS)) {
        bell.drainPermits();
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException("interrupted while waiting for completions");
    }
  }

  void wake() {
    bell.release();
  }

  private void watch() {
    try {
      while (!closed) {
        if (channel.getCqEvent(queue, WATCH_MS)) {
          queue.ackEvents(1);
          armed = false;
          bell.release();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
