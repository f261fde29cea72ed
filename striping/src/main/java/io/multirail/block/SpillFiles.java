package io.multirail.block;

import java.io.IOException;
import java.nio.file.Path;

/** Says where a batch goes that is not kept in memory. Any thread may call it. */
@FunctionalInterface
public interface SpillFiles {
  /** The path of a missing or empty file. The engine writes it, and deletes it after use. */
  Path create() throws IOException;
}
