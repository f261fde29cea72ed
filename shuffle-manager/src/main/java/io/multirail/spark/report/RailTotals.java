package io.multirail.spark.report;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import io.multirail.status.RailSnapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * What an application's rails, and Spark's own transfer in their place, have carried. It adds up
 * the differences between reports, so no figure ever falls. One that has been handed out never
 * changes.
 */
public final class RailTotals {
  static final String OTHER_RAILS = "other rails";
  private static final RailSnapshot NOTHING = new RailSnapshot();

  private final Map<String, RailSum> rails = new TreeMap<>();
  private final Map<String, Fallback> fallbacks = new TreeMap<>();
  private final Map<BlockKind, Long> bytesByKind = new EnumMap<>(BlockKind.class);

  private final Map<BlockKind, Long> stockBytesByKind = new EnumMap<>(BlockKind.class);
  private final Map<WriterChoice, Long> mapTasks = new EnumMap<>(WriterChoice.class);

  RailTotals() {}

  /** Of one process. */
  public static RailTotals of(ExecutorReport report) {
    RailTotals totals = new RailTotals();
    totals.add(report, new ExecutorReport());
    return totals.with(List.of(report));
  }

  /** The rails that matter and then the others, each in the order of their names. */
  public List<RailSum> rails() {
    return rails.values().stream()
        .sorted(Comparator.comparing(rail -> !rail.matters()))
        .collect(toList());
  }

  /** All zero for a name that no executor has. */
  public RailSum rail(String name) {
    return rails.getOrDefault(name, new RailSum());
  }

  /** The whole blocks of one kind, over all rails. */
  public long fetchedBytes(BlockKind kind) {
    return bytesByKind.getOrDefault(kind, 0L);
  }

  /** The blocks of one kind that took Spark's own transfer, whether as a fallback or not. */
  public long stockBytes(BlockKind kind) {
    return stockBytesByKind.getOrDefault(kind, 0L);
  }

  /** Over all rails and kinds, with the parts of blocks that never became whole. */
  public long fetchedBytes() {
    return rails.values().stream().mapToLong(rail -> rail.fetchedBytes).sum();
  }

  /** The map tasks that have started with that writer. */
  public long mapTasks(WriterChoice choice) {
    return mapTasks.getOrDefault(choice, 0L);
  }

  public List<Fallback> fallbacks() {
    return new ArrayList<>(fallbacks.values());
  }

  /** Only blocks that the rails were asked for. {@link #stockBytes} has the others too. */
  public long fallbackBytes() {
    return fallbacks.values().stream().mapToLong(fallback -> fallback.bytes).sum();
  }

  /**
   * A line for each rail that is open or has carried anything, one for each kind of block, one for
   * Spark's own transfer, one for each reason to use that, and one for each choice of a writer.
   */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();

    for (RailSum rail : rails.values()) {
      if (rail.state != RailState.IDLE || rail.fetchedBytes + rail.servedBytes > 0) {
        lines.add(rail.summary());
      }
    }
    for (BlockKind kind : BlockKind.values()) {
      if (fetchedBytes(kind) + stockBytes(kind) > 0) {
        lines.add(
            kind
                + ": "
                + fetchedBytes(kind)
                + " bytes over the rails, "
                + stockBytes(kind)
                + " by Spark's own transfer");
      }
    }
    lines.add("Spark's own transfer carried " + fallbackBytes() + " bytes in place of the rails");
    fallbacks.values().forEach(each -> lines.add("  " + each.bytes + " bytes: " + each));
    mapTasks.forEach((choice, count) -> lines.add(choice + "; " + count + " map tasks"));
    return lines;
  }

  @Override
  public String toString() {
    return String.join("\n", summary());
  }

  /** Adds what one executor has counted between two of its reports. */
  void add(ExecutorReport now, ExecutorReport before) {
    long fetchedBytes = Math.max(0, now.fetchedBytes() - before.fetchedBytes());
    for (RailSnapshot rail : now.rails) {
      if (rail.matters()) {
        RailSum sum = sumOf(rail);
        sum.addCounters(rail, before.rail(rail.name));
        sum.expectedBytes += rail.expectedShare * (double) fetchedBytes;
      }
    }
    addGrowth(bytesByKind, now.bytesByKind, before.bytesByKind);
    addGrowth(stockBytesByKind, now.stockBytesByKind, before.stockBytesByKind);
    addGrowth(mapTasks, now.mapTasks, before.mapTasks);
    now.fallbacksSince(before)
        .forEach(more -> fallbacks.merge(more.code, more, (old, latest) -> latest.plus(old.bytes)));
  }

  /** Folds these rails' counters into one sum, so that names which have gone take no room. */
  void fold(String name) {
    RailSum old = rails.remove(name);
    if (old != null && old.matters()) {
      old.name = OTHER_RAILS;
      include(old);
    }
  }

  /** A copy, with the present state of the rails of these executors. */
  RailTotals with(Collection<ExecutorReport> live) {
    RailTotals copy = new RailTotals();
    rails.values().stream().filter(RailSum::matters).forEach(copy::include);
    copy.fallbacks.putAll(fallbacks);
    copy.bytesByKind.putAll(bytesByKind);
    copy.stockBytesByKind.putAll(stockBytesByKind);
    copy.mapTasks.putAll(mapTasks);
    Map<RailSum, List<ExecutorReport>> holders = new HashMap<>();
    for (ExecutorReport executor : live) {
      executor.rails.stream()
          .filter(rail -> rail.reason.code != Code.GONE)
          .forEach(
              rail ->
                  holders
                      .computeIfAbsent(copy.sumOf(rail), any -> new ArrayList<>())
                      .add(executor));
    }
    holders.forEach(RailSum::describe);
    long fetched = copy.fetchedBytes();
    ToDoubleFunction<RailSum> expected =
        rail ->
            fetched > 0 ? rails.getOrDefault(rail.name, rail).expectedBytes : rail.expectedShare;
    double allExpected = copy.rails.values().stream().mapToDouble(expected).sum();
    for (RailSum rail : copy.rails.values()) {
      rail.share = (double) rail.fetchedBytes / (double) Math.max(1, fetched);
      rail.expectedShare = allExpected > 0 ? expected.applyAsDouble(rail) / allExpected : 0;
    }
    return copy;
  }

  private void include(RailSum other) {
    sumOf(other).addCounters(other, NOTHING);
    sumOf(other).expectedBytes += other.expectedBytes;
  }

  private RailSum sumOf(RailSnapshot rail) {
    return rails.computeIfAbsent(rail.name, any -> new RailSum(rail));
  }

  private static <K> void addGrowth(Map<K, Long> sums, Map<K, Long> now, Map<K, Long> before) {
    now.forEach((key, count) -> sums.merge(key, count - before.getOrDefault(key, 0L), Long::sum));
  }
}
