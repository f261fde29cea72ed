package io.multirail.host;

import java.io.IOException;
import java.nio.MappedByteBuffer;

/** The call of {@code pages.c}. Any thread may make it. */
public final class NativePages {
  private NativePages() {}

  /**
   * Has the kernel begin to read just these pages. Unlike a read it sets off no guess at what comes
   * next, and does not count as a use, which would keep them cached at the cost of those still to
   * be used.
   *
   * @return false if it cannot be asked
   */
  public static boolean request(MappedByteBuffer mapping) {
    try {
      HostLibrary.require();
    } catch (IOException absent) {
      return false;
    }
    return willNeed(mapping);
  }

  private static native boolean willNeed(MappedByteBuffer mapping);
}
