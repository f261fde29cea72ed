package io.multirail.lab.peers;

import io.multirail.rail.Rail;
import io.multirail.wire.Advertisement;
import java.util.LinkedHashMap;
import java.util.Map;

/** Makes one server appear as many peers. */
public final class Aliases {
  private Aliases() {}

  /** The handshake checks the process id, so only the rails' names can tell the peers apart. */
  public static Advertisement of(Advertisement service, int peer) {
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    for (Rail rail : service.rails()) {
      ports.put(renamed(rail, rail.name + "-" + peer), service.addressOf(rail).getPort());
    }
    return new Advertisement(service.processId, "peer " + peer, ports);
  }

  private static Rail renamed(Rail rail, String name) {
    return Rail.builder(name, rail.kind, rail.subnet)
        .interfaceName(rail.interfaceName)
        .port(rail.port)
        .bandwidth(rail.bandwidthMbps, rail.bandwidthSource)
        .exclusivity(rail.exclusivity, rail.ranked)
        .latencyMicros(rail.latencyMicros)
        .mtu(rail.mtu)
        .links(rail.links)
        .build();
  }
}
