package io.multirail.spark.report;

import io.multirail.rail.RailState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** What an application's rails, and Spark's own transfer in their place, have carried. */
public final class RailTotals {
  private final Map<String, RailTotal> rails = new TreeMap<>();
  private final Map<FallbackReason, Fallback> fallbacks = new EnumMap<>(FallbackReason.class);
  private final Map<BlockKind, Long> bytesByKind = new EnumMap<>(BlockKind.class);

  RailTotals() {}

  public static RailTotals of(Collection<ExecutorReport> reports) {
    RailTotals totals = new RailTotals();
    reports.forEach(report -> totals.add(report, true));
    return totals;
  }

  /** The open rails and then the idle ones, each in the order of their names. */
  public List<RailTotal> rails() {
    List<RailTotal> inOrder = new ArrayList<>(rails.values());
    inOrder.sort(Comparator.comparing(rail -> !rail.wasOpened()));
    return inOrder;
  }

  /** All zero for a name that no executor has. */
  public Traffic traffic(String railName) {
    RailTotal rail = rails.get(railName);
    return rail == null ? Traffic.NONE : rail.traffic();
  }

  /** On how many live executors the rail is used. */
  public int executorsUsing(String railName) {
    RailTotal rail = rails.get(railName);
    return rail == null ? 0 : rail.executorsByState().getOrDefault(RailState.USED, 0);
  }

  /** The whole blocks of one kind, over all rails. */
  public long fetchedBytes(BlockKind kind) {
    return bytesByKind.getOrDefault(kind, 0L);
  }

  /** Over all rails and kinds, with the parts of blocks that never became whole. */
  public long fetchedBytes() {
    return rails.values().stream().mapToLong(rail -> rail.traffic().fetchedBytes()).sum();
  }

  /** The rail's part of {@link #fetchedBytes}, from 0 to 1. */
  public double share(RailTotal rail) {
    return part(rail, each -> each.traffic().fetchedBytes());
  }

  /** The part that the bandwidths predict, weighing each executor by what it fetched. */
  public double expectedShare(RailTotal rail) {
    return part(rail, fetchedBytes() > 0 ? RailTotal::expectedBytes : RailTotal::expectedShareSum);
  }

  public List<Fallback> fallbacks() {
    return List.copyOf(fallbacks.values());
  }

  public long fallbackBytes() {
    return fallbacks.values().stream().mapToLong(Fallback::bytes).sum();
  }

  /**
   * A line for each open rail, one for each kind of block besides shuffle, one for Spark's own
   * transfer, and one for each reason to use that.
   */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    for (RailTotal rail : rails.values()) {
      if (!rail.wasOpened()) {
        continue;
      }
      lines.add(
          String.format(
              Locale.ROOT,
              "Rail %s (%s) carried %d bytes, %.1f%% (expected %.1f%%), with %d failovers%s",
              rail.name(),
              rail.kind(),
              rail.traffic().fetchedBytes(),
              100 * share(rail),
              100 * expectedShare(rail),
              rail.traffic().failovers(),
              rail.idleReason().isEmpty() ? "" : "; not used everywhere: " + rail.idleReason()));
    }
    bytesByKind.forEach(
        (kind, bytes) -> {
          if (kind != BlockKind.SHUFFLE && bytes > 0) {
            lines.add(kind + " were " + bytes + " of those bytes");
          }
        });
    lines.add("Spark's own transfer carried " + fallbackBytes() + " bytes");
    for (Fallback fallback : fallbacks.values()) {
      lines.add(
          "  " + fallback.bytes() + " bytes: " + fallback.reason() + ". " + fallback.example());
    }
    return lines;
  }

  @Override
  public String toString() {
    return String.join("\n", summary());
  }

  void add(ExecutorReport report, boolean live) {
    long fetchedBytes = report.fetchedBytes();
    for (RailReport rail : report.rails()) {
      if (live || rail.state() != RailState.IDLE) {
        total(rail.name(), rail.kind()).add(rail, fetchedBytes, live);
      }
    }
    for (BlockKind kind : BlockKind.values()) {
      bytesByKind.merge(kind, report.fetchedBytes(kind), Long::sum);
    }
    report.fallbacks().forEach(this::add);
  }

  void addCounters(RailTotals other) {
    other.rails.values().forEach(rail -> total(rail.name(), rail.kind()).addCounters(rail));
    other.bytesByKind.forEach((kind, bytes) -> bytesByKind.merge(kind, bytes, Long::sum));
    other.fallbacks.values().forEach(this::add);
  }

  private void add(Fallback fallback) {
    fallbacks.merge(fallback.reason(), fallback, Fallback::plus);
  }

  private RailTotal total(String name, String kind) {
    return rails.computeIfAbsent(name, any -> new RailTotal(name, kind));
  }

  private double part(RailTotal rail, ToDoubleFunction<RailTotal> measure) {
    double whole = rails.values().stream().mapToDouble(measure).sum();
    return whole == 0 ? 0 : measure.applyAsDouble(rail) / whole;
  }
}
