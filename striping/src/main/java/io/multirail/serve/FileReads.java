package io.multirail.serve;

import io.multirail.host.NativePages;
import io.multirail.memory.DirectMemory;
import io.multirail.transport.Message;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** The ways in which a disk thread reads a served file. */
final class FileReads implements PageCache {

  private static final FileChannel NULL_DEVICE = openNullDevice();
  private static final ThreadLocal<ByteBuffer> SCRATCH =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(64 << 10));

  private final FileChannel file;
  private final FileVersion version;

  FileReads(FileChannel file, FileVersion version) {
    this.file = file;
    this.version = version;
  }

  /**
   * Returns once a range is in the page cache. The transport thread that sends it then never waits
   * for the disk, and so always answers pings.
   *
   * <p>Sending the range to the null device reads it without a copy, but only until the JVM first
   * transfers to a file in append mode, as Spark's writers do. From then on that reads nothing. So
   * the cache is asked instead, wherever it can tell.
   */
  void pageIn(long position, int count) throws IOException {
    if (!version.isWritable()) {
      for (long done = 0; done < count; ) {
        done += progress(file.transferTo(position + done, count - done, NULL_DEVICE));
      }
    } else if (!canTell() || !holds(position, count)) {
      load(position, count);
    }
  }

  @Override
  public boolean canTell() {
    return version.isWritable() && DirectMemory.canFree();
  }

  /** The mapping is never touched, so it adds nothing to the resident size. */
  @Override
  public boolean holds(long position, int count) throws IOException {
    MappedByteBuffer mapping = file.map(FileChannel.MapMode.READ_ONLY, position, count);
    try {
      return mapping.isLoaded();
    } finally {
      DirectMemory.free(mapping);
    }
  }

  @Override
  public void load(long position, int count) throws IOException {
    for (int done = 0; done < count; done += MAX_REQUEST_BYTES) {
      int bytes = Math.min(MAX_REQUEST_BYTES, count - done);
      // A device may take less at once than was asked.
      if (!DirectMemory.canFree() || !request(position + done, bytes)) {
        readThrough(file, position + done, bytes, piece -> {});
      }
    }
  }

  /** Returns whether all of the range seems to have come. */
  private boolean request(long position, int count) throws IOException {
    MappedByteBuffer mapping = file.map(FileChannel.MapMode.READ_ONLY, position, count);
    try {
      if (!NativePages.request(mapping)) {
        return false;
      }
      readThrough(file, position + count - 1, 1, piece -> {});
      return mapping.isLoaded();
    } finally {
      DirectMemory.free(mapping);
    }
  }

  static void digest(Message.FilePart range, CRC32C crc) throws IOException {
    readThrough(range.file, range.position, range.length(), crc::update);
  }

  /** Returns how many bytes that was. */
  static long readFully(FileChannel file, long position, ByteBuffer into) throws IOException {
    long done = 0;
    while (into.hasRemaining()) {
      done += progress(file.read(into, position + done));
    }
    return done;
  }

  private static void readThrough(
      FileChannel file, long position, int count, Consumer<ByteBuffer> pieces) throws IOException {
    ByteBuffer scratch = SCRATCH.get();
    for (int done = 0; done < count; done += scratch.limit()) {
      scratch.clear().limit(Math.min(count - done, scratch.capacity()));
      readFully(file, position + done, scratch);
      pieces.accept(scratch.flip());
    }
  }

  private static long progress(long bytes) throws EOFException {
    if (bytes <= 0) {
      throw new EOFException("a file was cut short during the fetch");
    }
    return bytes;
  }

  private static FileChannel openNullDevice() {
    try {
      return FileChannel.open(
          ProcessBuilder.Redirect.DISCARD.file().toPath(), StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
