package io.multirail.cli.doctor;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.host.RdmaPort;
import io.multirail.rail.Rail;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;

/** What can be seen from a host of whether its RoCE traffic rides a lossless class. */
final class RoceCheck {
  private RoceCheck() {}

  static List<Finding> run(RdmaPort port, Rail rail, Settings settings) {
    List<Finding> findings = new ArrayList<>(List.of(trafficClass(port, rail, settings)));
    Map<String, String> lost = new TreeMap<>(port.lossCounters());
    lost.values().removeIf("0"::equals);
    if (!lost.isEmpty()) {
      findings.add(
          Finding.warning(
              "roce-loss",
              rail.name,
              "the card has lost or reordered packets since it started: " + lost,
              "if these counts rise under load, set rdma.tos to the class for which the switches have PFC or ECN"));
    }
    return findings;
  }

  private static Finding trafficClass(RdmaPort port, Rail rail, Settings settings) {
    OptionalInt stated = settings.get(Keys.RDMA_TOS);
    OptionalInt tos = stated.isPresent() ? stated : port.defaultTos();
    String show =
        "`dcb pfc show dev "
            + Finding.shellWord(port.netInterface.map(each -> each.name).orElse(rail.interfaceName))
            + "`";
    if (tos.isEmpty()) {
      return Finding.ok(
          "roce-class",
          rail.name,
          "rdma.tos is not set, and the host's default is hidden; it is 0, usually a lossy class, unless cma_roce_tos has changed it. "
              + show
              + " lists the priorities that have flow control");
    }
    int value = tos.getAsInt();
    String detail =
        String.format(
            "type of service %d (DSCP %d, usually priority %d), from %s",
            value, value >> 2, value >> 5, stated.isPresent() ? "rdma.tos" : "the host's default");
    if (value == 0 && stated.isEmpty()) {
      String fix = "set rdma.tos to the value that your network has for RoCE; 106 is common";
      return Finding.warning(
          "roce-class", rail.name, detail + ", which is usually a lossy class", fix);
    }
    detail += ". " + show + " tells whether that priority has flow control";
    return Finding.ok("roce-class", rail.name, detail);
  }
}
