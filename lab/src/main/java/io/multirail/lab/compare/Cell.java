package io.multirail.lab.compare;

import static java.util.stream.Collectors.toList;

import io.multirail.lab.compare.Sample.Figure;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What {@code many-peers} has measured for one number of peers and one block size. */
final class Cell {
  static final String HEADER =
      "| Peers | Block, KiB | Contender | Mbit/s | Range | Times stock | Shares, %"
          + " | Fetching CPU s per GiB | Serving CPU s per GiB | Both | CPU, times stock | Dials"
          + " | Fetching peak, MiB | Serving peak, MiB |\n"
          + "|--:|--:|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n";

  private static final int COLUMNS_AFTER_MBPS = 10;

  final int peers;
  final int blockKib;
  private final Map<Contender, List<Slot>> slots = new EnumMap<>(Contender.class);
  private final Map<Contender, String> failures = new EnumMap<>(Contender.class);

  Cell(int peers, int blockKib) {
    this.peers = peers;
    this.blockKib = blockKib;
  }

  void add(Contender contender, Slot slot) {
    slots.computeIfAbsent(contender, any -> new ArrayList<>()).add(slot);
  }

  /** Also drops the contender's earlier slots. */
  void makeVoid(Contender contender, String reason) {
    slots.remove(contender);
    failures.put(contender, reason);
  }

  boolean isVoid(Contender contender) {
    return failures.containsKey(contender);
  }

  boolean hasFailures() {
    return !failures.isEmpty();
  }

  String rows() {
    StringBuilder text = new StringBuilder();
    for (Contender contender : Contender.values()) {
      List<Slot> measured = slots.get(contender);
      if (measured != null || isVoid(contender)) {
        text.append("| " + peers + " | " + blockKib + " | " + contender.title + " | ")
            .append(measured == null ? "void" + " |".repeat(COLUMNS_AFTER_MBPS) : figures(measured))
            .append(" |\n");
      }
    }
    return text.toString();
  }

  String failureNotes() {
    StringBuilder text = new StringBuilder();
    failures.forEach(
        (contender, reason) ->
            text.append("\nVoid: " + this + ", " + contender + ": " + reason + "\n"));
    return text.toString();
  }

  @Override
  public String toString() {
    return peers + "x" + blockKib + "k";
  }

  private String figures(List<Slot> measured) {
    Samples fetching = new Samples(measured.stream().map(slot -> slot.fetching).collect(toList()));
    Samples serving = new Samples(measured.stream().map(slot -> slot.serving).collect(toList()));
    return String.format(
        Locale.ROOT,
        "%.0f | %.0f-%.0f | %s | %s | %.2f | %.2f | %.2f | %s | %d | %.0f | %.0f",
        median(measured, Slot::mbps),
        fetching.min(Figure.MBPS),
        fetching.max(Figure.MBPS),
        timesStock(measured, Slot::mbps),
        fetching.median().shares,
        median(measured, slot -> slot.fetching.cpuSecondsPerGib()),
        median(measured, slot -> slot.serving.cpuSecondsPerGib()),
        median(measured, Slot::cpuSecondsPerGib),
        timesStock(measured, Slot::cpuSecondsPerGib),
        measured.stream().mapToLong(slot -> slot.dials).sum(),
        fetching.max(Figure.PEAK_RESIDENT_MIB),
        serving.max(Figure.PEAK_RESIDENT_MIB));
  }

  /** Compares round by round, which cancels the drift of the machine's speed. */
  private String timesStock(List<Slot> measured, ToDoubleFunction<Slot> figure) {
    List<Slot> stock = slots.get(Contender.STOCK);
    if (stock == null) {
      return "";
    }
    DoubleStream ratios =
        IntStream.range(0, measured.size())
            .mapToDouble(
                i -> figure.applyAsDouble(measured.get(i)) / figure.applyAsDouble(stock.get(i)));
    return String.format(Locale.ROOT, "%.2f", median(ratios));
  }

  private static double median(List<Slot> measured, ToDoubleFunction<Slot> figure) {
    return median(measured.stream().mapToDouble(figure));
  }

  private static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
