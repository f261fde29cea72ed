package io.multirail.select;

import static io.multirail.host.MadeUpHost.EDR;
import static io.multirail.host.MadeUpHost.QDR;
import static io.multirail.select.Choices.choose;
import static io.multirail.select.Choices.rail;
import static io.multirail.select.Choices.settings;
import static io.multirail.select.Choices.shares;
import static io.multirail.select.Choices.standby;
import static io.multirail.select.Choices.verdict;
import static io.multirail.select.Choices.why;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.host.HostDescription;
import io.multirail.host.MadeUpHost;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailState;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hosts as they are found in the field, on sysfs trees. */
class RealHostsTest {
  @TempDir Path folder;
  private MadeUpHost host;

  @BeforeEach
  void emptyHost() {
    host = new MadeUpHost(folder, 1);
  }

  @Test
  void anAliasAMacvlanAndAVlanOnOneNicAreOneCapacity() {
    host.ethernet("eth0", 10_000, 5).address("eth0", "10.9.0.1/24").address("eth0", "10.0.0.9/32");
    host.stacked("eth0.100", "vlan", 2, "eth0").stacked("mac0", "", 3, "eth0");

    assertThat(shares(choose(host))).containsExactly("eth0 100%");
    assertThat(rail(choose(host), "eth0").subnet).hasToString("10.5.0.1/24");
    assertThat(why(choose(host), "mac0")).startsWith("shares its port with eth0");
    assertThat(rail(choose(host, "include=10.9.0.0/16"), "eth0").subnet).hasToString("10.9.0.1/24");
    assertThat(rail(choose(host, "include=eth0.100"), "eth0.100").bandwidthMbps).isEqualTo(10_000);
    assertThat(choose(host, "exclude=eth0").rails()).isEmpty();
  }

  @Test
  void verbsAndIpoibOnOnePortAreOneCapacity() {
    host.infiniband("mlx4_0:1", "ib0", QDR, 1);
    host.stacked("ib0.8001", "", 2).net("ib0.8001", "type", "32").net("ib0.8001", "parent", "ib0");

    LocalRails choice = choose(host, "tcp.exclusivity=1024");

    assertThat(shares(choice)).containsExactly("mlx4_0:1 100%");
    assertThat(standby(choice)).containsExactly("ib0");
    assertThat(rail(choice, "ib0").bandwidthMbps).isEqualTo(32_000);
    Rail partition =
        rail(choose(host, "include=ib0.8001", "rail.ib0.8001.bandwidth=5g"), "mlx4_0:1");
    assertThat(partition.interfaceName).isEqualTo("ib0.8001");
    assertThat(partition.bandwidthMbps).isEqualTo(5000);
  }

  @Test
  void aPartitionThatNetlinkMadeLeadsToItsPort() {
    host.infiniband("mlx5_0:1", "ib0", QDR, 0).net("ib0", "ifindex", "4").net("ib0", "iflink", "4");
    host.stacked("data", "", 2)
        .net("data", "type", "32")
        .net("data", "ifindex", "9")
        .net("data", "iflink", "4");

    assertThat(shares(choose(host))).containsExactly("mlx5_0:1 100%");
    assertThat(rail(choose(host), "mlx5_0:1").interfaceName).isEqualTo("data");
  }

  @Test
  void aFastRdmaPortGetsSeveralQueuePairs() {
    host.roce("mlx5_0:1", "eth0", 200_000, 1).roce("mlx5_1:1", "eth1", 25_000, 2);

    assertThat(rail(choose(host), "mlx5_0:1").links).isEqualTo(4);
    assertThat(rail(choose(host), "mlx5_1:1").links).isEqualTo(1);
    assertThat(rail(choose(host, "rdma.links=1"), "mlx5_0:1").links).isEqualTo(1);
  }

  @Test
  void virtualFunctionsOfOnePortAreOneCapacity() {
    host.ethernet("eth0", 25_000, 1).ethernet("eth1", 25_000, 2).ethernet("eth2", 25_000, 3);
    host.link("sys/class/net/eth0/device/physfn", "sys/devices/pci/hidden");
    host.link("sys/class/net/eth1/device/physfn", "sys/devices/pci/hidden");

    assertThat(shares(choose(host))).containsExactly("eth0 50%", "eth2 50%");
  }

  @ParameterizedTest
  @ValueSource(strings = {"unreadable", "missing", "-1", "0", "65535", "4294967295", ""})
  void anUnknownSpeedIsUsableWithAnAssumedWeight(String speed) {
    host.ethernet("eth0", 1, 1).ethernet("eth1", 400_000, 2);
    switch (speed) {
      case "unreadable" -> host.unreadable("sys/class/net/eth0/speed");
      case "missing" -> host.remove("sys/class/net/eth0/speed");
      default -> host.net("eth0", "speed", speed);
    }

    LocalRails choice = choose(host);

    assertThat(verdict(choice, "eth0").state).isEqualTo(RailState.USED);
    assertThat(rail(choice, "eth0").bandwidthSource).isEqualTo(BandwidthSource.ASSUMED);
    assertThat(why(choice, "eth0")).contains("assumed");
  }

  @Test
  void oddDevicesDoNotSpoilTheScan() {
    host.infiniband("mlx5_0:1", "ib0", EDR, 1).infiniband("mlx5_1:1", "ib1", EDR, 2);
    host.unreadable("sys/class/infiniband/mlx5_1/ports/1/rate");
    host.rdma("efa_0:1", "7: unspecified", "Unknown");
    host.infiniband("hfi1_0:1", "ib2", EDR, 3).port("hfi1_0:1", "state", "2: INIT");
    host.infiniband("qib0:1", "ib3", QDR, 4).unreadable("sys/class/infiniband/qib0/ports/1/state");
    host.file("sys/class/infiniband/half_gone/node_type", "1: CA");

    LocalRails choice = choose(host);

    assertThat(shares(choice)).containsExactly("mlx5_0:1 91%", "mlx5_1:1 9%");
    assertThat(why(choice, "mlx5_1:1")).contains("speed is unknown");
    assertThat(why(choice, "efa_0:1")).contains("no reliable connections");
    assertThat(why(choice, "hfi1_0:1")).contains("no subnet manager");
    assertThat(why(choice, "qib0:1")).contains("unreadable");
  }

  @Test
  void aHostWithNoInfinibandFolderOrNoSysfsRunsOnTcp() {
    assertThat(shares(choose(host.ethernet("eth0", 10_000, 1)))).containsExactly("eth0 100%");

    HostDescription bare =
        new HostDescription(
            Map.of(),
            Map.of(
                "en0",
                List.of(Cidr.parse("10.0.0.1/8")),
                "lo0",
                List.of(Cidr.parse("127.0.0.1/8"))));
    assertThat(
            shares(
                LocalRails.choose(bare, settings(), new ProcessFacts(0, Optional.empty(), false))))
        .containsExactly("en0 100%");
  }

  @ParameterizedTest
  @CsvSource({
    "2.5 Gb/sec (1X SDR), 2000",
    "10 Gb/sec (4X), 8000",
    "40 Gb/sec (4X FDR10), 40000",
    "56 Gb/sec (4X FDR), 54544",
    "100 Gb/sec (2X HDR), 100000",
    "1600 Gb/sec (4X GDR), 1600000"
  })
  void anInfinibandPortWeighsItsDataRate(String rate, int mbps) {
    host.infiniband("mlx5_0:1", "ib0", rate, 1);

    assertThat(rail(choose(host), "mlx5_0:1").bandwidthMbps).isEqualTo(mbps);
  }

  @Test
  void aBondIsOneRailWithSeveralLinksIfItBalances() {
    Stream.of("eth0", "eth1", "eth2", "eth3").forEach(name -> host.ethernet(name, 10_000, 0));
    host.bond("bond0", "802.3ad 4", 1, "eth0", "eth1").net("bond0", "speed", "20000");
    host.bond("bond1", "active-backup 1", 2, "eth2", "eth3");

    LocalRails choice = choose(host);

    assertThat(shares(choice)).containsExactly("bond0 67%", "bond1 33%");
    assertThat(choice.rails()).extracting(each -> each.links).containsExactly(8, 2);
    assertThat(why(choice, "eth1")).isEqualTo("a member of bond0");
  }

  @ParameterizedTest
  @CsvSource({
    "802.3ad 4, layer3+4 1, 8",
    "802.3ad 4, encap3+4 4, 8",
    "balance-rr 0, layer2 0, 8",
    "802.3ad 4, layer2 0, 2",
    "balance-xor 2, layer2+3 2, 2"
  })
  void aBondGetsManyLinksOnlyIfTheyCanTakeSeveralMembers(String mode, String hash, int links) {
    host.ethernet("eth0", 10_000, 0).ethernet("eth1", 10_000, 0);
    host.bond("bond0", mode, 1, "eth0", "eth1").net("bond0", "speed", "20000");
    host.net("bond0", "bonding/xmit_hash_policy", hash);

    assertThat(rail(choose(host), "bond0").links).isEqualTo(links);
  }

  @Test
  void aBondThatBalancesOverTwoCardsIsLeftToTcp() {
    host.roce("mlx5_0:1", "eth0", 100_000, 0).roce("mlx5_1:1", "eth1", 100_000, 0);
    host.bond("bond0", "802.3ad 4", 1, "eth0", "eth1").net("bond0", "speed", "200000");

    assertThat(shares(choose(host))).containsExactly("bond0 100%");
    assertThat(why(choose(host), "mlx5_0:1")).contains("several RDMA devices");

    host.net("bond0", "bonding/mode", "active-backup 1")
        .net("bond0", "bonding/active_slave", "eth1");
    assertThat(shares(choose(host))).containsExactly("mlx5_1:1 100%");
  }

  @Test
  void aCardThatBondsItsOwnPortsIsOneVerbsRail() {
    host.roce("mlx5_bond_0:1", "eth0", 100_000, 0).ethernet("eth1", 100_000, 0);
    host.bond("bond0", "802.3ad 4", 1, "eth0", "eth1").net("bond0", "speed", "200000");

    assertThat(shares(choose(host))).containsExactly("mlx5_bond_0:1 100%");
  }

  @Test
  void twoMacvlansOnOneParentAreOneRailInAPodToo() {
    for (int n = 1; n <= 3; n++) {
      host.stacked("net" + n, "", n)
          .net("net" + n, "ifindex", "1" + n)
          .net("net" + n, "iflink", n < 3 ? "2" : "3");
    }
    HostDescription pod =
        host.describe().with(Map.of("proc/self/environ/KUBERNETES_SERVICE_HOST", "10.96.0.1"));

    assertThat(
            shares(
                LocalRails.choose(
                    pod, settings("include=net*"), new ProcessFacts(0, Optional.empty(), false))))
        .containsExactly("net1 50%", "net3 50%");
  }

  @Test
  void aPodThatSharesACardFindsItsInterfaceByTheGidsAddress() {
    host.stacked("eth0", "", 9).net("eth0", "ifindex", "3").net("eth0", "iflink", "41");
    host.stacked("net1", "", 2).net("net1", "ifindex", "4").net("net1", "iflink", "2");
    host.rdma("mlx5_0:1", "1: CA", "Ethernet").port("mlx5_0:1", "rate", EDR);
    // The first is the host's own, and has the name of the pod's veth.
    host.port("mlx5_0:1", "gid_attrs/ndevs/2", "eth0")
        .port("mlx5_0:1", "gids/2", "0000:0000:0000:0000:0000:ffff:0a02:00fe");
    host.port("mlx5_0:1", "gid_attrs/ndevs/4", "net1")
        .port("mlx5_0:1", "gids/4", "0000:0000:0000:0000:0000:ffff:0a02:0001");

    assertThat(rail(choose(host, "include=mlx5_0"), "mlx5_0:1").subnet).hasToString("10.2.0.1/24");
  }

  @Test
  void verbsOverAnIpoibBondUseItsActiveMember() {
    host.infiniband("mlx5_0:1", "ib0", EDR, 0).infiniband("mlx5_1:1", "ib1", EDR, 0);
    host.bond("bond0", "active-backup 1", 1, "ib0", "ib1").net("bond0", "type", "32");
    host.net("bond0", "bonding/active_slave", "ib1");

    LocalRails choice = choose(host, "tcp.exclusivity=1024");

    assertThat(shares(choice)).containsExactly("mlx5_1:1 100%");
    assertThat(why(choice, "bond0")).isEqualTo("verbs drive this port, as mlx5_1:1");
  }

  @Test
  void anEthernetPortWithoutAnAddressLeavesTheJobOnPortOneWithOneWarning() {
    host.infiniband("mlx4_0:1", "ib0", QDR, 1).roce("mlx4_0:2", "eth2", 10_000, 0);

    assertThat(shares(choose(host))).containsExactly("mlx4_0:1 100%");
    assertThat(choose(host).warnings())
        .singleElement()
        .asString()
        .contains("mlx4_0:2", "IP address on eth2", "include=mlx4_0:1");
    assertThat(choose(host, "include=mlx4_0:1").warnings()).isEmpty();
  }

  @Test
  void anEthernetPortWhoseAddressDoesNotResolveLeavesTheJobOnPortOneWithOneWarning() {
    HostDescription card = MadeUpHost.dualPersonality(folder, 1).describe();

    ProcessFacts process = new ProcessFacts(0, Optional.empty(), false);
    process.unusable.put("mlx4_0:2", new Cause(Code.UNUSABLE, "RDMA_CM_EVENT_ADDR_ERROR"));
    LocalRails choice = LocalRails.choose(card, settings(), process);

    assertThat(shares(choice)).containsExactly("mlx4_0:1 100%");
    assertThat(choice.warnings())
        .singleElement()
        .asString()
        .contains("mlx4_0:2", "RDMA_CM_EVENT_ADDR_ERROR", "include=mlx4_0:1");
  }

  @Test
  void withoutDeviceFilesTcpTakesOverTheSamePortsWithOneWarning() {
    LocalRails choice =
        choose(MadeUpHost.dualPersonality(folder, 1).remove("dev/infiniband/rdma_cm"));

    assertThat(shares(choice)).containsExactly("eth2 24%", "ib0 76%");
    assertThat(choice.warnings()).singleElement().asString().contains("/dev/infiniband", "TCP");
  }

  @Test
  void hostOnlyInterfacesNeedAnInclude() {
    host.ethernet("eth0", 10_000, 0).stacked("br0", "bridge", 1, "eth0");
    host.software("veth1").stacked("docker0", "bridge", 2, "veth1");
    host.stacked("flannel.1", "vxlan", 3).stacked("tun0", "", 4).net("tun0", "type", "65534");
    host.ethernet("usb0", 10_000, 0).address("usb0", "169.254.3.1/16");

    assertThat(choose(host).rails()).extracting(each -> each.name).containsExactly("br0");
    assertThat(choose(host, "include=*").rails())
        .extracting(each -> each.name)
        .containsExactly("br0");
    assertThat(choose(host, "include=docker*,usb0,lo").rails())
        .extracting(each -> each.name)
        .containsExactly("docker0", "lo", "usb0");
  }

  @Test
  void aPodUsesItsVethAndAnIpv6HostItsGlobalAddress() {
    host.software("eth0").address("eth0", "fe80::1/64").address("eth0", "fd00::1/64");

    assertThat(rail(choose(host), "eth0").subnet).isEqualTo(Cidr.parse("fd00::1/64"));
    assertThat(choose(host, "exclude=fd00::/8").rails()).isEmpty();
  }

  @Test
  void aLinkExcludedByItsRangeDoesNotComeBackOverIpv6() {
    host.management().address("eno1", "2001:db8::1/64").ethernet("eth1", 1000, 1);

    assertThat(shares(choose(host, "exclude=192.168.0.0/16,fe80::/10")))
        .containsExactly("eth1 100%");
  }

  @Test
  void aContainerHostsSpareVirtualFunctionsAndVethsAreQuietlyIdle() {
    host.roce("mlx5_0:1", "eth0", 100_000, 1);
    for (int n = 1; n <= 64; n++) {
      host.roce("mlx5_" + n + ":1", "vf" + n, 100_000, 0).software("cali" + n);
      host.link("sys/class/net/vf" + n + "/device/physfn", "sys/devices/pci/mlx5_0-slot.0");
    }

    LocalRails choice = choose(host);

    assertThat(choice.rails()).extracting(each -> each.name).containsExactly("mlx5_0:1", "eth0");
    assertThat(choice.warnings()).isEmpty();
  }

  @Test
  void aVirtioNicHasItsNumaNodeOneLevelUp() {
    host.ethernet("eth0", -1, 1).file("sys/devices/pci/numa_node", "1");

    assertThat(verdict(choose(host), "eth0").port.numaNode()).hasValue(1);
  }
}
