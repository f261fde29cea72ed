package io.multirail.cli.doctor;

import io.multirail.cli.host.HostRails;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Each rail takes an entry of the kernel's neighbour table for each host, and all share one table.
 */
final class NeighbourCheck {
  private static final String CHECK = "neighbours";

  private NeighbourCheck() {}

  /** {@code hosts} is 0 if none was named. Empty if the limit is hidden, as in a container. */
  static Optional<Finding> run(HostRails host, int hosts) {
    OptionalInt limit = host.description.maxNeighbours();
    // Behind a router a rail needs only the router's entry.
    long networks =
        host.choice.rails().stream()
            .filter(rail -> !rail.routed && !rail.address().isLoopbackAddress())
            .map(rail -> rail.interfaceName)
            .distinct()
            .count();
    if (limit.isEmpty() || networks == 0) {
      return Optional.empty();
    }
    long fitting = limit.getAsInt() / networks;
    String detail =
        "the neighbour table has "
            + limit.getAsInt()
            + " entries, enough for "
            + fitting
            + " hosts on "
            + networks
            + (networks == 1 ? " network" : " networks");
    if (hosts < fitting) {
      return Optional.of(Finding.ok(CHECK, host.name(), detail));
    }
    long ample = Long.highestOneBit(hosts * networks) * 4;
    String key = "sysctl -w net.ipv4.neigh.default.gc_thresh";
    return Optional.of(
        Finding.problem(
            CHECK,
            host.name(),
            detail
                + "; with "
                + hosts
                + " hosts it overflows, and connections fail, Spark's own too",
            key + "3=" + ample + "\n" + key + "2=" + ample / 2 + "\n" + key + "1=" + ample / 4));
  }
}
