package io.multirail.spark.upload;

import io.multirail.block.BlockData;
import io.multirail.block.BulkStream;
import io.multirail.block.Destination;
import io.multirail.spark.fetch.AwaitedBlock;
import io.multirail.spark.fetch.PeerRequests;
import io.multirail.spark.upload.UploadName.Step;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of an offer, in order. They are fetched a bounded way ahead of the reader, so a block
 * of any size takes little memory. For one thread.
 */
final class OfferedBytes extends BulkStream {
  static final int PIECE_BYTES = 4 << 20;
  static final int PIECES_AHEAD = 3;

  final long length;
  private final PeerRequests sender;
  private final UUID token;
  private final Queue<AwaitedBlock> asked = new ArrayDeque<>();
  private long askedBytes;
  private @Nullable BlockData piece;
  private InputStream pieceBytes = InputStream.nullInputStream();

  OfferedBytes(PeerRequests sender, UUID token, long length) {
    this.sender = sender;
    this.token = token;
    this.length = length;
  }

  /** All of it in one array, in place of reading it. The caller closes the result. */
  BlockData whole() throws IOException, InterruptedException {
    return ask(length, Destination.HEAP).await();
  }

  @Override
  public int read(byte[] into, int offset, int count) throws IOException {
    int read = pieceBytes.read(into, offset, count);
    while (read < 0 && nextPiece()) {
      read = pieceBytes.read(into, offset, count);
    }
    return read;
  }

  /** Frees the piece that is being read. Those ahead of it belong to the sender's requests. */
  @Override
  public void close() throws IOException {
    try (BlockData done = piece;
        InputStream reader = pieceBytes) {
      piece = null;
      pieceBytes = InputStream.nullInputStream();
    }
  }

  private boolean nextPiece() throws IOException {
    close();
    while (askedBytes < length && asked.size() <= PIECES_AHEAD) {
      asked.add(ask(Math.min(PIECE_BYTES, length - askedBytes), Destination.PAGES));
    }
    if (asked.isEmpty()) {
      return false;
    }
    try {
      piece = asked.remove().await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The executor is stopping");
    }
    pieceBytes = piece.openStream();
    return true;
  }

  private AwaitedBlock ask(long count, Destination destination) {
    String name = UploadName.of(Step.RANGE, token, askedBytes + "+" + count);
    askedBytes += count;
    return sender.ask(name, destination);
  }
}
