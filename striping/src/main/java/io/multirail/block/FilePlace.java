package io.multirail.block;

import java.nio.file.Path;

/** Where a spilled block begins, for a reader that opens the file itself. */
public final class FilePlace {
  public final Path file;
  public final long offset;

  public FilePlace(Path file, long offset) {
    this.file = file;
    this.offset = offset;
  }
}
