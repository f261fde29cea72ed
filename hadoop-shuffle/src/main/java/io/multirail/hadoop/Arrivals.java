package io.multirail.hadoop;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Holds one peer's blocks, which come in any order, until a thread takes them in its own. */
final class Arrivals implements FetchListener, AutoCloseable {
  private final FetchSession session;
  private final Advertisement peer;
  private final Consumer<Consumer<Advertisement>> lookUp;
  private final Map<String, BlockData> blocks = new HashMap<>();
  private final Map<String, FetchException> failures = new HashMap<>();
  private boolean closed;

  /** Owns the session. {@code lookUp} hands over the peer's present rails. */
  Arrivals(FetchSession session, Advertisement peer, Consumer<Consumer<Advertisement>> lookUp) {
    this.lookUp = lookUp;
    this.session = session;
    this.peer = peer;
  }

  void request(List<String> blockIds) {
    session.fetch(peer, blockIds, this);
  }

  /** Waits for a requested block, which the caller then owns. The engine keeps the deadline. */
  synchronized BlockData take(String blockId) throws IOException {
    try {
      while (!closed) {
        BlockData block = blocks.remove(blockId);
        if (block != null) {
          return block;
        }
        FetchException failure = failures.get(blockId);
        if (failure != null) {
          throw failure;
        }
        wait();
      }
      throw new IOException("The copy from " + peer + " was ended");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped waiting for " + peer);
    }
  }

  @Override
  public synchronized void onBlock(String blockId, BlockData data) {
    if (closed) {
      data.close();
    } else {
      blocks.put(blockId, data);
      notifyAll();
    }
  }

  @Override
  public synchronized void onFailure(List<String> blockIds, FetchException cause) {
    blockIds.forEach(id -> failures.put(id, cause));
    notifyAll();
  }

  @Override
  public void lookUpAgain(Consumer<Advertisement> found) {
    lookUp.accept(found);
  }

  /** Cancels or frees all that has not been taken. Any thread may call it. */
  @Override
  public void close() {
    session.close();
    synchronized (this) {
      closed = true;
      blocks.values().forEach(BlockData::close);
      blocks.clear();
      notifyAll();
    }
  }
}
