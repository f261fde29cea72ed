package io.multirail.fetch.transfer;

import java.util.Map;
import java.util.TreeMap;

/** Stands for one task, and counts the payload that each rail has brought it. Thread-safe. */
public final class TaskTally {
  private final Map<String, Long> bytesByRail = new TreeMap<>();

  synchronized void count(String railName, long bytes) {
    if (bytes > 0) {
      bytesByRail.merge(railName, bytes, Long::sum);
    }
  }

  public synchronized Map<String, Long> bytesByRail() {
    return new TreeMap<>(bytesByRail);
  }
}
