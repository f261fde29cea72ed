package io.multirail.select;

import static io.multirail.select.Choices.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cause;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailPair;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PathSelectorTest {
  private final Set<RailPair> failed = new LinkedHashSet<>();

  @Test
  void railsPairBySubnetWhateverTheirNames() {
    List<Rail> here = List.of(tcp("a", "10.1.0.1"), tcp("b", "10.2.0.1"));
    List<Rail> there = List.of(tcp("a", "10.2.0.2"), tcp("b", "10.1.0.2"));

    assertThat(select(here, there).active).hasToString("[a -> b, b -> a]");
  }

  @Test
  void aFailedRailDoesNotStealAWorkingOnesPartner() {
    List<Rail> here = List.of(tcp("a", "10.1.0.1"), tcp("b", "10.1.0.2"));
    List<Rail> there = List.of(tcp("x", "10.1.0.3"), tcp("y", "10.1.0.4"));

    failed.add(select(here, there).active.get(0));
    assertThat(select(here, there).active).hasToString("[b -> y]");
    assertThat(select(here, there).leftOut.values())
        .map(Cause::text)
        .contains("its path to x failed");

    failed.addAll(select(here, there).active);
    assertThat(select(here, there).active).hasToString("[a -> y, b -> x]");
  }

  @Test
  void processesOfOneHostMeetOnTheSamePorts() {
    Rail a = tcp("a", "127.0.0.2");
    Rail b = tcp("b", "127.0.0.3");

    assertThat(select(List.of(a, b), List.of(b, a)).active).hasToString("[a -> a, b -> b]");
  }

  @Test
  void hopelessPairsAreNotProposed() {
    List<Rail> here =
        List.of(tcp("lo", "127.0.0.1"), tcp("v6", "fd00::1"), verbs("rxe", "eth0", "10.1.0.1"));
    List<Rail> there =
        List.of(
            tcp("eth0", "10.1.0.2"),
            Rail.builder("siw", RailKind.IWARP, Cidr.parse("10.1.0.2/24")).build());

    PathSelection selection = select(here, there);

    assertThat(selection.active).isEmpty();
    assertThat(selection.leftOut.values())
        .hasSize(3)
        .map(Cause::text)
        .contains("the peer has no roce rail");
  }

  @Test
  void pairsForceTheWiringInBothDirectionsAndLeaveOtherPortsAlone() {
    List<Rail> rails =
        List.of(
            verbs("m:1", "ib0", "10.1.0.1"),
            verbs("m:2", "ib1", "10.2.0.1"),
            tcp("eth0", "10.3.0.1"));

    PathSelection selection = select(rails, rails, "pairs=m:1 = ib1");

    assertThat(selection.active).hasToString("[m:1 -> m:2, m:2 -> m:1]");
    assertThat(selection.standby()).hasToString("[eth0 -> eth0]");
    failed.addAll(selection.active);
    assertThat(select(rails, rails, "pairs=m:1=m:2").active).hasToString("[eth0 -> eth0]");
  }

  @Test
  void tcpInTheTopTierStripesOnItsOwnPortAndStandsInOnAVerbsPort() {
    List<Rail> rails = new ArrayList<>();
    for (int n = 1; n <= 3; n++) {
      if (n < 3) {
        rails.add(verbs("rxe" + n, "eth" + n, "10." + n + ".0.1"));
      }
      rails.add(
          Rail.builder("eth" + n, RailKind.TCP, Cidr.parse("10." + n + ".0.1/24"))
              .port("rxe" + n)
              .exclusivity(1024, true)
              .build());
    }

    assertThat(select(rails, rails).active)
        .hasToString("[rxe1 -> rxe1, rxe2 -> rxe2, eth3 -> eth3]");
    assertThat(select(rails, rails).standby()).hasToString("[eth1 -> eth1, eth2 -> eth2]");
    failed.add(select(rails, rails).active.get(0));
    assertThat(select(rails, rails).active)
        .hasToString("[rxe2 -> rxe2, eth1 -> eth1, eth3 -> eth3]");
  }

  @Test
  void aFarSlowerRailStandsByUntilTheFastOneFails() {
    List<Rail> rails =
        List.of(detected("slow", "10.1.0.1", 1000), detected("fast", "10.2.0.1", 25_000));

    assertThat(select(rails, rails).active).hasToString("[fast -> fast]");
    assertThat(select(rails, rails).standby()).hasToString("[slow -> slow]");
    failed.addAll(select(rails, rails).active);
    assertThat(select(rails, rails).active).hasToString("[slow -> slow]");
  }

  @Test
  void inOneSubnetFastPairsWithFastAndAPathHasItsSlowerEndsBandwidth() {
    List<Rail> here =
        List.of(detected("a", "10.1.0.1", 10_000), detected("b", "10.1.0.2", 100_000));
    List<Rail> there =
        List.of(detected("x", "10.1.0.3", 40_000), detected("y", "10.1.0.4", 25_000));

    assertThat(select(here, there).active)
        .extracting(RailPair::bandwidthMbps)
        .containsExactly(40_000, 10_000);
  }

  private PathSelection select(List<Rail> here, List<Rail> there, String... settings) {
    return PathSelector.select(here, there, settings(settings), failed);
  }

  private static Rail tcp(String name, String address) {
    return Rail.builder(name, RailKind.TCP, Cidr.parse(address + "/24")).build();
  }

  private static Rail verbs(String name, String nic, String address) {
    return Rail.builder(name, RailKind.ROCE, Cidr.parse(address + "/24"))
        .interfaceName(nic)
        .build();
  }

  private static Rail detected(String name, String address, int mbps) {
    return Rail.builder(name, RailKind.TCP, Cidr.parse(address + "/24"))
        .bandwidth(mbps, BandwidthSource.DETECTED)
        .build();
  }
}
