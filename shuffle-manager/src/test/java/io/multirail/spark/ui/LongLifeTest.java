package io.multirail.spark.ui;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.spark.monitor.Monitor;
import io.multirail.spark.monitor.SparkEvents;
import io.multirail.spark.registry.ExecutorDirectory;
import io.multirail.spark.registry.Listing;
import io.multirail.spark.registry.Registry;
import io.multirail.spark.report.Reports;
import io.multirail.wire.Advertisement;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.junit.jupiter.api.Test;

/** A driver and an executor's directory, among executors that come and go. */
final class LongLifeTest {
  private static final int ALIVE = 200;

  private long nowMillis;
  private int started;
  private final Registry registry = new Registry();
  private final Monitor monitor =
      new Monitor("Multirail", Map.of(), "4.1.4", () -> nowMillis, warning -> {});
  private final SparkEvents events =
      new SparkEvents(monitor, () -> {}, job -> {}, registry::remove);
  private final ExecutorDirectory directory =
      new ExecutorDirectory(registry, Duration.ofMinutes(1), () -> nowMillis * 1_000_000);

  @Test
  void heapAndSeriesFollowWhatIsAlive() {
    comeAndGoUntil(3_000);
    List<Long> series = series();
    long early = retainedBytes();
    comeAndGoUntil(30_000);
    long growth = retainedBytes() - early;

    System.out.println("A driver and an executor's directory grew by " + growth + " bytes");
    assertThat(growth).isLessThan(5 << 20);
    assertThat(series()).isEqualTo(series);
    assertThat(monitor.totals().fetchedBytes()).isEqualTo(2L * 30_000);
  }

  private void comeAndGoUntil(int executors) {
    for (; started < executors; started++) {
      String id = Integer.toString(started);
      String host = "host" + id;
      Map<Rail, Integer> ports = new LinkedHashMap<>();
      for (int nic = 0; nic < 2; nic++) {
        ports.put(
            Rail.builder(
                    "eth" + nic,
                    RailKind.TCP,
                    Cidr.parse("10.%d.%d.%d/16".formatted(nic, started / 250, started % 250)))
                .build(),
            7400);
      }
      registry.publish(Listing.of(id, new Advertisement(UUID.randomUUID(), id, ports)));
      monitor.onReport(Reports.of(id, host, Reports.used("eth0", 1), Reports.used("eth1", 1)));
      assertThat(directory.find(host, 1, id)).isCompleted();
      if (started >= ALIVE) {
        events.onExecutorRemoved(
            new SparkListenerExecutorRemoved(nowMillis, "" + (started - ALIVE), "idle"));
      }
      if (started % 10 == 0) {
        nowMillis += 1000;
        monitor.tick(Optional.empty());
      }
    }
  }

  /** Those for Prometheus, and those in Spark's metrics system. */
  private List<Long> series() {
    return List.of(
        PrometheusText.of(monitor.view(), "app").lines().count(),
        (long) monitor.metrics.metricRegistry().getNames().size());
  }

  private static long retainedBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
