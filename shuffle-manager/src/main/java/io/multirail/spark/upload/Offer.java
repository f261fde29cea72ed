package io.multirail.spark.upload;

import io.multirail.serve.Block;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * A block that its receiver may fetch, until the uploading thread closes this. Disk threads call
 * the rest.
 */
final class Offer implements AutoCloseable {
  private static final Block EMPTY = Block.ofBytes(ByteBuffer.allocate(0));

  /** What it is, and its bytes. */
  private static final class Content {
    final Block head;
    final Block bytes;

    Content(Block head, Block bytes) {
      this.head = head;
      this.bytes = bytes;
    }
  }

  final UUID token = UUID.randomUUID();
  private final Semaphore news = new Semaphore(0);
  private final ReadWriteLock copying = new ReentrantReadWriteLock();
  private volatile @Nullable Content content;
  private volatile boolean stored;

  void fill(Block head, Block bytes) {
    content = new Content(head, bytes);
  }

  /** Spark may free the block's memory once the upload has returned, so no copy outlasts it. */
  Block.Copier guard(Block.Copier copier) {
    return (offset, into) -> {
      copying.readLock().lock();
      try {
        requireOpen();
        copier.fill(offset, into);
      } finally {
        copying.readLock().unlock();
      }
    };
  }

  Block answer(UploadName asked) throws IOException {
    switch (asked.step) {
      case HEAD:
        return requireOpen().head;
      case RANGE:
        String[] range = asked.detail.split("\\+", 2);
        return requireOpen().bytes.range(Long.parseLong(range[0]), Long.parseLong(range[1]));
      default:
        if (asked.step == UploadName.Step.STORED) {
          stored = true;
        }
        news.release();
        return EMPTY;
    }
  }

  /** Waits until the receiver tells of its end, but no longer than that. */
  void awaitNews(Duration limit) throws InterruptedException {
    boolean unused = news.tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS);
  }

  boolean isStored() {
    return stored;
  }

  @Override
  public void close() {
    copying.writeLock().lock();
    try {
      content = null;
    } finally {
      copying.writeLock().unlock();
    }
  }

  private Content requireOpen() throws IOException {
    Content open = content;
    if (open == null) {
      throw new IOException("the upload has ended");
    }
    return open;
  }
}
