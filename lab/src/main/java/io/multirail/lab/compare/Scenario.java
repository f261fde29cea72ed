package io.multirail.lab.compare;

import static io.multirail.lab.compare.Contender.BENCH;
import static io.multirail.lab.compare.Contender.BOND;
import static io.multirail.lab.compare.Contender.CAPPED;
import static io.multirail.lab.compare.Contender.IPERF3;
import static io.multirail.lab.compare.Contender.MPTCP;
import static io.multirail.lab.compare.Contender.MULTIRAIL;
import static io.multirail.lab.compare.Contender.ONE_RAIL;
import static io.multirail.lab.compare.Contender.STOCK;
import static io.multirail.lab.compare.Contender.TUNED;
import static io.multirail.lab.compare.Contender.WEIGHTED;
import static io.multirail.lab.compare.SteadyRead.LARGE_BLOCKS;
import static io.multirail.lab.compare.SteadyRead.SMALL_BLOCKS;
import static io.multirail.lab.compare.Target.atMost;
import static io.multirail.lab.compare.Target.ratio;
import static io.multirail.lab.compare.Target.ratioPerCore;

import io.multirail.lab.compare.Sample.Figure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A piece of work on a fabric, who takes part, and what the outcome should be. */
final class Scenario {
  /** In the order of the report. */
  static final List<Scenario> ALL =
      List.of(
          new Scenario("400+100", "Shuffle read, 400+100 Mbit/s", Wires.of(400, 100), LARGE_BLOCKS)
              .among(IPERF3, STOCK, TUNED, MPTCP, WEIGHTED, MULTIRAIL)
              .expecting(
                  ratio(MULTIRAIL, IPERF3, 0.97),
                  ratio(MULTIRAIL, MPTCP, 1),
                  ratio(WEIGHTED, STOCK, 1.12)),
          new Scenario(
                  "4x200", "Shuffle read, 4x200 Mbit/s", Wires.of(200, 200, 200, 200), LARGE_BLOCKS)
              .among(IPERF3, STOCK, TUNED, MPTCP, MULTIRAIL)
              .expecting(
                  ratio(MULTIRAIL, IPERF3, 0.95),
                  ratio(MULTIRAIL, STOCK, 3.8),
                  ratio(MULTIRAIL, MPTCP, 1)),
          new Scenario(
                  "four-workers",
                  "Four workers, 2x100 Mbit/s, shaped both ways",
                  Wires.bothWays(4, 100, 100),
                  LARGE_BLOCKS)
              .among(IPERF3, STOCK, MULTIRAIL)
              .expecting(ratio(MULTIRAIL, IPERF3, 0.85)),
          new Scenario("small", "32 KiB blocks, 2x100 Mbit/s", Wires.of(100, 100), SMALL_BLOCKS)
              .among(IPERF3, STOCK, TUNED, MPTCP, MULTIRAIL)
              .expecting(ratio(MULTIRAIL, STOCK, 1.7)),
          new Scenario("400+40", "Shuffle read, 400+40 Mbit/s", Wires.of(400, 40), LARGE_BLOCKS)
              .among(IPERF3, STOCK, ONE_RAIL, MULTIRAIL)
              .expecting(ratio(MULTIRAIL, ONE_RAIL, 0.95), ratio(MULTIRAIL, STOCK, 0.95)),
          new Scenario("shared", "Two rails sharing 400 Mbit/s", Wires.sharing(400), LARGE_BLOCKS)
              .among(IPERF3, STOCK, ONE_RAIL, MULTIRAIL)
              .expecting(ratio(MULTIRAIL, ONE_RAIL, 1), ratio(MULTIRAIL, STOCK, 1)),
          new Scenario(
                  "one-subnet",
                  "2x200 Mbit/s in one subnet",
                  Wires.of(200, 200).in(Wires.Layout.ONE_SUBNET),
                  LARGE_BLOCKS)
              .among(STOCK, MULTIRAIL)
              .expecting(ratio(MULTIRAIL, STOCK, 1.8)),
          new Scenario(
                  "routed",
                  "A routed /32 over 2x200 Mbit/s, beside a NIC of 20",
                  Wires.of(200, 200).in(Wires.Layout.ROUTED),
                  LARGE_BLOCKS)
              .among(STOCK, MULTIRAIL)
              .expecting(ratio(MULTIRAIL, STOCK, 1)),
          new Scenario(
                  "bond",
                  "Flows hashed onto 4x200 Mbit/s, under a routed /32",
                  Wires.of(200, 200, 200, 200).in(Wires.Layout.HASHED),
                  LARGE_BLOCKS)
              .among(BOND, MULTIRAIL)
              .expecting(Target.shareOf(800, 0.85), ratio(MULTIRAIL, BOND, 1)),
          new Scenario("capped", "2x100 Mbit/s, one capped at 20", Wires.of(100, 100), LARGE_BLOCKS)
              .among(STOCK, CAPPED)
              .expecting(ratio(CAPPED, STOCK, 1.15)),
          new Scenario(
                  "slowdown",
                  "2x200 Mbit/s, from 1 s after one rail drops to a tenth",
                  Wires.of(200, 200),
                  FaultedRead.SLOWDOWN)
              .among(IPERF3, MPTCP, MULTIRAIL)
              .expecting(ratio(MULTIRAIL, IPERF3, 0.85)),
          new Scenario(
                  "cut", "2x200 Mbit/s, after one rail is cut", Wires.of(200, 200), FaultedRead.CUT)
              .among(IPERF3, MULTIRAIL)
              .expecting(
                  atMost("Seconds lost to the cut", Figure.CUT_COST_SECONDS, 2),
                  atMost(
                      "Seconds until the mended rail carries data",
                      Figure.READMISSION_SECONDS,
                      10)),
          unshaped("unshaped", "Unshaped links, large blocks", LARGE_BLOCKS, 1),
          unshaped("unshaped-small", "Unshaped links, 32 KiB blocks", SMALL_BLOCKS, 1.12),
          new Scenario("bench", "One way, 400+100 Mbit/s", Wires.of(400, 100), null)
              .among(IPERF3, BENCH)
              .expecting(ratio(BENCH, IPERF3, 0.98)),
          new Scenario("bench-unshaped", "One way, unshaped", Wires.unshaped(), null)
              .among(IPERF3, BENCH)
              .expecting(ratioPerCore(BENCH, IPERF3, 0.8)));

  final String name;
  final String title;
  final Wires wires;

  /** Null for a plain transfer from one host to another, without Spark. */
  final @Nullable Workload workload;

  List<Contender> contenders = List.of();
  List<Target> targets = List.of();

  private Scenario(String name, String title, Wires wires, @Nullable Workload workload) {
    this.name = name;
    this.title = title;
    this.wires = wires;
    this.workload = workload;
  }

  boolean isCpuBoundRead() {
    return workload instanceof SteadyRead && !wires.areShaped();
  }

  @Override
  public String toString() {
    return name;
  }

  private static Scenario unshaped(
      String name, String title, Workload workload, double timesStock) {
    return new Scenario(name, title, Wires.unshaped(), workload)
        .among(STOCK, ONE_RAIL, MULTIRAIL)
        .expecting(ratio(ONE_RAIL, STOCK, 1), ratio(MULTIRAIL, STOCK, timesStock));
  }

  private Scenario among(Contender... who) {
    contenders = List.of(who);
    return this;
  }

  private Scenario expecting(Target... what) {
    targets = List.of(what);
    return this;
  }
}
