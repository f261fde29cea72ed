package io.multirail.fetch.schedule;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets each path pull slices at its own pace, and holds a path back only from bytes that the others
 * would deliver sooner. So all paths finish a backlog together.
 */
final class AdaptiveScheduler implements Scheduler {
  /** A path left unused for so long is tried again, as its rate may be out of date. */
  private static final long STARVED_NANOS = 1_000_000_000;

  /** It gets two slices, since a rate shows only between two deliveries. */
  private @Nullable Lane owedSecondTrial;

  @Override
  public <L extends Lane> @Nullable L laneForOpen(List<L> lanes, int eagerBytes) {
    L best = null;
    for (int i = 0; i < lanes.size(); i++) {
      L lane = lanes.get(i);
      if (lane.acceptsRequest() && (best == null || finishesFirst(lane, best, eagerBytes))) {
        best = lane;
      }
    }
    return best;
  }

  @Override
  public <L extends Lane> @Nullable L laneForSlice(
      List<L> lanes, long backlogBytes, long nowNanos) {
    double drainNanos = nanosToDrain(lanes, backlogBytes);
    long smallest = Math.min(backlogBytes, Flow.MIN_SLICE_BYTES);
    L first = lanes.get(0);
    for (int i = 1; i < lanes.size(); i++) {
      first = finishesFirst(lanes.get(i), first, smallest) ? lanes.get(i) : first;
    }
    L best = null;
    for (int i = 0; i < lanes.size(); i++) {
      L lane = lanes.get(i);
      if (!lane.flow().hasCredit() || !lane.acceptsRequest()) {
        continue;
      }
      if (isOnTrial(lane, backlogBytes, drainNanos, nowNanos)) {
        return lane;
      }
      boolean helps = lane.equals(first) || shareBytes(lane, drainNanos) >= (double) smallest;
      if (helps && (best == null || finishesFirst(lane, best, smallest))) {
        best = lane;
      }
    }
    return best;
  }

  @Override
  public int sliceBytes(Lane lane, List<? extends Lane> lanes, long backlogBytes) {
    return Slices.size(lane, shareBytes(lane, nanosToDrain(lanes, backlogBytes)));
  }

  private boolean isOnTrial(Lane lane, long backlogBytes, double drainNanos, long nowNanos) {
    if (lane.equals(owedSecondTrial)) {
      owedSecondTrial = null;
      return true;
    }
    boolean starved =
        lane.flow().inFlightBytes() == 0
            && lane.flow().delayNanos() < drainNanos
            && lane.flow().nanosSinceRequest(nowNanos) > STARVED_NANOS
            && backlogBytes > 16 * Flow.MIN_SLICE_BYTES;
    if (starved) {
      owedSecondTrial = lane;
    }
    return starved;
  }

  /** How long all lanes together need for the backlog and for what is in flight. */
  private static double nanosToDrain(List<? extends Lane> lanes, long backlogBytes) {
    double bytes = (double) backlogBytes;
    double rate = 0;
    for (int i = 0; i < lanes.size(); i++) {
      Flow flow = lanes.get(i).flow();
      bytes += (double) flow.inFlightBytes() + flow.delayNanos() * flow.bytesPerNano();
      rate += flow.bytesPerNano();
    }
    return bytes / rate;
  }

  /** What more the lane can deliver in that time. */
  private static double shareBytes(Lane lane, double drainNanos) {
    return (drainNanos - lane.flow().delayNanos()) * lane.flow().bytesPerNano()
        - (double) lane.flow().inFlightBytes();
  }

  private static boolean finishesFirst(Lane lane, Lane other, long bytes) {
    return lane.flow().nanosToFinish(bytes) < other.flow().nanosToFinish(bytes);
  }
}
