package io.multirail.spark.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.spark.internal.RailsEvent;
import io.multirail.spark.report.Incident;
import io.multirail.spark.report.RailSum;
import io.multirail.spark.report.RailsView;
import io.multirail.spark.report.StageBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.spark.deploy.history.EventFilterBuilder;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.junit.jupiter.api.Test;

final class ReplayTest {
  private final Replay replay = new Replay();

  @Test
  void compactionKeepsTheNewestRecordsAndDropsTheRest() {
    List<RailsEvent> log = new ArrayList<>();
    for (int id = 1; id <= 3000; id++) {
      RailsEvent stage = new RailsEvent();
      stage.stage = new StageBytes(id, 0);
      RailsEvent incident = new RailsEvent();
      incident.incident = new Incident();
      incident.incident.id = id;
      RailsEvent summary = new RailsEvent();
      summary.summary = new RailsView();
      summary.summary.asOfMillis = id;
      summary.summary.rails.add(new RailSum());
      summary.summary.rails.get(0).nowMbps = 100;
      log.addAll(List.of(stage, incident, summary));
    }

    log.forEach(replay::onOtherEvent);

    var accept = replay.createFilter().acceptFn();
    assertThat(log)
        .filteredOn(event -> (Boolean) accept.apply(event))
        .hasSize(2001)
        .endsWith(log.get(log.size() - 1));
    assertThat(replay.view().orElseThrow().incidents).last().extracting("id").isEqualTo(3000);
    assertThat(replay.view().orElseThrow().rails).extracting("nowMbps").containsExactly(0.0);
    assertThat(accept.isDefinedAt(new SparkListenerApplicationEnd(1))).isFalse();
  }

  @Test
  void sparkFindsTheFilter() {
    assertThat(ServiceLoader.load(EventFilterBuilder.class))
        .hasAtLeastOneElementOfType(Replay.class);
  }
}
