package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.Project;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.net.WireGuard;
import io.multirail.lab.node.Cli;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Sites whose network protects the job's traffic, or keeps it private, without telling anyone. */
class ProtectionIT extends TwoHosts {
  @Test
  void theDataFollowsARuleIntoWireGuardAndOutAgain() {
    Prerequisites.requirePrograms("wireguard-go", "wg");
    connect("eth0", 200);
    connect("eth1", 200);
    List<Host> hosts = List.of(hostA, hostB);
    WireGuard.connect(hosts, "eth0");
    startNodes();
    awaitOnly("eth0", "eth1");

    WireGuard.divert(hosts, true);
    awaitOnly("eth0");
    long before = bytesInTunnel();
    fetch(8 * MIB);

    assertThat(bytesInTunnel() - before).isGreaterThan(8 * MIB);
    Await.until("B closes eth1", PATIENCE, () -> !listensOn("eth1"));
    assertThat(of("eth1", b.rails()).reason())
        .contains("held back", "tunnel wg0", "include=*,eth1");
    assertThat(Cli.run(hostA, "rails").toString()).contains("tunnel wg0", "include=*,eth1");
    assertThat(Cli.run(hostA, "doctor").toString())
        .contains("\"protection\"", "tunnel wg0", "include=*,eth1");
    assertThat(Cli.run(hostA, "rails", "-s", "spark.ssl.rpc.enabled=true").toString())
        .doesNotContain("held back");

    WireGuard.divert(hosts, false);
    awaitOnly("eth0", "eth1");
    assertThat(a.log()).doesNotContain("has failed");
  }

  @Test
  void aPublicNicCarriesNothingAndOpensNoPortUntilItIsIncluded() {
    connect("eth0", 200);
    connect("wan", 200);
    for (Host host : List.of(hostA, hostB)) {
      host.nic("wan").dropAddress();
      host.configure("ip address add 203.0.113." + (host.equals(hostA) ? 1 : 2) + "/24 dev wan");
    }
    startNodes();

    assertThat(fetch(8 * MIB).bytes("wan")).isLessThan(CHATTER_BYTES);
    assertThat(hostB.configure("ss -Hltn")).doesNotContain("203.0.113.");
    assertThat(of("wan", b.rails()).reason()).contains("public address", "include=*,wan");

    startNodes("include=*,wan");
    awaitOnly("eth0", "wan");
  }

  @Test
  void aPodsSecondNetworkNeedsInclude() {
    connect("eth0", 200);
    connect("net1", 200);
    Command rails =
        hostA.command(
            "KUBERNETES_SERVICE_HOST=10.1.0.1", Project.java(), "-jar", Project.cliJar(), "rails");

    assertThat(rails.output(PATIENCE))
        .containsPattern("net1 .* idle .*Kubernetes.*include=\\*,net1")
        .containsPattern("eth0 .* used");
    assertThat(rails.args("-s", "include=net1").output(PATIENCE)).containsPattern("net1 .* used");
  }

  @Test
  void askingTheKernelSendsNoPacket() {
    connect("eth0", 200);
    connect("eth1", 200);
    hostA.configure("sysctl -w net.ipv6.conf.all.disable_ipv6=1");
    Traffic sent = Traffic.sentBy(List.of(hostA.nic("eth0")));

    assertThat(Cli.run(hostA, "rails").toString()).doesNotContain("held back");
    assertThat(sent.bytes()).isZero();
  }

  private boolean listensOn(String nic) {
    return hostB.configure("ss -Hltn").contains(hostB.nic(nic).address());
  }

  private long bytesInTunnel() {
    return Long.parseLong(
        hostB.command("cat", "/sys/class/net/wg0/statistics/tx_bytes").output(PATIENCE));
  }
}
