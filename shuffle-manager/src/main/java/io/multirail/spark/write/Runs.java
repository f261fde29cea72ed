package io.multirail.spark.write;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Pieces that have left the memory. One temporary file holds runs of them, each in the order of the
 * partitions, and each piece behind its partition and length. Not thread-safe.
 */
final class Runs implements Closeable {
  private static final int END_OF_RUN = Integer.MAX_VALUE;
  private static final int MAX_BUFFER_BYTES = 1 << 20;
  private static final int MIN_BUFFER_BYTES = 1 << 10;

  /** What the readers of all runs share. */
  private static final int MERGE_BYTES = 4 << 20;

  private final File path;
  private final RandomAccessFile file;
  private final DataOutputStream out;
  private final List<Long> starts = new ArrayList<>();
  private final byte[] copied = new byte[64 << 10];

  /** The reader at the lowest partition comes first, and among those the oldest run's. */
  private final PriorityQueue<Run> unread =
      new PriorityQueue<>(
          Comparator.<Run>comparingInt(run -> run.partition).thenComparingLong(run -> run.start));

  Runs(File path) throws IOException {
    this.path = path;
    file = new RandomAccessFile(path, "rw");
    out =
        new DataOutputStream(
            new BufferedOutputStream(new FileOutputStream(file.getFD()), copied.length));
  }

  void beginRun() throws IOException {
    starts.add(file.getFilePointer());
  }

  /** The caller writes the piece to the result. */
  OutputStream beginPiece(int partition, int bytes) throws IOException {
    out.writeInt(partition);
    out.writeInt(bytes);
    return out;
  }

  void endRun() throws IOException {
    out.writeInt(END_OF_RUN);
    out.flush();
  }

  /** After the last run, and for one partition after the other. */
  void copy(int partition, OutputStream to) throws IOException {
    for (long start : starts) {
      unread.add(
          new Run(
              start,
              Math.max(MIN_BUFFER_BYTES, Math.min(MAX_BUFFER_BYTES, MERGE_BYTES / starts.size()))));
    }
    starts.clear();
    while (unread.element().partition == partition) {
      Run run = unread.remove();
      run.copyPartition(to);
      unread.add(run);
    }
  }

  @Override
  public void close() throws IOException {
    try (file) {
      Files.deleteIfExists(path.toPath());
    }
  }

  /** Reads one run. It shares the file's pointer, so that a thousand runs take one descriptor. */
  private final class Run extends InputStream {
    private final DataInputStream in;
    private final long start;
    private long position;
    private int partition;

    Run(long start, int bufferBytes) throws IOException {
      this.start = start;
      position = start;
      in = new DataInputStream(new BufferedInputStream(this, bufferBytes));
      partition = in.readInt();
    }

    void copyPartition(OutputStream to) throws IOException {
      for (int wanted = partition; partition == wanted; partition = in.readInt()) {
        for (int left = in.readInt(); left > 0; left -= copied.length) {
          int count = Math.min(left, copied.length);
          in.readFully(copied, 0, count);
          to.write(copied, 0, count);
        }
      }
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      file.seek(position);
      int count = file.read(into, offset, length);
      position += Math.max(0, count);
      return count;
    }

    @Override
    public int read() throws IOException {
      file.seek(position++);
      return file.read();
    }
  }
}
