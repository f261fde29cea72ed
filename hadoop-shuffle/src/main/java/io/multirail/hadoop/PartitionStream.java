package io.multirail.hadoop;

import io.multirail.block.BlockData;
import io.multirail.block.BulkStream;
import io.multirail.block.FetchException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One reducer's partitions of several map outputs, end to end and in order, as the merge wants
 * them. Pieces are fetched a bounded way ahead of the reader, so an output of any size takes little
 * memory and reaches the disk once at most. For one thread.
 */
final class PartitionStream extends BulkStream {
  private static final int BATCHES_PER_WINDOW = 4;

  private final Arrivals arrivals;
  private final int reduce;
  private final long windowBytes;
  private final Queue<Map.Entry<String, Lengths>> unrequested;
  private final Queue<String> requested = new ArrayDeque<>();
  private long nextOffset;
  private long heldBytes;
  private @Nullable BlockData piece;
  private InputStream pieceBytes = InputStream.nullInputStream();
  private @Nullable FetchException failure;

  PartitionStream(
      Arrivals arrivals, Map<String, Lengths> partitions, int reduce, long windowBytes) {
    this.arrivals = arrivals;
    this.reduce = reduce;
    this.windowBytes = windowBytes;
    unrequested = new ArrayDeque<>(partitions.entrySet());
    fillWindow();
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int count = pieceBytes.read(into, offset, length);
    while (count < 0 && nextPiece()) {
      count = pieceBytes.read(into, offset, length);
    }
    return count;
  }

  /** What the rails reported, which a codec may have wrapped on its way to the reader. */
  Optional<FetchException> failure() {
    return Optional.ofNullable(failure);
  }

  /** Frees the piece that is being read. Those ahead of it belong to the arrivals. */
  @Override
  public void close() throws IOException {
    try (BlockData done = piece;
        InputStream reader = pieceBytes) {
      heldBytes -= done == null ? 0 : done.length();
      piece = null;
      pieceBytes = InputStream.nullInputStream();
    }
  }

  private boolean nextPiece() throws IOException {
    if (failure != null) {
      throw failure;
    }
    close();
    fillWindow();
    if (requested.isEmpty()) {
      return false;
    }
    try {
      piece = arrivals.take(requested.remove());
    } catch (FetchException e) {
      failure = e;
      throw e;
    }
    pieceBytes = piece.openStream();
    return true;
  }

  /** Many small outputs share a batch, and a large one is cut into several. */
  private void fillWindow() {
    long batchBytes = windowBytes / BATCHES_PER_WINDOW;
    while (!unrequested.isEmpty() && heldBytes + batchBytes <= windowBytes) {
      List<String> batch = new ArrayList<>();
      long full = heldBytes + batchBytes;
      while (!unrequested.isEmpty() && heldBytes < full) {
        batch.add(cutPiece(full - heldBytes));
      }
      requested.addAll(batch);
      arrivals.request(batch);
    }
  }

  private String cutPiece(long maxBytes) {
    String map = unrequested.element().getKey();
    long leftBytes = unrequested.element().getValue().storedBytes - nextOffset;
    long length = Math.min(maxBytes, leftBytes);
    String name = BlockName.ofPiece(map, reduce, nextOffset, length);
    heldBytes += length;
    nextOffset += length;
    if (length == leftBytes) {
      unrequested.remove();
      nextOffset = 0;
    }
    return name;
  }
}
