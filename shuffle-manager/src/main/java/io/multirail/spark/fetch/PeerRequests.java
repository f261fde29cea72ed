package io.multirail.spark.fetch;

import io.multirail.block.Destination;
import java.util.ArrayList;
import java.util.List;

/** One thread's requests to one peer, each for a single block that it will wait for. */
public final class PeerRequests implements AutoCloseable {
  private final RailFetcher shared;
  private final BlockHolder peer;
  private final LazySession session = new LazySession();
  private final List<AwaitedBlock> untaken = new ArrayList<>();

  public PeerRequests(RailFetcher shared, BlockHolder peer) {
    this.shared = shared;
    this.peer = peer;
  }

  /** Neither blocks nor throws. */
  public AwaitedBlock ask(String blockId, Destination destination) {
    AwaitedBlock block = new AwaitedBlock();
    untaken.removeIf(AwaitedBlock::isTaken);
    untaken.add(block);
    new RailRequest(shared, session, peer, destination, block).start(List.of(blockId));
    return block;
  }

  /** The payload that has come so far. Any thread may ask. */
  public long fetchedBytes() {
    return session.fetchedBytes().values().stream().mapToLong(bytes -> bytes).sum();
  }

  /** Cancels or frees all that has not been taken. */
  @Override
  public void close() {
    session.close();
    untaken.forEach(AwaitedBlock::abandon);
  }
}
