package io.multirail.spark.report;

import static java.util.stream.Collectors.toSet;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricFilter;
import com.codahale.metrics.MetricRegistry;
import io.multirail.engine.Engine;
import io.multirail.status.RailSnapshot;
import io.multirail.status.Usage;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.commons.text.CaseUtils;
import org.apache.spark.metrics.source.Source;

/** The counters in Spark's metrics system: an executor's own, or on the driver the sums. */
public final class RailMetrics implements Source {
  private final MetricRegistry registry = new MetricRegistry();
  private final Supplier<RailTotals> totals;
  private final Map<String, String> prefixByRail = new HashMap<>();

  public RailMetrics(Supplier<RailTotals> totals) {
    this.totals = totals;
    gauge("fallbackBytes", RailTotals::fallbackBytes);
    for (BlockKind kind : BlockKind.values()) {
      gauge("blocks." + camelCase(kind) + ".fetchedBytes", all -> all.fetchedBytes(kind));
      gauge("blocks." + camelCase(kind) + ".stockBytes", all -> all.stockBytes(kind));
    }
  }

  /**
   * No rail may appear meanwhile. Spark would hear of its gauge twice, and then drop all that it
   * has not yet seen.
   */
  public synchronized void registerWith(Consumer<Source> metricsSystem) {
    metricsSystem.accept(this);
  }

  /**
   * Has gauges for just these rails. It may follow the source's registration: Spark's registry
   * listens to this one.
   */
  public synchronized void showRails(Collection<String> names) {
    for (String name : List.copyOf(prefixByRail.keySet())) {
      if (!names.contains(name)) {
        registry.removeMatching(MetricFilter.startsWith(prefixByRail.remove(name) + "."));
      }
    }
    names.stream().filter(name -> !prefixByRail.containsKey(name)).forEach(this::addRail);
  }

  private void addRail(String name) {
    // Dots separate the parts of a metric's name, and each sink forbids other signs of its own.
    String prefix = "rail." + name.replaceAll("[^A-Za-z0-9]", "_");
    while (prefixByRail.containsValue(prefix)) {
      prefix += "_";
    }
    prefixByRail.put(name, prefix);
    gauge(prefix + ".fetchedBytes", all -> all.rail(name).fetchedBytes);
    gauge(prefix + ".servedBytes", all -> all.rail(name).servedBytes);
    gauge(prefix + ".diskWaitMillis", all -> all.rail(name).diskWaitMillis);
    gauge(prefix + ".wireWaitMillis", all -> all.rail(name).wireWaitMillis);
    gauge(prefix + ".failovers", all -> all.rail(name).failovers);
    gauge(prefix + ".used", all -> all.rail(name).executorsByState.getOrDefault("used", 0));
  }

  /** Follows one engine's rails, and shows what it holds, such as {@code usage.memoryBytes}. */
  public void follow(Engine engine) {
    Supplier<Stream<RailSnapshot>> rails =
        () -> engine.rails().stream().filter(RailSnapshot::matters);
    engine.followRails(changed -> showRails(rails.get().map(rail -> rail.name).collect(toSet())));
    for (Usage.Of quantity : Usage.Of.values()) {
      registry.register(
          "usage." + camelCase(quantity), (Gauge<Long>) () -> engine.status().usage.get(quantity));
    }
  }

  @Override
  public String sourceName() {
    return "multirail";
  }

  @Override
  public MetricRegistry metricRegistry() {
    return registry;
  }

  private static String camelCase(Enum<?> constant) {
    return CaseUtils.toCamelCase(constant.name(), false, '_');
  }

  private void gauge(String name, ToLongFunction<RailTotals> value) {
    registry.register(name, (Gauge<Long>) () -> value.applyAsLong(totals.get()));
  }
}
