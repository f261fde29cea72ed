package io.multirail.fetch.transfer;

import io.multirail.memory.LandedBlock;
import io.multirail.memory.Landing;
import io.multirail.wire.BatchLayout;
import java.util.BitSet;
import java.util.function.IntConsumer;

/** Tracks which blocks of an opened batch are whole, and owns the landing of the others. */
final class Assembly {
  final BatchLayout layout;
  final Landing landing;

  private final long[] missingBytes;
  private final BitSet owned = new BitSet();

  Assembly(BatchLayout layout, Landing landing) {
    this.layout = layout;
    this.landing = landing;
    missingBytes = new long[layout.blockCount()];
    for (int block = 0; block < missingBytes.length; block++) {
      missingBytes[block] = layout.end(block) - layout.start(block);
    }
    owned.set(0, missingBytes.length);
  }

  /** Notes a slice, which lands only once, and names the blocks that it makes whole. */
  void onLanded(long offset, int bytes, IntConsumer onWhole) {
    long end = offset + bytes;
    for (long at = offset; at < end; ) {
      int block = layout.blockAt(at);
      long count = Math.min(end, layout.end(block)) - at;
      at += count;
      missingBytes[block] -= count;
      if (missingBytes[block] == 0) {
        onWhole.accept(block);
      }
    }
  }

  /** Passes a whole block, and the duty to free it, to the caller. */
  LandedBlock handOver(int block) {
    owned.clear(block);
    return new LandedBlock(landing, layout.start(block), layout.end(block));
  }

  /** Frees what was never handed over. Call once, when no slice is being written. */
  void freeRest() {
    for (int block = owned.nextSetBit(0); block >= 0; block = owned.nextSetBit(block + 1)) {
      landing.free(layout.start(block), layout.end(block));
    }
  }
}
