package io.multirail.select;

import static io.multirail.select.Choices.rail;
import static io.multirail.select.Choices.settings;
import static io.multirail.select.Choices.shares;
import static io.multirail.select.Choices.why;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.host.MadeUpHost;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The address that Spark uses, wherever it lies, and ports with several addresses. */
class OwnAddressTest {
  @TempDir Path folder;

  @Test
  void anAddressOnLoopbackWeighsItsUplinksAndAnswersToTheirNames() {
    MadeUpHost host = routed(1, 0, route("up0", "10.255.0.2/32"), route("up1", "10.255.0.3/32"));

    assertThat(shares(choose(host, "10.255.0.1"))).containsExactly("lo 100%");
    assertThat(rail(choose(host, "10.255.0.1"), "lo").bandwidthMbps).isEqualTo(50_000);
    assertThat(why(choose(host, "10.255.0.1", "exclude=up1"), "lo")).startsWith("excluded by up1");
    assertThat(shares(choose(host, "10.255.0.1", "include=eno1"))).containsExactly("eno1 100%");
  }

  @Test
  void itIsNotCountedBesideThePortUnderIt() {
    LocalRails choice = choose(routed(1, 1, route("up0", "10.255.0.0/24")), "10.255.0.1");

    assertThat(shares(choice)).containsExactly("up0 100%");
    assertThat(why(choice, "lo")).isEqualTo("shares its port with up0");
  }

  @Test
  void aDefaultRouteOverTheManagementNicDoesNotDrawTheDataThere() {
    List<Rail> one = choose(routed(1, 0, route("eno1", "0.0.0.0/0")), "10.255.0.1").rails();
    List<Rail> two = choose(routed(2, 0, route("eno1", "0.0.0.0/0")), "10.255.0.2").rails();

    assertThat(PathSelector.select(one, two, settings(), Set.of()).active)
        .singleElement()
        .matches(pair -> pair.local.routed && pair.remote.routed);
  }

  @ParameterizedTest
  @CsvSource({"wireguard, 65534", "vxlan, 1", "macsec, 1", "ipip, 768"})
  void aTunnelKeepsTheDataFromEveryOtherPort(String deviceType, String type) {
    MadeUpHost host =
        MadeUpHost.dualPersonality(folder, 1)
            .stacked("tun0", deviceType, 9)
            .net("tun0", "type", type)
            .file("proc/net/route", route("eth2", "0.0.0.0/0"));

    assertThat(choose(host, "10.9.0.1").rails())
        .extracting(each -> each.name)
        .containsExactly("tun0");
    assertThat(why(choose(host, "10.9.0.1"), "mlx4_0:1"))
        .contains("tunnel tun0", "include=*,mlx4_0:1");
    assertThat(choose(host, "10.9.0.1", "exclude=tun0").rails()).isEmpty();
    assertThat(shares(choose(host, "10.9.0.1", "include=tun0,eth2", "kinds=tcp")))
        .containsExactly("eth2 100%");
  }

  @Test
  void aJobOnLoopbackOpensNothingToOtherHosts() {
    assertThat(choose(new MadeUpHost(folder, 1).management(), "127.0.0.1").rails())
        .extracting(each -> each.name)
        .containsExactly("127.0.0.1");
  }

  @Test
  void aBridgeWithGuestsIsNoTunnel() {
    MadeUpHost host =
        new MadeUpHost(folder, 1)
            .ethernet("eth0", 10_000, 0)
            .ethernet("eth1", 10_000, 2)
            .software("vnet0")
            .net("vnet0", "tun_flags", "0x1002")
            .stacked("br0", "bridge", 1, "eth0", "vnet0");

    assertThat(shares(choose(host, "10.1.0.1"))).containsExactly("br0 50%", "eth1 50%");
  }

  @Test
  void aPeerIsReachedAtWhicheverAddressItShares() throws IOException {
    MadeUpHost both =
        new MadeUpHost(folder, 1)
            .roce("mlx5_0:1", "eth0", 10_000, 1)
            .stacked("eth0.7", "vlan", 7, "eth0");
    MadeUpHost vlanOnly =
        new MadeUpHost(folder, 2)
            .roce("mlx5_0:1", "eth0", 10_000, 0)
            .stacked("eth0.7", "vlan", 7, "eth0");
    Rail verbs = rail(choose(both, "10.1.0.1"), "mlx5_0:1");
    Advertisement heard =
        Advertisement.fromBytes(
            new Advertisement(new UUID(0, 1), "both", Map.of(verbs, 7400)).toBytes());

    assertThat(
            PathSelector.select(
                    choose(vlanOnly, "10.7.0.2").rails(), heard.rails(), settings(), Set.of())
                .active)
        .singleElement()
        .extracting(pair -> heard.addressOf(pair.remote))
        .hasToString("/10.7.0.1:7400");
  }

  @ParameterizedTest
  @CsvSource({"0, 4", "1, 16", "2, 4", "3, 16"})
  void aRoutedAddressGetsManyLinksOnlyIfTheirPortsAreHashed(String policy, int links) {
    MadeUpHost host =
        routed(1, 0, route("up0", "10.255.0.0/24"))
            .file("proc/sys/net/ipv4/fib_multipath_hash_policy", policy);

    assertThat(choose(host, "10.255.0.1").rails())
        .filteredOn(rail -> rail.name.equals("lo"))
        .extracting(rail -> rail.links)
        .containsExactly(links);
  }

  private MadeUpHost routed(int number, int networkOfUplink, String... routes) {
    return new MadeUpHost(folder, number)
        .management()
        .ethernet("up0", 25_000, networkOfUplink)
        .ethernet("up1", 25_000, 0)
        .address("lo", "10.255.0." + number + "/32")
        .file("proc/net/route", String.join("\n", routes));
  }

  /** As /proc/net/route shows one through a gateway. */
  private static String route(String nic, String target) {
    Cidr range = Cidr.parse(target);
    int address =
        ByteBuffer.wrap(range.address.getAddress()).order(ByteOrder.nativeOrder()).getInt();
    long mask = (1L << range.prefixLength) - 1;
    return "%s\t%08X\t0100000A\t0003\t0\t0\t0\t%08X\t0\t0\t0".formatted(nic, address, mask);
  }

  private static LocalRails choose(MadeUpHost host, String own, String... stated) {
    return LocalRails.choose(
        host.describe(),
        settings(stated),
        new ProcessFacts(0, Optional.of(Cidr.parse(own).address), false));
  }
}
