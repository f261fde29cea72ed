package io.multirail.lab.compare;

import static java.util.stream.Collectors.toList;

import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.SharedLimit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A scenario's hosts and rails, and how the rails are shaped while it is measured. */
final class Wires {
  private enum Shaping {
    NONE,
    SENDER,
    BOTH_WAYS,
    SHARED
  }

  /** How the NICs are cabled and addressed. */
  enum Layout {
    SUBNET_EACH,
    ONE_SUBNET,
    ROUTED,
    HASHED
  }

  Layout layout = Layout.SUBNET_EACH;
  final int workers;
  final int rails;
  private final Shaping shaping;
  private final List<Integer> mbps;

  private Wires(int workers, int rails, Shaping shaping, List<Integer> mbps) {
    this.workers = workers;
    this.rails = rails;
    this.shaping = shaping;
    this.mbps = mbps;
  }

  static Wires unshaped() {
    return new Wires(2, 2, Shaping.NONE, List.of());
  }

  static Wires of(Integer... mbps) {
    return new Wires(2, mbps.length, Shaping.SENDER, List.of(mbps));
  }

  static Wires bothWays(int workers, Integer... mbps) {
    return new Wires(workers, mbps.length, Shaping.BOTH_WAYS, List.of(mbps));
  }

  /** Two rails, each of which could fill the limit that they share. */
  static Wires sharing(int mbps) {
    return new Wires(2, 2, Shaping.SHARED, List.of(mbps, mbps));
  }

  Wires in(Layout value) {
    layout = value;
    return this;
  }

  Fabric layOut(Lab lab) {
    switch (layout) {
      case ROUTED:
        return Fabric.routed(lab, workers, rails);
      case HASHED:
        return Fabric.hashed(lab, workers, rails);
      case ONE_SUBNET:
        return Fabric.inOneSubnet(lab, workers, rails);
      default:
        return Fabric.ofRails(lab, workers, rails);
    }
  }

  boolean areShaped() {
    return shaping != Shaping.NONE;
  }

  int mbps(int rail) {
    return mbps.get(rail);
  }

  /** Whether a contender on the first rail alone takes at least twice as long. */
  boolean leaveOneRailFarBehind() {
    int total = mbps.stream().mapToInt(Integer::intValue).sum();
    return areShaped() && shaping != Shaping.SHARED && 2 * mbps(0) <= total;
  }

  /** Shapes the fabric for the time of one measurement. */
  <T> T shapedDuring(Fabric fabric, Supplier<T> measurement) {
    List<SharedLimit> limits = new ArrayList<>();
    fabric.shape(mbps);
    for (Host worker : fabric.workers()) {
      List<Nic> nics = fabric.railNames().stream().map(worker::nic).collect(toList());
      if (shaping == Shaping.SHARED) {
        limits.add(fabric.lab().shareLimit(nics, mbps(0)));
      } else if (shaping == Shaping.BOTH_WAYS) {
        for (int rail = 0; rail < rails; rail++) {
          nics.get(rail).shapeBothWays(mbps(rail));
        }
      }
    }
    try {
      return measurement.get();
    } finally {
      limits.forEach(SharedLimit::remove);
      for (Nic nic : fabric.railNics()) {
        nic.mend();
        nic.unshape();
      }
    }
  }
}
