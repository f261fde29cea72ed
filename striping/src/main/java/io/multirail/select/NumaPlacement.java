package io.multirail.select;

import static java.util.stream.Collectors.toList;

import io.multirail.config.Locality;
import io.multirail.host.Numa;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Applies {@code locality} to the ports that would carry data. Standby ports take no part, so a
 * management NIC on the near socket never ousts a fast card on the far one.
 */
final class NumaPlacement {
  private final Numa numa;
  private final List<CandidatePort> used;

  NumaPlacement(Numa numa, List<CandidatePort> used) {
    this.numa = numa;
    this.used = used;
  }

  /** The physical ports that this process leaves alone, and why. */
  Map<String, Cause> shunned(Locality locality, int ordinal) {
    Map<String, Cause> shunned = new HashMap<>();
    List<String> cards = used.stream().map(CandidatePort::card).distinct().collect(toList());
    for (CandidatePort port : used) {
      if (locality == Locality.NEAREST && isFar(port)) {
        String where = "on NUMA node " + port.numaNode().orElseThrow();
        shunned.put(
            port.capacity,
            new Cause(
                    Code.LOCALITY,
                    "too far: " + where + ", and the process is pinned to " + numa.pinnedTo())
                .unless("locality=prefer"));
      } else if (locality == Locality.ROTATE
          && cards.indexOf(port.card()) != Math.floorMod(ordinal, cards.size())) {
        shunned.put(
            port.capacity,
            new Cause(Code.LOCALITY, "its card goes to other executors").unless("locality=prefer"));
      }
    }
    return shunned;
  }

  /** Whether another used port is nearer. A port on an unknown node is neither far nor nearer. */
  boolean isFar(CandidatePort port) {
    int nearest =
        used.stream()
            .flatMapToInt(p -> p.numaNode().stream())
            .map(numa::distanceTo)
            .min()
            .orElse(0);
    return used.contains(port)
        && port.numaNode().stream().anyMatch(n -> numa.distanceTo(n) > nearest);
  }
}
