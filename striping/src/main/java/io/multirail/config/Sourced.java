package io.multirail.config;

/** A value, and where it came from. */
public final class Sourced<T> {
  public final T value;

  /** Whether the user gave it. */
  public final boolean stated;

  /** {@code default}, the key that stated it, or that key with its file and line. */
  public final String source;

  Sourced(T value, boolean stated, String source) {
    this.value = value;
    this.stated = stated;
    this.source = source;
  }
}
