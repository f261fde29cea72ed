package io.multirail.spark.serve;

import io.multirail.serve.Block;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Buffers that lie end to end, seen as one range of bytes. Any thread may call it. */
final class ChunkedBytes implements Block.Content, Block.Copier {
  private final ByteBuffer[] buffers;
  private final long[] starts;

  ChunkedBytes(ByteBuffer[] chunks) {
    buffers =
        Arrays.stream(chunks)
            .filter(ByteBuffer::hasRemaining)
            .map(ByteBuffer::slice)
            .toArray(ByteBuffer[]::new);
    starts = new long[buffers.length + 1];
    for (int i = 0; i < buffers.length; i++) {
      starts[i + 1] = starts[i] + buffers[i].remaining();
    }
  }

  long length() {
    return starts[buffers.length];
  }

  @Override
  public ByteBuffer view(long offset, int maxLength) {
    int found = Arrays.binarySearch(starts, offset);
    int index = found >= 0 ? found : -found - 2;
    ByteBuffer view = buffers[index].duplicate().position((int) (offset - starts[index]));
    return view.limit(view.position() + Math.min(maxLength, view.remaining()));
  }

  @Override
  public void fill(long offset, ByteBuffer into) {
    long start = offset - into.position();
    while (into.hasRemaining()) {
      into.put(view(start + into.position(), into.remaining()));
    }
  }
}
