package io.multirail.block;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;

/** A fetched block, in memory or in a spill file. Any thread may use it. */
public interface BlockData extends AutoCloseable {
  long length();

  /** A new stream over the whole block. Reading it after {@link #close} fails. */
  InputStream openStream() throws IOException;

  /** The block itself, if it went to {@link Destination#HEAP}. It outlasts {@link #close}. */
  Optional<ByteBuffer> onHeap();

  /** Where it lies, if in a spill file. That lasts until this is closed. */
  Optional<FilePlace> inFile();

  /** Frees the block. May be called again. */
  @Override
  void close();
}
