package io.multirail.hadoop;

import io.multirail.block.BlockData;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** The size of one partition of a map's output, which the merge must know before its bytes. */
public final class Lengths {
  public final long storedBytes;
  public final long decompressedBytes;

  Lengths(long storedBytes, long decompressedBytes) {
    this.storedBytes = storedBytes;
    this.decompressedBytes = decompressedBytes;
  }

  static Lengths decode(BlockData block) throws IOException {
    try (DataInputStream in = new DataInputStream(block.openStream())) {
      Lengths lengths = new Lengths(in.readLong(), in.readLong());
      if (lengths.storedBytes < 0 || lengths.decompressedBytes < 0) {
        throw new ProtocolException("The index of a map output holds a negative length");
      }
      return lengths;
    }
  }

  ByteBuffer encode() {
    return ByteBuffer.allocate(2 * Long.BYTES)
        .putLong(storedBytes)
        .putLong(decompressedBytes)
        .flip();
  }
}
