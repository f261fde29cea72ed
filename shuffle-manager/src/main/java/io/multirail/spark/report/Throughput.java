package io.multirail.spark.report;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** Fetched bytes per rail over an application's whole life, in ever coarser intervals. */
public final class Throughput {
  static final int MAX_INTERVALS = 240;

  private final long startMillis;
  private final Map<String, long[]> bytesByRail = new TreeMap<>();
  private long intervalMillis = ExecutorReport.PERIOD_MILLIS;
  private int intervals = 1;

  Throughput(long startMillis) {
    this.startMillis = startMillis;
  }

  public long startMillis() {
    return startMillis;
  }

  public long intervalMillis() {
    return intervalMillis;
  }

  /** For each rail that carried anything, its rate in each interval since the start. */
  public Map<String, double[]> bytesPerSecond() {
    Map<String, double[]> rates = new TreeMap<>();
    bytesByRail.forEach(
        (rail, bytes) ->
            rates.put(
                rail,
                Arrays.stream(bytes, 0, intervals)
                    .mapToDouble(count -> count * 1000.0 / intervalMillis)
                    .toArray()));
    return rates;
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

  Throughput copyUntil(long nowMillis) {
    advanceTo(nowMillis);
    Throughput copy = new Throughput(startMillis);
    copy.intervalMillis = intervalMillis;
    copy.intervals = intervals;
    bytesByRail.forEach((rail, bytes) -> copy.bytesByRail.put(rail, bytes.clone()));
    return copy;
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
