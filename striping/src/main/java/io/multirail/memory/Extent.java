package io.multirail.memory;

import java.nio.ByteBuffer;

/** A run of memory within one page. Its holder gives it back to its {@link PagePool} once. */
public final class Extent {
  final SharedPage page;
  final int firstUnit;
  final int units;
  public final int bytes;

  Extent(SharedPage page, int firstUnit, int units, int bytes) {
    this.page = page;
    this.firstUnit = firstUnit;
    this.units = units;
    this.bytes = bytes;
  }

  /** A new view, whose position is {@code offset} bytes into the run and whose limit is its end. */
  public ByteBuffer viewFrom(int offset) {
    int start = firstUnit * PagePool.UNIT_BYTES;
    return page.memory.duplicate().limit(start + bytes).position(start + offset);
  }
}
