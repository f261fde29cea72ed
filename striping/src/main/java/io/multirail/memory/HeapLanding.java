package io.multirail.memory;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A batch in one array, which lives for as long as anyone refers to it. */
final class HeapLanding implements Landing {
  private final byte[] array;

  HeapLanding(long totalBytes) {
    if (totalBytes > Integer.MAX_VALUE) {
      throw new OutOfMemoryError("No array holds " + totalBytes + " bytes");
    }
    array = new byte[(int) totalBytes];
  }

  ByteBuffer view(long start, long end) {
    return ByteBuffer.wrap(array, (int) start, (int) (end - start)).slice();
  }

  @Override
  public Writer writerAt(long offset) {
    return view(offset, array.length)::put;
  }

  @Override
  public InputStream openStream(long start, long end) {
    return new ByteArrayInputStream(array, (int) start, (int) (end - start));
  }

  @Override
  public void free(long start, long end) {}
}
