package io.multirail.hadoop;

import io.multirail.rail.RailState;
import io.multirail.status.RailSnapshot;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The job counters that say which way a task's input came, for MapReduce and Tez alike. */
public final class CounterNames {
  public static final String GROUP = "Multirail Shuffle";
  public static final String MAPS_OVER_RAILS = "MAPS_OVER_RAILS";
  public static final String MAPS_OVER_HTTP = "MAPS_OVER_HTTP";
  public static final String BYTES_OVER_HTTP = "BYTES_OVER_HTTP";
  public static final String FAILOVERS = "FAILOVERS";

  private static final int MAX_COUNTERS_PER_KIND = 8;

  private CounterNames() {}

  /**
   * The counter for the bytes of each rail that is open or has carried any. They are numbered, as
   * cards' names differ between hosts and a job dies of too many counters.
   */
  public static Map<RailSnapshot, String> ofRails(List<RailSnapshot> rails) {
    Map<RailSnapshot, String> names = new LinkedHashMap<>();
    Map<String, Integer> counted = new HashMap<>();
    for (RailSnapshot rail : rails) {
      if (rail.state != RailState.IDLE || rail.fetchedBytes > 0) {
        int number = Math.min(MAX_COUNTERS_PER_KIND, counted.merge(rail.kind, 1, Integer::sum));
        names.put(rail, "BYTES_OVER_" + rail.kind.toUpperCase(Locale.ROOT) + "_" + number);
      }
    }
    return names;
  }
}
