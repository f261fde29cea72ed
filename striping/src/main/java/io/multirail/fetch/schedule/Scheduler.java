package io.multirail.fetch.schedule;

import io.multirail.config.SchedulerKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shares one peer's traffic among its paths. A null choice means: ask again after the next reply.
 * {@code backlogBytes} is what is known to be wanted and not yet asked for. Not thread-safe.
 */
public interface Scheduler {
  static Scheduler of(SchedulerKind kind) {
    return kind == SchedulerKind.WEIGHTED ? new WeightedScheduler() : new AdaptiveScheduler();
  }

  /** The lane for a small request, which needs no window. */
  <L extends Lane> @Nullable L laneForOpen(List<L> lanes, int eagerBytes);

  <L extends Lane> @Nullable L laneForSlice(List<L> lanes, long backlogBytes, long nowNanos);

  /** The size of the slice for the lane just chosen. */
  int sliceBytes(Lane lane, List<? extends Lane> lanes, long backlogBytes);
}
