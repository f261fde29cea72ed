package io.multirail.spark.report;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import io.multirail.status.RailSnapshot;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * The rails of one name. The counters cover all executors that there have been, and the rest the
 * live ones: speeds are means, except for {@link #nowMbps}. See {@link RailsView} on the fields.
 */
public final class RailSum extends RailSnapshot {
  public Map<String, Integer> executorsByState = new TreeMap<>();

  /** Of all fetched bytes, from 0 to 1. */
  public double share;

  /** What the stated speeds would have had it fetch. */
  double expectedBytes;

  public RailSum() {}

  RailSum(RailSnapshot like) {
    name = like.name;
    kind = like.kind;
  }

  /** Takes the states, speeds and reason from the live executors that have this rail. */
  void describe(List<ExecutorReport> executors) {
    List<RailSnapshot> all = executors.stream().map(each -> each.rail(name)).collect(toList());
    all.forEach(rail -> executorsByState.merge(rail.state.toString(), 1, Integer::sum));
    state =
        all.stream()
            .map(rail -> rail.state)
            .filter(each -> each != RailState.IDLE)
            .min(Comparator.naturalOrder())
            .orElse(RailState.IDLE);
    statedMbps = (int) meanOfKnown(all, rail -> rail.statedMbps);
    maxRateMbps = (int) meanOfKnown(all, rail -> rail.maxRateMbps);
    measuredMbps = meanOfKnown(all, rail -> rail.measuredMbps);
    nowMbps = all.stream().mapToDouble(rail -> rail.nowMbps).sum();
    expectedShare = all.stream().mapToDouble(rail -> rail.expectedShare).sum();
    for (int i = 0; i < all.size() && !inTrouble; i++) {
      RailSnapshot rail = all.get(i);
      if (rail.inTrouble || (reason.detail.isEmpty() && rail.reason.code != Code.CHOSEN)) {
        inTrouble = rail.inTrouble;
        boolean everywhere = all.stream().allMatch(other -> other.reason.code == rail.reason.code);
        reason =
            everywhere
                ? rail.reason
                : Cause.recorded("on " + executors.get(i).host + ": " + rail.reason);
      }
    }
  }

  private static double meanOfKnown(List<RailSnapshot> all, ToDoubleFunction<RailSnapshot> figure) {
    return all.stream().mapToDouble(figure).filter(value -> value > 0).average().orElse(0);
  }

  String summary() {
    String shares =
        String.format(Locale.ROOT, "%.1f%% (expected %.1f%%)", 100 * share, 100 * expectedShare);
    String why = reason.detail.isEmpty() ? "" : "; not used everywhere: " + reason;
    String carried = "Rail " + name + " (" + kind + ") carried " + fetchedBytes + " bytes, ";
    return carried + shares + ", with " + failovers + " failovers" + why;
  }
}
