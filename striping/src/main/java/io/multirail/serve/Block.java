package io.multirail.serve;

import io.multirail.wire.BatchLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Bytes that a server can give out, piece by piece and more than once. It holds no descriptor. */
public abstract class Block {
  /** The bytes of a block that is no file. Called on disk threads. */
  @FunctionalInterface
  public interface Content {
    /** One to {@code maxLength} bytes from {@code offset} on, which never change afterwards. */
    ByteBuffer view(long offset, int maxLength) throws IOException;
  }

  /** The bytes of a block that cannot be sent from where they lie. Called on disk threads. */
  @FunctionalInterface
  public interface Copier {
    /** Fills the buffer with the bytes from {@code offset} on, which are the same each time. */
    void fill(long offset, ByteBuffer into) throws IOException;
  }

  /**
   * Opens a block's file, or refuses to. Called on disk threads. Blocks with the same opener and
   * the same version of a file share a descriptor.
   */
  @FunctionalInterface
  public interface FileOpener {
    FileChannel open(Path file) throws IOException;
  }

  private final long length;

  Block(long length) {
    if (length < 0 || length > BatchLayout.MAX_BLOCK_BYTES) {
      throw new IllegalArgumentException("A block cannot be " + length + " bytes long");
    }
    this.length = length;
  }

  /** A range of the file as it is now. If the file is replaced or changed later, reads fail. */
  public static Block ofFile(Path file, long offset, long length) throws IOException {
    return ofFile(file, offset, length, FileBlock.PLAIN);
  }

  /** The same, for a source that must check each descriptor: its owner, say. */
  public static Block ofFile(Path file, long offset, long length, FileOpener opener)
      throws IOException {
    return new FileBlock(new FileVersion(file), offset, length, opener, false);
  }

  /**
   * A range of a version that the source has just found current, of a file that is only ever
   * replaced whole. After that, reads either fail or give this version.
   */
  public static Block ofSealedFile(FileVersion file, long offset, long length) throws IOException {
    return new FileBlock(file, offset, length, FileBlock.PLAIN, true);
  }

  /** The buffer's remaining bytes, which must never change. */
  public static Block ofBytes(ByteBuffer bytes) {
    ByteBuffer all = bytes.slice();
    return of(
        all.remaining(), (at, max) -> all.duplicate().position((int) at).limit((int) at + max));
  }

  public static Block of(long length, Content content) {
    return new Block(length) {
      @Override
      ReplyPart part(long offset, int count) {
        return new ContentRange(content, offset, count);
      }
    };
  }

  /** Its copies share the server's memory, so they grow with neither the block nor its readers. */
  public static Block ofCopies(long length, Copier copier) {
    return new Block(length) {
      @Override
      ReplyPart part(long offset, int count) {
        return new CopiedRange(copier, offset, count);
      }
    };
  }

  public final long length() {
    return length;
  }

  /** A part of this block, as a block of its own. */
  public final Block range(long start, long count) {
    if (start < 0 || count > length - start) {
      throw new IndexOutOfBoundsException(count + " bytes at " + start + " lie outside " + length);
    }
    Block whole = this;
    return new Block(count) {
      @Override
      ReplyPart part(long offset, int bytes) {
        return whole.part(start + offset, bytes);
      }
    };
  }

  abstract ReplyPart part(long offset, int count);
}
