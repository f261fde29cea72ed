package io.multirail.lab.peers;

import java.util.function.Consumer;

/** A contender's fetching side. All task threads share it. */
interface BlockClient extends AutoCloseable {
  /** The fetches of one task. */
  interface Session extends AutoCloseable {
    /** Asks for one batch, by Spark's block ids. */
    void fetch(int peer, String[] blockIds);

    @Override
    default void close() {}
  }

  /** The transport's threads give {@code inbox} each block or its failure. */
  Session newSession(Consumer<Arrival> inbox);

  @Override
  void close();
}
