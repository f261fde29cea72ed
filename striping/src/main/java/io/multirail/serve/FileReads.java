package io.multirail.serve;

import io.multirail.transport.Message;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.zip.CRC32C;

/** The ways in which a disk thread reads a served file. */
final class FileReads {
  private static final FileChannel NULL_DEVICE = openNullDevice();
  private static final ThreadLocal<ByteBuffer> SCRATCH =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(64 << 10));

  private FileReads() {}

  /**
   * Pulls a range into the page cache, without a copy. The transport thread that sends it then
   * never waits for the disk, and so always answers pings.
   */
  static void pageIn(FileChannel file, long position, int count) throws IOException {
    for (long done = 0; done < count; ) {
      done += progress(file.transferTo(position + done, count - done, NULL_DEVICE));
    }
  }

  static void digest(Message.FilePart range, CRC32C crc) throws IOException {
    ByteBuffer scratch = SCRATCH.get();
    for (int done = 0; done < range.length(); done += scratch.limit()) {
      scratch.clear().limit(Math.min(range.length() - done, scratch.capacity()));
      readFully(range.file(), range.position() + done, scratch);
      crc.update(scratch.flip());
    }
  }

  /** Returns how many bytes that was. */
  static long readFully(FileChannel file, long position, ByteBuffer into) throws IOException {
    long done = 0;
    while (into.hasRemaining()) {
      done += progress(file.read(into, position + done));
    }
    return done;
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
