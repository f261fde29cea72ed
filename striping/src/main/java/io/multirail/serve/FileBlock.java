package io.multirail.serve;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.BitSet;

/** A range of one version of a file. */
final class FileBlock extends Block {
  /** One object, so that all blocks opened the plain way share their file's descriptor. */
  static final FileOpener PLAIN = FileChannel::open;

  final FileVersion version;
  final FileOpener opener;
  final long start;

  /**
   * Its file may be replaced, but is never written to again. So an open descriptor needs no check.
   */
  final boolean sealed;

  private final BitSet askedParts = new BitSet(0);

  FileBlock(FileVersion version, long start, long length, FileOpener opener, boolean sealed)
      throws IOException {
    super(length);
    this.sealed = sealed;
    this.start = start;
    this.opener = opener;
    this.version = version;
    if (start < 0 || length > version.size() - start) {
      throw new IOException(
          length + " bytes at " + start + " lie outside " + version.path + " of " + version.size());
    }
  }

  @Override
  ReplyPart part(long offset, int count) {
    return new FileRange(this, start + offset, count);
  }

  /** True once for each of the parts in which {@link ReadAhead} loads it. */
  synchronized boolean isFirstAskFor(int part) {
    boolean first = !askedParts.get(part);
    askedParts.set(part);
    return first;
  }
}
