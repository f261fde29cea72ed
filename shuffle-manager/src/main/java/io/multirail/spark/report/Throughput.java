package io.multirail.spark.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Fetched bytes per rail over an application's whole life, in ever coarser intervals. */
final class Throughput {
  static final int MAX_INTERVALS = 240;
  private static final int MAX_CHARTED_RAILS = 16;

  /** An interval is drawn once every executor has had time to report on it. */
  private static final long SETTLING_MILLIS = ExecutorReport.PERIOD_MILLIS + 500;

  private final long startMillis;
  private final Map<String, long[]> bytesByRail = new TreeMap<>();
  private long intervalMillis = ExecutorReport.PERIOD_MILLIS;
  private int intervals = 1;

  Throughput(long startMillis) {
    this.startMillis = startMillis;
  }

  /** Of the rails that carried most. {@code isLast} says that no more will be reported. */
  RailsView.Chart chart(long nowMillis, boolean isLast) {
    advanceTo(nowMillis);
    RailsView.Chart chart = new RailsView.Chart();
    chart.startMillis = startMillis;
    chart.intervalMillis = intervalMillis;
    long settled =
        isLast
            ? intervals
            : Math.max(0, (nowMillis - SETTLING_MILLIS - startMillis) / intervalMillis);
    List<Map.Entry<String, long[]>> mostFirst = new ArrayList<>(bytesByRail.entrySet());
    mostFirst.sort(Comparator.comparingLong(rail -> -Arrays.stream(rail.getValue()).sum()));
    for (var rail : mostFirst.subList(0, Math.min(mostFirst.size(), MAX_CHARTED_RAILS))) {
      LongStream bytes = Arrays.stream(rail.getValue()).limit(settled);
      chart.mbps.put(
          rail.getKey(),
          bytes.mapToDouble(count -> Math.rint(8.0 * count / intervalMillis) / 1000).toArray());
    }
    return chart;
  }

  void fold(String rail) {
    long[] bytes = bytesByRail.remove(rail);
    if (bytes != null) {
      long[] others =
          bytesByRail.computeIfAbsent(RailTotals.OTHER_RAILS, any -> new long[MAX_INTERVALS]);
      Arrays.setAll(others, i -> others[i] + bytes[i]);
    }
  }

  /** Spreads the bytes evenly over the time in which they came. */
  void add(String rail, long sinceMillis, long nowMillis, long bytes) {
    if (bytes <= 0) {
      return;
    }
    advanceTo(nowMillis);
    long[] counts = bytesByRail.computeIfAbsent(rail, any -> new long[MAX_INTERVALS]);
    long end = Math.max(0, nowMillis - startMillis);
    long left = bytes;
    for (long at = Math.max(0, Math.min(end, sinceMillis - startMillis)); left > 0; ) {
      long next = Math.min(end, (at / intervalMillis + 1) * intervalMillis);
      long part = next == end ? left : Math.round((double) left * (next - at) / (end - at));
      counts[(int) (at / intervalMillis)] += part;
      left -= part;
      at = next;
    }
  }

  private void advanceTo(long nowMillis) {
    while ((nowMillis - startMillis) / intervalMillis >= MAX_INTERVALS) {
      intervalMillis *= 2;
      intervals = (intervals + 1) / 2;
      for (long[] bytes : bytesByRail.values()) {
        Arrays.setAll(bytes, i -> i < MAX_INTERVALS / 2 ? bytes[2 * i] + bytes[2 * i + 1] : 0);
      }
    }
    intervals = Math.max(intervals, (int) ((nowMillis - startMillis) / intervalMillis) + 1);
  }
}
