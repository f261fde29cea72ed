package io.multirail.rdma.pool;

import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Region;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A pool's registered memory: chunks, each cut into equal regions. Guarded by its pool. */
final class PinnedChunks {
  final int regionsEach;
  final int bytesEach;
  private final Device device;
  private final int regionBytes;
  private final Set<Region> all = new HashSet<>();

  /** A stack: the region freed last is the likeliest to be in a cache. */
  private final ArrayDeque<Region> idle = new ArrayDeque<>();

  private int fewestIdle;

  PinnedChunks(Device device, int regionBytes, int regionsEach) {
    this.device = device;
    this.regionBytes = regionBytes;
    this.regionsEach = regionsEach;
    bytesEach = regionBytes * regionsEach;
  }

  int count() {
    return all.size();
  }

  int idleRegions() {
    return idle.size();
  }

  Region add() throws IOException {
    Region chunk = device.register(bytesEach);
    all.add(chunk);
    for (int i = 0; i < regionsEach; i++) {
      idle.addLast(chunk.slice(i * regionBytes, regionBytes));
    }
    return chunk;
  }

  Region take() {
    fewestIdle = Math.min(fewestIdle, idle.size() - 1);
    return idle.pop();
  }

  void giveBack(Region region) {
    idle.push(region);
  }

  /** How many chunks' worth of regions nobody took since the last call. */
  int unusedSinceLastAsked() {
    int unused = Math.min(fewestIdle, idle.size()) / regionsEach;
    fewestIdle = idle.size();
    return unused;
  }

  /** Takes out up to that many chunks of which no region is in use. The caller frees them. */
  Set<Region> removeIdle(int most) {
    Map<Region, Integer> idleIn = new HashMap<>();
    Set<Region> removed = new HashSet<>();
    for (var each = idle.descendingIterator(); each.hasNext() && removed.size() < most; ) {
      Region chunk = each.next().whole;
      if (idleIn.merge(chunk, 1, Integer::sum) == regionsEach) {
        removed.add(chunk);
      }
    }
    idle.removeIf(region -> removed.contains(region.whole));
    all.removeAll(removed);
    return removed;
  }

  void unpinAll() {
    all.forEach(Region::unpin);
  }
}
