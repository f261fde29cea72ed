package io.multirail.spark.read;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import scala.Tuple2;

/**
 * The rows of one block. As with Spark's decoder, the key means nothing, and each row takes the
 * place of the one before. Spark's takes a lock five times for each row. One thread at a time calls
 * it.
 */
final class RowDecoder implements Iterator<Tuple2<Object, Object>> {
  private static final int ENDED = -1;

  private final InputStream in;
  private final UnsafeRow row;
  private final Tuple2<Object, Object> record;
  private final ByteBuffer unread = ByteBuffer.allocate(8 << 10).limit(0);
  private byte[] rowBytes = new byte[1 << 10];
  private int nextSize;

  /** Closes the stream with its last row. */
  RowDecoder(InputStream in, int fields) {
    this.in = in;
    row = new UnsafeRow(fields);
    record = new Tuple2<>(0, row);
    try {
      nextSize = readSize();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean hasNext() {
    return nextSize != ENDED;
  }

  @Override
  public Tuple2<Object, Object> next() {
    if (nextSize == ENDED) {
      throw new NoSuchElementException();
    }
    try {
      readRow(nextSize);
      nextSize = readSize();
      return record;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void readRow(int size) throws IOException {
    rowBytes = rowBytes.length < size ? new byte[size] : rowBytes;
    int buffered = Math.min(size, unread.remaining());
    System.arraycopy(unread.array(), unread.position(), rowBytes, 0, buffered);
    unread.position(unread.position() + buffered);
    if (buffered < size && in.readNBytes(rowBytes, buffered, size - buffered) < size - buffered) {
      throw new EOFException("A shuffle block ends within a row");
    }
    row.pointTo(rowBytes, size);
  }

  private int readSize() throws IOException {
    if (unread.remaining() < Integer.BYTES) {
      unread.compact();
      unread
          .limit(
              unread.position()
                  + in.readNBytes(unread.array(), unread.position(), unread.remaining()))
          .position(0);
      if (!unread.hasRemaining()) {
        in.close();
        return ENDED;
      }
    }
    int size = unread.remaining() < Integer.BYTES ? ENDED : unread.getInt();
    if (size < 0) {
      throw new IOException("A shuffle block has no valid length for a row");
    }
    return size;
  }
}
