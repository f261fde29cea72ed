package io.multirail.serve;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A range of one version of a file. */
final class FileBlock extends Block {
  /** One object, so that all blocks opened the plain way share their file's descriptor. */
  static final FileOpener PLAIN = FileChannel::open;

  final FileVersion version;
  final FileOpener opener;
  private final long start;

  FileBlock(Path path, long start, long length, FileOpener opener) throws IOException {
    super(length);
    this.start = start;
    this.opener = opener;
    version = new FileVersion(path);
    if (start < 0 || length > version.size() - start) {
      throw new IOException(
          length + " bytes at " + start + " lie outside " + path + " of " + version.size());
    }
  }

  @Override
  ReplyPart part(long offset, int count) {
    return new FileRange(this, start + offset, count);
  }
}
