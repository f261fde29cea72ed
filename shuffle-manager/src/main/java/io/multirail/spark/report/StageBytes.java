package io.multirail.spark.report;

import java.util.Map;
import java.util.TreeMap;

/** The way that one stage's remote shuffle bytes took. See {@link RailsView} on the fields. */
public final class StageBytes {
  public int stageId;
  public int attempt;
  public Map<String, Long> bytesByRail = new TreeMap<>();
  public long fallbackBytes;
}
