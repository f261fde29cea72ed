package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.net.Traffic;
import org.junit.jupiter.api.Test;

/** A host that runs out of something slows the engine down, and no rail is blamed. */
class HostLimitsIT extends TwoHosts {
  @Test
  void withTwoTcpPortsForEightConnectionsTheRailStillWorks() {
    connect("eth0", 400);
    hostA
        .command("sh", "-c", "echo 40000 40001 > /proc/sys/net/ipv4/ip_local_port_range")
        .output(PATIENCE);
    startNodes("tcp.links=8", "portRange=7400-7400", "fallback=false");

    Traffic sent = fetch(32 * MIB);

    assertThat(sent.percent("eth0")).isEqualTo(100);
    assertThat(hostA.configure("ss -Htn state established").lines()).hasSizeBetween(1, 2);
    assertThat(of("eth0", a.rails()).state()).isEqualTo("USED");
    assertThat(a.log()).doesNotContain("has failed");
  }
}
