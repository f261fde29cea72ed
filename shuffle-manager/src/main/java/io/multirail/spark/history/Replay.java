package io.multirail.spark.history;

import io.multirail.spark.internal.RailsEvent;
import io.multirail.spark.report.Incident;
import io.multirail.spark.report.RailsView;
import io.multirail.spark.report.StageBytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.jspecify.annotations.Nullable;

/** Gathers an event log's records into the view that the driver last had. */
final class Replay extends SparkListener {
  private static final int MAX_STAGES = 1000;

  private final Map<Integer, Incident> incidents = new TreeMap<>();
  private final Deque<StageBytes> stages = new ArrayDeque<>();
  private @Nullable RailsView summary;

  @Override
  public void onOtherEvent(SparkListenerEvent other) {
    if (!(other instanceof RailsEvent)
        || ((RailsEvent) other).formatVersion != RailsEvent.FORMAT_VERSION) {
      return;
    }
    RailsEvent event = (RailsEvent) other;
    if (event.incident != null) {
      incidents.put(event.incident.id, event.incident);
    }
    if (event.stage != null) {
      stages.add(event.stage);
    }
    if (stages.size() > MAX_STAGES) {
      stages.remove();
    }
    summary = event.summary == null ? summary : event.summary;
  }

  Optional<RailsView> view() {
    if (summary != null) {
      summary.incidents = new ArrayList<>(incidents.values());
      summary.stages = new ArrayList<>(stages);
    }
    return Optional.ofNullable(summary);
  }
}
