package io.multirail.block;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The blocks of one fetch that its listener has yet to hear of. Whoever would report a block takes
 * it from here first, so none is reported twice. Any thread may call it.
 */
public final class OutstandingBlocks {
  /** An id may be asked for more than once. */
  private final Map<String, Integer> counts = new LinkedHashMap<>();

  public OutstandingBlocks(List<String> blockIds) {
    blockIds.forEach(id -> counts.merge(id, 1, Integer::sum));
  }

  /** Returns whether the block is the caller's to report. */
  public synchronized boolean take(String blockId) {
    if (!counts.containsKey(blockId)) {
      return false;
    }
    counts.computeIfPresent(blockId, (id, count) -> count == 1 ? null : count - 1);
    return true;
  }

  /** Returns those of them that are the caller's to report. */
  public synchronized List<String> take(List<String> blockIds) {
    List<String> taken = new ArrayList<>(blockIds.size());
    for (String id : blockIds) {
      if (take(id)) {
        taken.add(id);
      }
    }
    return taken;
  }

  public synchronized List<String> takeAll() {
    List<String> all = new ArrayList<>();
    counts.forEach((id, count) -> all.addAll(Collections.nCopies(count, id)));
    counts.clear();
    return all;
  }

  public synchronized boolean isEmpty() {
    return counts.isEmpty();
  }
}
