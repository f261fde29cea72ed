package io.multirail.fetch.shared;

import io.multirail.memory.LruMap;
import io.multirail.rail.Cause;
import io.multirail.rail.RailPair;
import java.util.Map;
import java.util.Optional;

/**
 * What is known of the cabling. A pair of rails names two hosts and no process, so what was learnt
 * from one executor holds for the next on its host. Any thread may call it.
 */
public final class ProbeMemory {
  /** Four rails to each of 2,000 hosts. */
  private static final int MAX_PAIRS = 8192;

  /** Empty for a pair that works. */
  private final Map<RailPair, Optional<Cause>> silences = new LruMap<>(MAX_PAIRS);

  public synchronized void onPassed(RailPair pair) {
    silences.put(pair, Optional.empty());
  }

  public synchronized void onFailed(RailPair pair, Cause failure) {
    // Errors and refusals may be one process's own, and are quick to find out again.
    if (failure.isSilence()) {
      silences.put(pair, Optional.of(failure));
    }
  }

  public synchronized boolean hasWorked(RailPair pair) {
    return Optional.empty().equals(silences.get(pair));
  }

  public synchronized Optional<Cause> knownFailure(RailPair pair) {
    return silences.getOrDefault(pair, Optional.empty());
  }
}
