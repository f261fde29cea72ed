package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.multirail.lab.Await;
import io.multirail.lab.Running;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.RoutedHosts;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.node.Cli;
import io.multirail.lab.node.Standing;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Networks where a NIC's address is not simply the way to its peers. No case has a setting. */
class SiteNetworksIT extends TwoHosts {
  @Test
  void aRoutedAddressOnLoopbackCarriesTheBulk() {
    RoutedHosts.connect(lab(), List.of(hostA, hostB), List.of("up0", "up1"));
    List.of("up0", "up1").forEach(nic -> serverNics.add(hostB.nic(nic).shape(200)));
    connect("mgmt", 20);
    startNodes();

    assertThat(fetch(32 * MIB).percent("mgmt")).isLessThan(25);

    assertThat(of("lo", a.rails()).state()).isEqualTo("USED");
    assertThat(Cli.run(hostA, "rails", "-s", "include=*,lo").toString())
        .contains(RoutedHosts.addressOf(hostA) + "/32")
        .doesNotContain("127.0.0.1");
  }

  @Test
  void theDataStaysInATunnelEvenWhileThatIsMadeAnew() {
    hostA.resolveTo("10.200.0.1");
    hostB.resolveTo("10.200.0.2");
    connect("eth0", 200);
    addTunnel(hostA, hostB, "10.200.0.1");
    addTunnel(hostB, hostA, "10.200.0.2");
    startNodes();

    fetch(8 * MIB);

    assertThat(hostB.configure("ss -Htan").lines())
        .isNotEmpty()
        .allMatch(line -> line.contains("10.200.0.2"));
    assertThat(b.log())
        .containsPattern("eth0 \\(tcp\\) idle: .*lies on the tunnel vx0.*include=\\*,eth0");
    assertThat(Cli.run(hostA, "rails").toString()).contains("lies on the tunnel vx0");
    assertThat(Cli.run(hostA, "rails", "--address", hostA.nic("eth0").address()).toString())
        .doesNotContain("lies on the tunnel");

    hostB.configure("ip link delete vx0");
    String outer = hostB.nic("eth0").address();
    assertThat(Await.within(NO_STALL, () -> hostB.configure("ss -Hltn").contains(outer))).isFalse();
    addTunnel(hostB, hostA, "10.200.0.2");
    hostA.configure("ip neighbour flush dev vx0");
    Await.until(
        "B listens anew", PATIENCE, () -> hostB.configure("ss -Hltn").contains("10.200.0.2"));
    // B's word that it has no rail may arrive only now, and outranks its first advertisement.
    Await.until(
        "the path works",
        PATIENCE,
        () ->
            a.probe(b.advertisedAnew()).stream()
                .anyMatch(path -> path.rail().equals("vx0") && path.state().equals("USED")));
    fetch(8 * MIB);
  }

  @Test
  void aRailWithNoPeerOnItsSubnetHasNotFailed() {
    connect("netA", 200);
    connect("netC", 200);
    hostA.plug("netB", lab().addSwitch());
    hostB.plug("netD", lab().addSwitch());
    startNodes();
    try (Running serve = Cli.serve(hostB);
        Running doctor = Cli.start(hostA, "doctor", "b", "--json")) {
      fetch(8 * MIB);

      assertThat(of("netB", a.probe(b)).reason()).isEqualTo("the peer has no rail on this subnet");
      assertThat(of("netB", a.rails()).reason()).contains("the peer has no rail on this subnet");
      assertThat(a.rails()).extracting(Standing::state).doesNotContain("FAILED");
      assertThat(a.log()).doesNotContain("has failed", "is not meant to work");
      JsonObject report = Cli.awaitJson(doctor);
      assertThat(report.get("healthy").getAsBoolean()).as("%s %s", report, serve.output()).isTrue();
      assertThat(report.toString()).contains("no rail on this subnet").doesNotContain("exclude=");
    }
  }

  @Test
  void everyAddressOfAPortCanLeadToAPeer() {
    connect("eth0", 100);
    connect("eth1", 100);
    connect("eth2", 100);
    // A's preferred address on eth1 is in a subnet that B is not in. On eth2, B has only IPv6.
    hostA.configure("ip address add 10.0.1.1/24 dev eth1");
    hostB.nic("eth2").dropAddress();
    hostA.configure("ip address add fd00::1/64 nodad dev eth2");
    hostB.configure("ip address add fd00::2/64 nodad dev eth2");
    startNodes();
    awaitOnly("eth0", "eth1", "eth2");

    // A floating address comes, lower than the one that peers know.
    hostB.configure("ip address add 10.1.0.2/24 dev eth0");
    hostB.configure("ip address add 10.0.9.2/24 dev eth1");
    Await.until("B notices", PATIENCE, () -> hostB.configure("ss -Hltn").contains("10.0.9.2"));

    assertThat(hostB.configure("ss -Hltn")).contains(hostB.nic("eth0").address() + ":");
    Traffic sent = fetch(12 * MIB);
    assertThat(serverNics).allMatch(nic -> sent.percent(nic.name()) > 10);
    assertThat(a.log()).doesNotContain("has failed");
  }

  private static void addTunnel(Host host, Host peer, String address) {
    host.configure(
        "ip link add vx0 up type vxlan id 7 dstport 4789 dev eth0 remote "
            + peer.nic("eth0").address());
    host.configure("ip address add " + address + "/24 dev vx0");
  }
}
