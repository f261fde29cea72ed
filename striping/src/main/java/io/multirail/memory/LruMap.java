package io.multirail.memory;

import java.util.LinkedHashMap;
import java.util.Map;

/** Forgets the entry that was used longest ago once it has too many. Not thread-safe. */
public final class LruMap<K, V> extends LinkedHashMap<K, V> {
  private final long maxEntries;

  public LruMap(long maxEntries) {
    super(16, 0.75f, true);
    this.maxEntries = maxEntries;
  }

  @Override
  protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
    return size() > maxEntries;
  }
}
