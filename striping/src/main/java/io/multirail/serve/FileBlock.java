package io.multirail.serve;

import java.io.IOException;
import java.nio.channels.FileChannel;

/** A range of one version of a file. */
final class FileBlock extends Block {
  /** One object, so that all blocks opened the plain way share their file's descriptor. */
  static final FileOpener PLAIN = FileChannel::open;

  final FileVersion version;
  final FileOpener opener;
  private final long start;

  FileBlock(FileVersion version, long start, long length, FileOpener opener) throws IOException {
    super(length);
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
}
