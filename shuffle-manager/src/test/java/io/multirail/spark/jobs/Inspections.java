package io.multirail.spark.jobs;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import io.multirail.spark.registry.DriverLink;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.FallbackReason;
import io.multirail.status.RailSnapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.metrics.source.Source;
import scala.collection.Iterable;

/** Looks into the running processes. */
final class Inspections {
  private static final String MARKUP = "<img src=x id=injected>\"&";

  private Inspections() {}

  /** The plugin's shared libraries that an executor has loaded. */
  static Object nativeLibraries(JavaSparkContext spark) {
    return spark
        .parallelize(List.of(0), 1)
        .flatMap(any -> Files.readAllLines(Path.of("/proc/self/maps")).iterator())
        .filter(line -> line.contains("/libio_multirail"))
        .collect();
  }

  /** The gauges of both executors. */
  static Object executorMetrics(JavaSparkContext spark) {
    return spark.parallelize(List.of(0, 1), 2).map(any -> gauges()).collect();
  }

  /** Reports 1,000 executors of 8 rails to the driver, with markup wherever text can stand. */
  static Object reportAnImaginaryFleet() {
    DriverLink driver = DriverLink.connect(SparkEnv.get()).orElseThrow();
    for (int id = 1000; id < 2000; id++) {
      List<RailSnapshot> rails =
          IntStream.range(0, 8).mapToObj(Inspections::failedRail).collect(toList());
      Cause problem =
          id == 1000 ? new Cause(Code.UNUSABLE, "problem" + MARKUP) : ExecutorReport.NO_PROBLEM;
      ExecutorReport report =
          new ExecutorReport(
              Integer.toString(id), "host" + MARKUP + (2000 - id), problem, rails, 0);
      report.rails.get(1).fetchedBytes += id;
      report.rails.get(2).fetchedBytes -= 2L * id;
      report.fallbacks.add(
          Fallback.of(FallbackReason.NO_WORKING_PATH, new Cause(Code.SILENT, "example" + MARKUP))
              .plus(1));
      driver.reportIfChanged(() -> report);
    }
    return MARKUP;
  }

  private static RailSnapshot failedRail(int number) {
    RailSnapshot rail =
        new RailSnapshot(
            number + "rail" + MARKUP,
            "tcp",
            RailState.FAILED,
            new Cause(Code.SILENT, "reason" + MARKUP));
    rail.inTrouble = true;
    rail.fetchedBytes = 1 << 20;
    rail.failovers = 1;
    return rail;
  }

  private static String gauges() throws ReflectiveOperationException {
    // The type of Spark's Seq differs between Scala versions.
    Object metrics = SparkEnv.get().metricsSystem();
    Iterable<?> sources =
        (Iterable<?>)
            metrics
                .getClass()
                .getMethod("getSourcesByName", String.class)
                .invoke(metrics, "multirail");
    TreeMap<String, Object> values = new TreeMap<>();
    ((Source) sources.iterator().next())
        .metricRegistry()
        .getGauges()
        .forEach((name, gauge) -> values.put(name, gauge.getValue()));
    return values.toString();
  }
}
