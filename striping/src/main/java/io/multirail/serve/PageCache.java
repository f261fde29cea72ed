package io.multirail.serve;

import java.io.IOException;

/** The kernel's cache of one open file. Disk threads call it. */
interface PageCache {
  /** About the most that Linux asks of a disk at once. */
  int MAX_REQUEST_BYTES = 1 << 20;

  /** False for another user's file: the kernel then says that all of it is cached. */
  boolean canTell();

  boolean holds(long position, int count) throws IOException;

  /** Returns once just that range is cached, by as few requests as can be. */
  void load(long position, int count) throws IOException;
}
