package io.multirail.lab.compare;

import io.multirail.lab.Command;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.cluster.SparkOptions;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Nic;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A way to move the bytes. */
enum Contender {
  IPERF3("iperf3", "#9aa0a6"),
  STOCK("stock Spark", "#e69f00"),
  TUNED("tuned Spark", "#d55e00"),
  MPTCP("tuned Spark over MPTCP", "#cc79a7"),
  BOND("tuned Spark on a bond", "#cc79a7"),
  ONE_RAIL("Multirail on the first rail", "#56b4e9"),
  WEIGHTED("Multirail, weighted", "#009e73"),
  CAPPED("Multirail, rail1 capped at 20", "#009e73"),
  MULTIRAIL("Multirail", "#0072b2"),
  WIDE("one wide wire", "#9aa0a6"),
  BENCH("multirail bench", "#0072b2");

  private static final int MPTCP_JOIN_PORT = 7100;
  private static final int CONNECTIONS = 4;

  /** Enough for the hash to reach each of four wires. */
  private static final int BOND_CONNECTIONS = 16;

  final String title;
  final String colour;

  Contender(String title, String colour) {
    this.title = title;
    this.colour = colour;
  }

  boolean isSpark() {
    return this != IPERF3 && this != BENCH;
  }

  boolean isPlugin() {
    return this == MULTIRAIL || this == WEIGHTED || this == ONE_RAIL || this == CAPPED;
  }

  boolean usesOneRail() {
    return this == STOCK || this == TUNED || this == ONE_RAIL;
  }

  /** Makes the hosts ready for it, and returns its Spark settings. */
  Map<String, String> prepare(Fabric fabric, SparkOptions spark) {
    return isPlugin() ? spark.over(prepare(fabric)) : prepare(fabric);
  }

  Map<String, String> prepare(Fabric fabric) {
    switch (this) {
      case TUNED:
        return tuning(CONNECTIONS);
      case BOND:
        return tuning(BOND_CONNECTIONS);
      case MPTCP:
        return overMptcp(fabric);
      case ONE_RAIL:
        return SparkCluster.pluginConf(Map.of("include", "rail0"));
      case WEIGHTED:
        return SparkCluster.pluginConf(
            Map.of(
                "scheduler", "weighted",
                "rail.rail0.bandwidth", "400",
                "rail.rail1.bandwidth", "100"));
      case CAPPED:
        return SparkCluster.pluginConf(Map.of("rail.rail1.maxRate", "20"));
      case MULTIRAIL:
        return SparkCluster.pluginConf(Map.of());
      default:
        return new TreeMap<>();
    }
  }

  /** Its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static Map<String, String> tuning(int connections) {
    return new TreeMap<>(
        Map.of(
            "spark.shuffle.io.numConnectionsPerPeer",
            Integer.toString(connections),
            "spark.reducer.maxSizeInFlight",
            "128m"));
  }

  /** Spark listens on one address, so the kernel announces the others with a port of their own. */
  private static Map<String, String> overMptcp(Fabric fabric) {
    for (Host worker : fabric.workers()) {
      worker.configure("ip mptcp limits set subflows 8 add_addr_accepted 8");
      for (String rail : fabric.railNames().subList(1, fabric.railNames().size())) {
        Nic nic = worker.nic(rail);
        worker.configure(
            String.format(
                "ip mptcp endpoint add %s port %d dev %s signal",
                nic.address(), MPTCP_JOIN_PORT, rail));
      }
    }
    Map<String, String> conf = tuning(CONNECTIONS);
    conf.put(
        "spark.executorEnv.LD_PRELOAD",
        Command.of("mptcpize", "run", "printenv", "LD_PRELOAD").output(Duration.ofMinutes(1)));
    conf.put("spark.executor.extraJavaOptions", "-Djava.net.preferIPv4Stack=true");
    return conf;
  }
}
