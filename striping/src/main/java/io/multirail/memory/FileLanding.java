package io.multirail.memory;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.multirail.block.BulkStream;
import io.multirail.block.FilePlace;
import io.multirail.block.SpillFiles;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A batch in one spill file. Only a slice being written or an open stream holds a descriptor. */
final class FileLanding implements Landing {
  private static final Logger LOG = LoggerFactory.getLogger(FileLanding.class);

  private final SpillFiles spillFiles;
  private final Executor disk;
  private final Runnable onDeleted;
  private final AtomicLong unfreedBytes;
  private @Nullable Path path;

  /** How long the file is, unless someone else has touched it. */
  private final AtomicLong writtenEnd = new AtomicLong();

  FileLanding(long totalBytes, SpillFiles spillFiles, Executor disk, Runnable onDeleted) {
    this.unfreedBytes = new AtomicLong(totalBytes);
    this.disk = disk;
    this.spillFiles = spillFiles;
    this.onDeleted = onDeleted;
  }

  @Override
  public Executor disk() {
    return disk;
  }

  @Override
  public Writer writerAt(long offset) {
    return new Writer() {
      private long at = offset;
      private @Nullable FileChannel file;

      @Override
      public void write(ByteBuffer bytes) throws IOException {
        if (file == null) {
          // Never CREATE: a file that was made anew would have zeros where the earlier slices were.
          file = FileChannel.open(path(), WRITE);
        }
        long expectedBytes = writtenEnd.get();
        if (file.size() < expectedBytes) {
          throw new IOException("A spill file has been cut short");
        }
        while (bytes.hasRemaining()) {
          at += file.write(bytes, at);
        }
        writtenEnd.accumulateAndGet(at, Math::max);
      }

      @Override
      public void close() throws IOException {
        if (file != null) {
          file.close();
        }
      }
    };
  }

  @Override
  public InputStream openStream(long start, long end) throws IOException {
    return start == end
        ? InputStream.nullInputStream()
        : new BufferedInputStream(new RangeStream(path(), start, end));
  }

  @Override
  public void free(long start, long end) {
    if (start < end && unfreedBytes.addAndGet(start - end) == 0) {
      disk.execute(this::delete);
    }
  }

  /** Null until something has been written. */
  synchronized @Nullable FilePlace placeOf(long offset) {
    return path == null ? null : new FilePlace(path, offset);
  }

  private synchronized void delete() {
    try {
      if (path != null) {
        Files.deleteIfExists(path);
      }
    } catch (IOException e) {
      LOG.warn("Could not delete the spill file {}: {}", path, e.toString());
    }
    onDeleted.run();
  }

  private synchronized Path path() throws IOException {
    if (path == null) {
      path = spillFiles.create();
      FileChannel.open(path, CREATE, WRITE).close();
    }
    return path;
  }

  private static final class RangeStream extends BulkStream {
    private final RandomAccessFile file;
    private long left;

    RangeStream(Path path, long start, long end) throws IOException {
      file = new RandomAccessFile(path.toFile(), "r");
      file.seek(start);
      left = end - start;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (left == 0) {
        return -1;
      }
      int count = (int) Math.min(length, left);
      try {
        file.readFully(into, offset, count);
      } catch (EOFException e) {
        throw new IOException("A spill file has been cut short", e);
      }
      left -= count;
      return count;
    }

    @Override
    public int available() {
      return (int) Math.min(Integer.MAX_VALUE, left);
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
