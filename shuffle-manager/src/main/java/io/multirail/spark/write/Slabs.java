package io.multirail.spark.write;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Arrays that one map after another uses. New ones would outlive young collections, be copied by
 * each, and so make the collector grow the heap. It takes the idle ones when it needs their room.
 * Any thread may call it.
 */
final class Slabs {
  static final int BYTES = 32 << 10;

  private static SoftReference<ArrayDeque<byte[]>> idle = new SoftReference<>(null);

  private Slabs() {}

  /** Its content is another map's. */
  static byte[] take() {
    byte[] slab = poll();
    return slab == null ? new byte[BYTES] : slab;
  }

  /** Takes any array that nothing reads any more, and keeps it if it is a slab. */
  static void giveBack(byte[] array) {
    if (array.length == BYTES) {
      keep(array);
    }
  }

  private static synchronized byte @Nullable [] poll() {
    ArrayDeque<byte[]> slabs = idle.get();
    return slabs == null ? null : slabs.pollLast();
  }

  private static synchronized void keep(byte[] slab) {
    ArrayDeque<byte[]> slabs = idle.get();
    if (slabs == null) {
      slabs = new ArrayDeque<>();
      idle = new SoftReference<>(slabs);
    }
    slabs.add(slab);
  }
}
