package io.multirail.spark.history;

import io.multirail.memory.LruMap;
import io.multirail.spark.internal.RailsEvent;
import io.multirail.spark.report.Incident;
import io.multirail.spark.report.RailsView;
import io.multirail.spark.report.StageBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.deploy.history.EventFilter;
import org.apache.spark.deploy.history.EventFilterBuilder;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;

/**
 * Gathers the newest records of an event log into the view that the driver last had. When Spark
 * compacts a log it finds this with {@link java.util.ServiceLoader}, and keeps just those records.
 */
public final class Replay extends SparkListener implements EventFilterBuilder, EventFilter {
  private static final int MAX_KEPT = 1000;

  private final Map<Integer, Incident> incidents = new LruMap<>(MAX_KEPT);
  private final Map<List<Integer>, StageBytes> stages = new LruMap<>(MAX_KEPT);
  private @Nullable RailsView summary;

  @Override
  public void onOtherEvent(SparkListenerEvent other) {
    if (isReadable(other)) {
      RailsEvent event = (RailsEvent) other;
      Optional.ofNullable(event.incident)
          .ifPresent(incident -> incidents.put(incident.id, incident));
      Optional.ofNullable(event.stage).ifPresent(stage -> stages.put(stage.key(), stage));
      summary = event.summary == null ? summary : event.summary;
    }
  }

  Optional<RailsView> view() {
    if (summary != null) {
      summary.recorded = true;
      summary.incidents = new ArrayList<>(new TreeMap<>(incidents).values());
      summary.stages = new ArrayList<>(stages.values());
      summary.rails.forEach(rail -> rail.nowMbps = 0);
      summary.executors.forEach(executor -> executor.rails.forEach(rail -> rail.nowMbps = 0));
    }
    return Optional.ofNullable(summary);
  }

  @Override
  public EventFilter createFilter() {
    return this;
  }

  @Override
  public Option<EventFilter.FilterStatistics> statistics() {
    return Option.empty();
  }

  @Override
  public PartialFunction<SparkListenerEvent, Object> acceptFn() {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(SparkListenerEvent event) {
        return isReadable(event);
      }

      @Override
      public Object apply(SparkListenerEvent other) {
        RailsEvent event = (RailsEvent) other;
        return (event.incident != null && incidents.containsKey(event.incident.id))
            || (event.stage != null && stages.containsKey(event.stage.key()))
            || (event.summary != null
                && summary != null
                && event.summary.asOfMillis == summary.asOfMillis);
      }
    };
  }

  private static boolean isReadable(SparkListenerEvent event) {
    return event instanceof RailsEvent
        && ((RailsEvent) event).formatVersion == RailsEvent.FORMAT_VERSION;
  }
}
