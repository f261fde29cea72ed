package io.multirail.hadoop;

import io.multirail.locate.ServicePorts;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The ports that a NodeManager's configuration promises to its services. */
final class NodeManagerPorts {
  private static final String TEZ_PORT = "tez.shuffle.port";
  private static final int DEFAULT_TEZ_PORT = 13_563;

  private NodeManagerPorts() {}

  static Set<Integer> configuredIn(Configuration conf) {
    Set<Integer> ports = new HashSet<>(ServicePorts.reservedBy(conf::getValByRegex));
    if (conf.get(TEZ_PORT) == null && hasTez(conf)) {
      ports.add(DEFAULT_TEZ_PORT);
    }
    return ports;
  }

  private static boolean hasTez(Configuration conf) {
    return conf.getTrimmedStringCollection(YarnConfiguration.NM_AUX_SERVICES).stream()
        .map(name -> name + conf.get(YarnConfiguration.NM_AUX_SERVICES + "." + name + ".class", ""))
        .anyMatch(service -> service.toLowerCase(Locale.ROOT).contains("tez"));
  }
}
