package io.multirail.serve;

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
final class FileReads {
  private static final FileChannel NULL_DEVICE = openNullDevice();
  private static final ThreadLocal<ByteBuffer> SCRATCH =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(64 << 10));

  private FileReads() {}

  /**
   * Returns once a range is in the page cache. The transport thread that sends it then never waits
   * for the disk, and so always answers pings.
   *
   * <p>Sending the range to the null device reads it without a copy, but only until the JVM first
   * transfers to a file in append mode, as Spark's writers do. From then on that reads nothing. So
   * the cache is asked instead, which the kernel answers truly only for a {@code writable} file.
   */
  static void pageIn(FileChannel file, boolean writable, long position, int count)
      throws IOException {
    if (!writable) {
      for (long done = 0; done < count; ) {
        done += progress(file.transferTo(position + done, count - done, NULL_DEVICE));
      }
    } else if (!DirectMemory.canFree() || !isCached(file, position, count)) {
      readThrough(file, position, count, piece -> {});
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

  /** The mapping is never touched, so it adds nothing to the resident size. */
  private static boolean isCached(FileChannel file, long position, int count) throws IOException {
    MappedByteBuffer mapping = file.map(FileChannel.MapMode.READ_ONLY, position, count);
    try {
      return mapping.isLoaded();
    } finally {
      DirectMemory.free(mapping);
    }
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
