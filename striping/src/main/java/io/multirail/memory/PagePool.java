package io.multirail.memory;

import java.nio.ByteBuffer;

/** A memory budget, and the pages that back it. It never waits. Any thread may call it. */
public final class PagePool {
  public static final int PAGE_BYTES = Pages.PAGE_BYTES;

  private final Pages pages;

  public PagePool(long limitBytes) {
    this(new Pages(limitBytes, 0));
  }

  /** For the engine's own use. */
  public PagePool(Pages pages) {
    this.pages = pages;
  }

  /** For the engine's own use. */
  public Pages pages() {
    return pages;
  }

  public boolean tryReserve(long bytes) {
    return pages.tryReserve(bytes);
  }

  public void unreserve(long bytes) {
    pages.unreserve(bytes);
  }

  /** A page, which the caller has reserved. It is on the heap if direct memory has run out. */
  public ByteBuffer take() {
    return pages.takeWholePage();
  }

  /** Takes a page back, and ends its reservation. */
  public void giveBack(ByteBuffer page) {
    if (page.isDirect()) {
      pages.giveBackWholePage(page);
    }
    pages.unreserve(page.capacity());
  }

  public long reservedBytes() {
    return pages.reservedBytes();
  }

  /** The direct memory that it holds, in use or kept for reuse. */
  public long allocatedBytes() {
    return pages.directBytes();
  }
}
