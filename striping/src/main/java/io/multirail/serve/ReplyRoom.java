package io.multirail.serve;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.memory.PagePool;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.concurrent.Executor;

/**
 * The memory and the descriptors that a server's replies share. A reply gets all that it needs
 * before it reads anything, and waits its turn if there is too little. Any thread may call it.
 */
final class ReplyRoom {
  /** Ranges larger than this are copied only to spare descriptors. */
  private static final int WORTH_COPYING_BYTES = 48 << 10;

  /** For copies that find no page. One reply may overdraw it. */
  private static final int HEAP_BYTES = 8 << 20;

  private final PagePool pages;
  private final int maxFiles;
  private final Executor disk;

  @GuardedBy("this")
  private final ArrayDeque<Map.Entry<ReplyBody, Runnable>> waiting = new ArrayDeque<>();

  @GuardedBy("this")
  private int heldFiles;

  /** In a line of their own, since they wait for the wire and no file's reply should. */
  @GuardedBy("this")
  private final ArrayDeque<Map.Entry<ReplyBody, Runnable>> waitingToCopy = new ArrayDeque<>();

  @GuardedBy("this")
  private int heapBytes;

  ReplyRoom(PagePool pages, int maxFiles, Executor disk) {
    this.pages = pages;
    this.maxFiles = maxFiles;
    this.disk = disk;
  }

  /** Runs {@code then} on this disk thread now, or on another once the body has its room. */
  void enter(ReplyBody body, Runnable then) {
    synchronized (this) {
      boolean needsNone = body.fileRanges() == 0 && !body.hasCopies();
      ArrayDeque<Map.Entry<ReplyBody, Runnable>> line = body.hasCopies() ? waitingToCopy : waiting;
      if (!needsNone && (!line.isEmpty() || !tryGrant(body))) {
        line.add(Map.entry(body, then));
        return;
      }
    }
    then.run();
  }

  synchronized void leave(ReplyBody body) {
    pages.giveBack(body.memory());
    pages.unreserve(body.memory().isEmpty() ? 0 : PagePool.footprint(body.smallBytes()));
    heldFiles -= body.unpackedRanges();
    heapBytes -= body.hasCopies() && body.memory().isEmpty() ? body.smallBytes() : 0;
    admit(waiting);
    admit(waitingToCopy);
  }

  synchronized int heldFiles() {
    return heldFiles;
  }

  synchronized boolean isShort() {
    return !waiting.isEmpty() || !waitingToCopy.isEmpty();
  }

  @GuardedBy("this")
  private void admit(ArrayDeque<Map.Entry<ReplyBody, Runnable>> line) {
    while (!line.isEmpty() && tryGrant(line.element().getKey())) {
      disk.execute(line.remove().getValue());
    }
  }

  /** Without memory small ranges stay in their files too, but leave half to the large ones. */
  @GuardedBy("this")
  private boolean tryGrant(ReplyBody body) {
    int small = body.smallBytes();
    if (heldFiles + body.largeRanges() > maxFiles) {
      return false;
    }
    boolean filesAmple = heldFiles + body.fileRanges() <= maxFiles / 2;
    boolean copy =
        small > 0
            && (body.hasCopies() || body.meanSmallBytes() <= WORTH_COPYING_BYTES || !filesAmple);
    if (copy && pages.tryReserve(PagePool.footprint(small))) {
      body.packInto(pages.take(small));
    } else if (copy && !filesAmple && heldFiles > 0) {
      return false;
    } else if (body.hasCopies()) {
      if (heapBytes >= HEAP_BYTES) {
        return false;
      }
      heapBytes += small;
    }
    heldFiles += body.unpackedRanges();
    return true;
  }
}
