package io.multirail.internal.connections;

/** Something that peers share and may have to wait for. Any thread may call it. */
public interface Shared {
  /** Whether {@link #serveNext} would do anything. Cheap. */
  boolean isDue();

  /** Does the next thing for those who wait. The caller holds no peer's lock. */
  void serveNext();
}
