package io.multirail.memory;

import io.multirail.block.BlockData;
import io.multirail.block.FilePlace;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** A whole block, handed to its reader. Closing it frees its range of the landing. */
public final class LandedBlock implements BlockData {
  private final Landing landing;
  private final long start;
  private final long end;
  private final AtomicBoolean closed = new AtomicBoolean();

  public LandedBlock(Landing landing, long start, long end) {
    this.landing = landing;
    this.start = start;
    this.end = end;
  }

  @Override
  public long length() {
    return end - start;
  }

  @Override
  public InputStream openStream() throws IOException {
    unlessClosed(0);
    return new FilterInputStream(landing.openStream(start, end)) {
      @Override
      public int read() throws IOException {
        return unlessClosed(in.read());
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return unlessClosed(in.read(into, offset, length));
      }

      @Override
      public boolean markSupported() {
        return false;
      }
    };
  }

  @Override
  public Optional<ByteBuffer> onHeap() {
    return landing instanceof HeapLanding
        ? Optional.of(((HeapLanding) landing).view(start, end))
        : Optional.empty();
  }

  @Override
  public Optional<FilePlace> inFile() {
    return Optional.ofNullable(
        landing instanceof FileLanding && start < end
            ? ((FileLanding) landing).placeOf(start)
            : null);
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      landing.free(start, end);
    }
  }

  /** Checked after a read, during which another thread may have freed the page for reuse. */
  private int unlessClosed(int result) throws IOException {
    VarHandle.acquireFence();
    if (closed.get()) {
      throw new IOException("The block has been freed");
    }
    return result;
  }
}
