package io.multirail.fetch.schedule;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds the shares to the stated bandwidths: the path furthest behind its share goes next. */
final class WeightedScheduler implements Scheduler {
  private double levelNanos;

  @Override
  public <L extends Lane> @Nullable L laneForOpen(List<L> lanes, int eagerBytes) {
    level(lanes);
    L best = null;
    for (int i = 0; i < lanes.size(); i++) {
      L lane = lanes.get(i);
      if (lane.acceptsRequest() && (best == null || suitsOpenBetter(lane.flow(), best.flow()))) {
        best = lane;
      }
    }
    return best;
  }

  @Override
  public <L extends Lane> @Nullable L laneForSlice(
      List<L> lanes, long backlogBytes, long nowNanos) {
    L behind = level(lanes);
    return behind.flow().hasCredit() && behind.acceptsRequest() ? behind : null;
  }

  @Override
  public int sliceBytes(Lane lane, List<? extends Lane> lanes, long backlogBytes) {
    double total = 0;
    for (int i = 0; i < lanes.size(); i++) {
      total += lanes.get(i).flow().statedBytesPerNano;
    }
    return Slices.size(lane, (double) backlogBytes * lane.flow().statedBytesPerNano / total);
  }

  /**
   * Finds the lane furthest behind. A lane that was away owes nothing for that time, and one that
   * carried the small transfers is not kept waiting long for it.
   */
  private <L extends Lane> L level(List<L> lanes) {
    L behind = lanes.get(0);
    for (int i = 0; i < lanes.size(); i++) {
      L lane = lanes.get(i);
      Flow flow = lane.flow();
      double furthestAhead = levelNanos + Flow.MAX_WINDOW_BYTES / flow.statedBytesPerNano;
      flow.statedNanos = Math.min(Math.max(flow.statedNanos, levelNanos), furthestAhead);
      behind = flow.statedNanos < behind.flow().statedNanos ? lane : behind;
    }
    levelNanos = behind.flow().statedNanos;
    return behind;
  }

  private static boolean suitsOpenBetter(Flow flow, Flow other) {
    return flow.latencyNanos == other.latencyNanos
        ? flow.statedNanos < other.statedNanos
        : flow.latencyNanos < other.latencyNanos;
  }
}
