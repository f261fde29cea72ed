package io.multirail.spark.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.MetricRegistryListener;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class RailMetricsTest {
  private final RailMetrics metrics = new RailMetrics(RailTotals::new);
  private final MetricRegistry sparks = new MetricRegistry();

  @Test
  void railsThatAppearDuringTheRegistrationCostNoGauge() throws InterruptedException {
    List<String> rails =
        IntStream.range(0, 20).mapToObj(i -> "eth" + i).collect(Collectors.toList());
    Thread reports = new Thread(() -> metrics.showRails(rails));
    sparks.addListener(
        new MetricRegistryListener.Base() {
          @Override
          public void onGaugeAdded(String name, Gauge<?> gauge) {
            if (reports.getState() == Thread.State.NEW) {
              reports.start();
              while (reports.getState() == Thread.State.RUNNABLE) {
                Thread.onSpinWait();
              }
            }
          }
        });

    metrics.registerWith(source -> sparks.register("driver", source.metricRegistry()));
    reports.join();

    assertThat(sparks.getNames())
        .contains("driver.rail.eth19.used")
        .hasSameSizeAs(metrics.metricRegistry().getNames());
  }
}
