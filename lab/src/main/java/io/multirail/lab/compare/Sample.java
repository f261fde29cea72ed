package io.multirail.lab.compare;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One measurement. */
final class Sample {
  /** What a sample can tell. */
  enum Figure {
    /** Payload per receiving host. */
    MBPS,
    /** Payload per CPU second of the processes at both ends. */
    MIB_PER_CPU_SECOND,
    /** The time of a read with a cut, beyond what the surviving rail needs. */
    CUT_COST_SECONDS,
    /** From the mending of a rail until it carries data. */
    READMISSION_SECONDS,
    /** The most that the largest process has had resident since the measurement began. */
    PEAK_RESIDENT_MIB,
    /** What the largest process has resident outside its Java heap, at the sample's end. */
    OUTSIDE_HEAP_MIB
  }

  static final double MIB = 1 << 20;

  final long bytes;
  final Duration time;
  final Duration cpu;
  final String shares;

  /** Of a job that has several. */
  List<Duration> steps = List.of();

  final Map<Figure, Double> figures = new EnumMap<>(Figure.class);

  Sample(long bytes, Duration time, int receivers, Duration cpu, String shares) {
    this.bytes = bytes;
    this.time = time;
    this.cpu = cpu;
    this.shares = shares;
    figures.put(Figure.MBPS, mbps(bytes, time) / receivers);
    figures.put(Figure.MIB_PER_CPU_SECOND, bytes / MIB / seconds(cpu));
  }

  Sample with(Figure figure, double value) {
    figures.put(figure, value);
    return this;
  }

  double get(Figure figure) {
    return figures.getOrDefault(figure, Double.NaN);
  }

  double cpuSecondsPerGib() {
    return 1024 / get(Figure.MIB_PER_CPU_SECOND);
  }

  String describeTime() {
    return String.format(
        Locale.ROOT,
        "%.1f s, %.1f s of CPU, %.0f MiB in shares of %s",
        seconds(time),
        seconds(cpu),
        bytes / MIB,
        shares);
  }

  static double seconds(Duration time) {
    return time.toNanos() / 1e9;
  }

  static Duration duration(double seconds) {
    return Duration.ofNanos(Math.round(seconds * 1e9));
  }

  static double mbps(long bytes, Duration time) {
    return bytes * 8 / 1e6 / seconds(time);
  }
}
