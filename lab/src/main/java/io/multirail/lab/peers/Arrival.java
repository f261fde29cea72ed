package io.multirail.lab.peers;

import java.io.IOException;
import java.io.InputStream;

/** A block as a transport hands it to a task, or its failure. The task must close it. */
final class Arrival implements AutoCloseable {
  /** Opens the block's bytes. */
  interface Content {
    InputStream open() throws IOException;
  }

  final String blockId;
  final Content content;
  private final Runnable release;

  Arrival(String blockId, Content content, Runnable release) {
    this.blockId = blockId;
    this.content = content;
    this.release = release;
  }

  static Arrival failed(String blockId, Throwable cause) {
    return new Arrival(
        blockId,
        () -> {
          throw new IOException(blockId + " failed: " + cause, cause);
        },
        () -> {});
  }

  @Override
  public void close() {
    release.run();
  }
}
