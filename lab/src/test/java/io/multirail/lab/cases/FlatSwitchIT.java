package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.multirail.lab.Running;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Switch;
import io.multirail.lab.node.Cli;
import io.multirail.lab.node.Standing;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * NICs with a subnet each on one switch, where Linux answers ARP for any address on any of them.
 */
class FlatSwitchIT extends TwoHosts {
  @Test
  void everyRailWorksAndAFoldIsSaidWithItsFix() {
    connect("eth1", 200, connect("eth0", 200));
    for (Host host : List.of(hostA, hostB)) {
      host.nic("eth1").dropAddress();
      host.configure("ip address add 10.2.0." + (host.equals(hostA) ? 1 : 2) + "/24 dev eth1");
    }
    learn(hostA, "eth0", hostB.nic("eth0").address(), hostB, "eth0");
    learn(hostA, "eth1", "10.2.0.2", hostB, "eth0");
    learn(hostB, "eth1", "10.2.0.1", hostA, "eth0");
    startNodes();

    assertThat(fetch(24 * MIB).percent("eth1")).isBetween(30.0, 70.0);
    assertThat(a.rails()).extracting(Standing::state).doesNotContain("FAILED");
    assertThat(a.log())
        .contains("eth0, eth1 fold onto one NIC", "arp_ignore=1")
        .doesNotContain("has failed");
    try (Running serve = Cli.serve(hostB)) {
      JsonObject report = Cli.run(hostA, "doctor", "b");
      assertThat(report.get("healthy").getAsBoolean()).as("%s %s", report, serve.output()).isTrue();
      assertThat(report.toString()).contains("fold onto one NIC", "arp_ignore=1");
    }
  }

  @Test
  void aSpareNicThatWinsArpCostsNoRail() {
    Switch flat = connect("eth0", 200);
    hostA.plug("spare", flat).dropAddress();
    hostB.plug("spare", flat).dropAddress();
    learn(hostA, "eth0", hostB.nic("eth0").address(), hostB, "spare");
    learn(hostB, "eth0", hostA.nic("eth0").address(), hostA, "spare");
    startNodes();

    fetch(8 * MIB);
    assertThat(a.log()).doesNotContain("has failed");
  }

  private static void learn(
      Host learner, String nic, String address, Host owner, String answering) {
    String mac = owner.command("cat", "/sys/class/net/" + answering + "/address").output(PATIENCE);
    learner.configure("ip neighbour replace " + address + " lladdr " + mac + " dev " + nic);
  }
}
