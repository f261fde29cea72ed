package io.multirail.spark.jobs;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.RailState;
import io.multirail.spark.registry.DriverLink;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.FallbackReason;
import io.multirail.spark.report.RailReport;
import io.multirail.spark.report.Traffic;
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
      ExecutorReport report =
          new ExecutorReport(
              Integer.toString(id),
              "host" + MARKUP,
              id == 1000 ? "problem" + MARKUP : "",
              IntStream.range(0, 8)
                  .mapToObj(
                      rail ->
                          new RailReport(
                              rail + "rail" + MARKUP,
                              "tcp",
                              RailState.FAILED,
                              "reason" + MARKUP,
                              1,
                              new Traffic(1 << 20, 0, 1)))
                  .collect(toList()),
              List.of(new Fallback(FallbackReason.NO_WORKING_PATH, 1, "example" + MARKUP)));
      driver.reportIfChanged(() -> report);
    }
    return MARKUP;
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
