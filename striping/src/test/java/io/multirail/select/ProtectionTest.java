package io.multirail.select;

import static io.multirail.select.Choices.settings;
import static io.multirail.select.Choices.why;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.host.HostDescription;
import io.multirail.host.MadeUpHost;
import io.multirail.host.NeighbourRoutes;
import io.multirail.host.Route;
import io.multirail.host.RouteLookup;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import io.multirail.rail.Egress;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rule that payload is protected at least as well as the job's own traffic. */
class ProtectionTest {
  private static final InetAddress OWN = Cidr.parse("10.1.0.1").address;

  @TempDir Path folder;

  /** Sends what is in the range by that interface, and all else by eth0. */
  private record Kernel(String range, String interfaceName, IntPredicate ipsecPorts)
      implements RouteLookup {
    @Override
    public Route route(InetAddress from, InetSocketAddress to, int interfaceIndex) {
      return new Route(Route.Kind.ON_LINK, covers(to) ? interfaceName : "eth0", OWN, 1500);
    }

    @Override
    public boolean isUnderIpsec(Route route, InetSocketAddress to) {
      return covers(to) && ipsecPorts.test(to.getPort());
    }

    private boolean covers(InetSocketAddress to) {
      return Cidr.parse(range).contains(to.getAddress());
    }
  }

  private static final Kernel PLAIN = new Kernel("0.0.0.0/0", "eth0", port -> false);
  private static final Kernel WIREGUARD = new Kernel("10.1.0.0/24", "wg0", port -> false);
  private static final Kernel IPSEC = new Kernel("10.1.0.0/24", "eth0", port -> true);

  @Test
  void privateNicsStripeWithNoSetting() throws IOException {
    assertThat(addresses(choose(host(1), PLAIN)))
        .containsExactly("mlx5_0:1 10.1.0.1", "eth0 10.1.0.1", "eth1 10.2.0.1");
  }

  @Test
  void aRouteIntoATunnelOrAPolicyLeavesOnlyTheJobsAddress() throws IOException {
    for (Kernel kernel : List.of(WIREGUARD, IPSEC)) {
      assertThat(addresses(choose(host(1), kernel))).containsExactly("eth0 10.1.0.1");
      assertThat(addresses(choose(host(1), kernel, "include=*"))).containsExactly("eth0 10.1.0.1");
      assertThat(addresses(choose(host(1), kernel, "include=*,eth1")))
          .containsExactly("eth0 10.1.0.1", "eth1 10.2.0.1");
    }
    assertThat(why(choose(host(1), WIREGUARD), "eth1"))
        .contains("held back", "tunnel wg0", "include=*,eth1");
    assertThat(why(choose(host(1), IPSEC), "mlx5_0:1")).contains("IPsec", "include=*,mlx5_0:1");
  }

  @Test
  void aHostRouteInAnyTableIsFound() throws IOException {
    MadeUpHost host =
        host(1).file("proc/net/fib_trie", "Id 100:\n  |-- 10.1.0.77\n     /32 link UNICAST");

    assertThat(addresses(choose(host, new Kernel("10.1.0.77", "wg0", port -> false))))
        .containsExactly("eth0 10.1.0.1");
  }

  @Test
  void includingTheJobsSubnetAllowsNeitherVerbsNorLinkLocalAddresses() throws IOException {
    MadeUpHost host =
        host(1)
            .ethernet("eth2", 10_000, 0)
            .address("eth2", "10.1.0.101/24")
            .file("proc/sys/net/ipv4/conf/all/arp_ignore", "0");

    assertThat(addresses(choose(host, IPSEC, "include=10.1.0.0/24")))
        .containsExactly("eth0 10.1.0.1");
    assertThat(addresses(choose(host, PLAIN, "include=10.1.0.0/24")))
        .anyMatch(each -> each.contains("fe80"));
  }

  @Test
  void publicAddressesStayIdleBesideAPrivateJob() throws IOException {
    MadeUpHost host =
        host(1)
            .ethernet("wan", 10_000, 0)
            .address("wan", "203.0.113.1/24")
            .address("eth1", "2001:db8::1/64");

    assertThat(addresses(choose(host, PLAIN))).noneMatch(each -> each.contains(" 20"));
    assertThat(
            addresses(
                LocalRails.choose(
                    host.describe(), settings(), new ProcessFacts(0, Optional.empty(), false))))
        .noneMatch(each -> each.contains(" 20"));
    assertThat(why(choose(host, PLAIN), "wan")).contains("public address", "include=*,wan");
    assertThat(addresses(choose(host, PLAIN, "include=*,wan"))).contains("wan 203.0.113.1");
    ProcessFacts inPublic =
        new ProcessFacts(0, Optional.of(Cidr.parse("203.0.113.1").address), false);
    assertThat(addresses(LocalRails.choose(host.describe(), settings(), inPublic)))
        .contains("wan 203.0.113.1", "eth1 2001:db8:0:0:0:0:0:1");
  }

  @Test
  void encryptedRailsNeedNoProtection() throws IOException {
    MadeUpHost host = host(1).ethernet("wan", 10_000, 0).address("wan", "203.0.113.1/24");
    ProcessFacts process = new ProcessFacts(0, Optional.of(OWN), true);

    assertThat(addresses(LocalRails.choose(surveyed(host, WIREGUARD), settings(), process)))
        .contains("eth1 10.2.0.1", "wan 203.0.113.1");
  }

  @Test
  void aBondOverMacsecAGretapAndAPodsFirstNetworkKeepTheData() throws IOException {
    MadeUpHost bonded =
        new MadeUpHost(folder, 1)
            .ethernet("p0", 10_000, 0)
            .ethernet("p1", 10_000, 0)
            .stacked("sec0", "macsec", 0, "p0")
            .stacked("sec1", "macsec", 0, "p1")
            .bond("eth0", "802.3ad 4", 1, "sec0", "sec1");
    MadeUpHost gretap = new MadeUpHost(folder, 1).software("eth0").address("eth0", "10.1.0.1/24");

    HostDescription pod =
        host(1).describe().with(Map.of("proc/self/environ/KUBERNETES_SERVICE_HOST", ""));

    for (HostDescription host :
        List.of(
            bonded.ethernet("eth1", 10_000, 2).describe(),
            gretap
                .ethernet("eth1", 10_000, 2)
                .describe()
                .with(Map.of("sys/class/net/eth0/kind", "gretap")),
            pod)) {
      ProcessFacts process = new ProcessFacts(0, Optional.of(OWN), false);
      assertThat(addresses(LocalRails.choose(host, settings(), process)))
          .containsExactly("eth0 10.1.0.1");
      assertThat(addresses(LocalRails.choose(host, settings("include=eth1"), process)))
          .containsExactly("eth1 10.2.0.1");
    }
  }

  @Test
  void aProcessThatCannotLookUpRoutesKeepsToTheJobsWay() throws IOException {
    RouteLookup mute =
        new RouteLookup() {
          @Override
          public Route route(InetAddress from, InetSocketAddress to, int interfaceIndex)
              throws IOException {
            throw new UnavailableException("no library");
          }

          @Override
          public boolean isUnderIpsec(Route route, InetSocketAddress to) {
            return false;
          }
        };

    assertThat(why(choose(host(1), mute), "eth1")).contains("no library", "include=*,eth1");
  }

  @Test
  void onlyThePeersBehindATunnelAreKeptToIt() throws IOException {
    Kernel kernel = new Kernel("10.1.7.0/24", "wg0", port -> false);
    LocalRails here = choose(host(1), kernel);

    assertThat(paths(here, "10.1.0.2", kernel).active).hasSize(2);
    PathSelection far = paths(here, "10.1.7.2", kernel);
    assertThat(far.active).hasToString("[eth0 -> eth0]");
    assertThat(far.standby()).isEmpty();
    assertThat(far.leftOut.values())
        .filteredOn(reason -> reason.code == Code.HELD_BACK)
        .hasSize(1)
        .allMatch(reason -> reason.remedy.equals("include=*,eth1"));
    assertThat(passage(here, "10.1.7.2", kernel).egress(far.active.get(0), 7400, kernel))
        .isEqualTo(Egress.ORDINARY);
    assertThat(paths(choose(host(1), kernel, "include=*,eth1"), "10.1.7.2", kernel).active)
        .hasSize(2);
  }

  @Test
  void aPolicyForTheJobsTcpPortAloneLeavesNoPath() throws IOException {
    Kernel kernel = new Kernel("10.1.0.0/24", "eth0", port -> port == 7337);

    assertThat(paths(choose(host(1), kernel), "10.1.0.2", kernel).active).isEmpty();
  }

  @Test
  void whatWasKnownHoldsWhileThereIsNoRoute() throws IOException {
    LocalRails here = choose(host(1), PLAIN);
    InetSocketAddress peer = new InetSocketAddress("10.1.0.2", 7337);
    RouteLookup noRoutes =
        new RouteLookup() {
          @Override
          public Route route(InetAddress from, InetSocketAddress to, int interfaceIndex) {
            return Route.NONE;
          }

          @Override
          public boolean isUnderIpsec(Route route, InetSocketAddress to) {
            return false;
          }
        };

    assertThat(
            here.protection
                .towards(peer, any -> 7400, noRoutes, passage(here, "10.1.0.2", IPSEC))
                .isGuarded())
        .isTrue();
  }

  private static PeerProtection passage(LocalRails here, String peer, RouteLookup kernel) {
    return here.protection.towards(
        new InetSocketAddress(peer, 7337), any -> 7400, kernel, PeerProtection.OPEN);
  }

  private static PathSelection paths(LocalRails here, String peer, RouteLookup kernel) {
    List<Rail> there =
        List.of(
            Rail.builder("eth0", RailKind.TCP, Cidr.parse(peer + "/24")).own(true).build(),
            Rail.builder("eth1", RailKind.TCP, Cidr.parse("10.2.0.2/24")).build());
    return PathSelector.select(
        here.rails(), there, settings(), Set.of(), passage(here, peer, kernel));
  }

  private MadeUpHost host(int number) {
    return new MadeUpHost(folder, number)
        .roce("mlx5_0:1", "eth0", 10_000, 1)
        .ethernet("eth1", 10_000, 2)
        .software("wg0")
        .net("wg0", "type", "65534");
  }

  private static HostDescription surveyed(MadeUpHost host, RouteLookup kernel) throws IOException {
    HostDescription described = host.describe();
    return described.with(NeighbourRoutes.survey(described, OWN, List.of(), kernel));
  }

  private static LocalRails choose(MadeUpHost host, RouteLookup kernel, String... stated)
      throws IOException {
    return LocalRails.choose(
        surveyed(host, kernel), settings(stated), new ProcessFacts(0, Optional.of(OWN), false));
  }

  private static List<String> addresses(LocalRails choice) {
    return choice.rails().stream()
        .flatMap(rail -> rail.atEachAddress().stream())
        .map(rail -> rail.name + " " + rail.address().getHostAddress())
        .toList();
  }
}
