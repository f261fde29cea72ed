package io.multirail.memory;

import java.nio.ByteBuffer;

/** A page that is given out in runs of units. Guarded by its {@link PagePool}. */
final class SharedPage {
  static final int UNITS = Long.SIZE;

  final ByteBuffer memory;

  /** One bit for each unit. */
  private long free = -1;

  SharedPage(ByteBuffer memory) {
    this.memory = memory;
  }

  boolean isUnused() {
    return free == -1;
  }

  int longestFreeRun() {
    int length = 0;
    for (long starts = free; starts != 0; starts &= starts >>> 1) {
      length++;
    }
    return length;
  }

  /** Takes the first free run of that length, which must exist, and returns where it starts. */
  int take(int units) {
    long starts = free;
    for (int i = 1; i < units; i++) {
      starts &= starts >>> 1;
    }
    int first = Long.numberOfTrailingZeros(starts);
    free &= ~bits(first, units);
    return first;
  }

  void giveBack(int first, int units) {
    free |= bits(first, units);
  }

  private static long bits(int first, int units) {
    return (-1L >>> (UNITS - units)) << first;
  }
}
