package io.multirail.fetch.shared;

/** Something that peers share and may have to wait for. Any thread may call it. */
public interface SharedResource {
  /** Whether {@link #serveNext} would do anything. Cheap. */
  boolean isDue();

  /** Does the next thing for those who wait. The caller holds no peer's lock. */
  void serveNext();
}
