package io.multirail.spark.fetch;

import io.multirail.block.BlockData;
import io.multirail.block.BulkStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.network.buffer.ManagedBuffer;

/** A fetched block as Spark's reader wants it. Its creator holds the first reference. */
public final class FetchedBuffer extends ManagedBuffer {
  private final BlockData data;
  private final AtomicInteger references = new AtomicInteger(1);

  FetchedBuffer(BlockData data) {
    this.data = data;
  }

  @Override
  public long size() {
    return data.length();
  }

  /** Spark asserts that this does not throw, but fetches a block again if reading it fails. */
  @Override
  public InputStream createInputStream() {
    try {
      return data.openStream();
    } catch (IOException e) {
      return new BulkStream() {

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
          throw e;
        }
      };
    }
  }

  @Override
  public ByteBuffer nioByteBuffer() throws IOException {
    try (InputStream in = data.openStream()) {
      return ByteBuffer.wrap(in.readAllBytes());
    }
  }

  @Override
  public ManagedBuffer retain() {
    references.incrementAndGet();
    return this;
  }

  @Override
  public ManagedBuffer release() {
    if (references.decrementAndGet() == 0) {
      data.close();
    }
    return this;
  }

  @Override
  public Object convertToNetty() {
    throw new UnsupportedOperationException("A fetched shuffle block is never sent on");
  }

  /** Abstract since Spark 4. */
  public Object convertToNettyForSsl() {
    return convertToNetty();
  }
}
