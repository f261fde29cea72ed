package io.multirail.cli.selftest;

import io.multirail.cli.host.HostRails;
import io.multirail.config.Version;
import io.multirail.host.HostDescription;
import io.multirail.host.RdmaPort;
import io.multirail.rail.Rail;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;

/** The facts of a host that bear on a fault in its cards' use. */
final class HostFacts {
  private HostFacts() {}

  static Map<String, String> of(HostRails host) {
    HostDescription description = host.description;
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("Multirail", Version.current());
    facts.put("Java", System.getProperty("java.vm.name") + " " + Runtime.version());
    facts.put("Kernel", description.kernelRelease() + " on " + System.getProperty("os.arch"));
    facts.put("Cores", Integer.toString(Runtime.getRuntime().availableProcessors()));
    OptionalLong memlock = description.memlockBytes();
    facts.put("memlock", memlock.isEmpty() ? "unlimited" : (memlock.getAsLong() >> 10) + " KiB");
    facts.put("Settings", host.settings.stated().toString());
    for (RdmaPort port : description.rdmaPorts()) {
      facts.put(
          "Card port " + port,
          port.state() + ", " + port.model() + ", lost packets " + port.lossCounters());
    }
    for (Rail rail : host.choice.rails()) {
      String speed = rail.kind + ", " + rail.bandwidthMbps + " Mbit/s";
      facts.put("Rail " + rail, speed + ", MTU " + rail.mtu + ", " + rail.links + " connections");
    }
    return facts;
  }
}
