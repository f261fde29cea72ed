package io.multirail.fetch.shared;

import io.multirail.rail.RailPair;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the cabling. A pair of rails names two hosts and no process, so what was learnt
 * from one executor holds for the next on its host. Any thread may call it.
 */
public final class ProbeMemory {
  private static final int MAX_PAIRS = 1 << 16;

  private final Set<RailPair> working = new HashSet<>();
  private final Map<RailPair, PathFailure> silent = new HashMap<>();

  public synchronized void onPassed(RailPair pair) {
    makeRoom();
    silent.remove(pair);
    working.add(pair);
  }

  public synchronized void onFailed(RailPair pair, PathFailure failure) {
    // Errors and refusals may be one process's own, and are quick to find out again.
    if (failure.kind == PathFailure.Kind.SILENT) {
      makeRoom();
      working.remove(pair);
      silent.put(pair, failure);
    }
  }

  public synchronized boolean hasWorked(RailPair pair) {
    return working.contains(pair);
  }

  public synchronized @Nullable PathFailure knownFailure(RailPair pair) {
    return silent.get(pair);
  }

  private void makeRoom() {
    if (working.size() + silent.size() >= MAX_PAIRS) {
      working.clear();
      silent.clear();
    }
  }
}
