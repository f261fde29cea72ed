package io.multirail.spark.report;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The way that one stage's remote shuffle bytes took, as its tasks counted them. See {@link
 * RailsView} on the fields.
 */
public final class StageBytes implements Serializable {
  private static final int MAX_RAILS = 16;

  public int stageId;
  public int attempt;
  public Map<String, Long> bytesByRail = new TreeMap<>();
  public long fallbackBytes;

  public StageBytes() {}

  public StageBytes(int stageId, int attempt) {
    this.stageId = stageId;
    this.attempt = attempt;
  }

  public List<Integer> key() {
    return List.of(stageId, attempt);
  }

  /** Changes this one, and returns it. */
  public StageBytes add(StageBytes other) {
    fallbackBytes += other.fallbackBytes;
    for (Map.Entry<String, Long> rail : other.bytesByRail.entrySet()) {
      boolean fits = bytesByRail.size() < MAX_RAILS || bytesByRail.containsKey(rail.getKey());
      bytesByRail.merge(fits ? rail.getKey() : RailTotals.OTHER_RAILS, rail.getValue(), Long::sum);
    }
    return this;
  }
}
