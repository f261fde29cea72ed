package io.multirail.cli.peers;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.locate.AdvertisementPort;
import io.multirail.locate.ServerFacts;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailPair;
import io.multirail.status.PathStatus;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class PeerComparisonTest {
  private final List<SurveyedPeer> peers = new ArrayList<>();

  @Test
  void namesThePeersThatDifferFromMost() throws IOException {
    for (int i = 0; i < 4; i++) {
      add("sound" + i, true, 9000, 400, 40);
    }
    add("short", true, 9000, 400);
    add("small-frames", true, 1500, 400, 40);
    add("slow", true, 9000, 150, 40);
    add("old", false, 9000, 400, 40);

    assertThat(
            PeerComparison.among(peers, new PeerOptions()).stream()
                .map(odd -> odd.peer + " " + odd.check)
                .distinct())
        .containsExactly(
            "short missing-rail", "small-frames odd-mtu", "slow slow-rail", "old odd-version");
  }

  @Test
  void aPeerAloneIsHeldToItsOtherRailsAndToTheDemands() throws IOException {
    add("only", true, 9000, 400, 100, 4);
    PeerOptions demands = new PeerOptions();
    demands.minRails = 4;
    demands.minMbps = 504;

    assertThat(PeerComparison.among(peers, demands))
        .satisfiesExactly(
            odd -> assertThat(odd.detail).contains("eth2", "carries 4 Mbit/s"),
            odd -> assertThat(odd.check).isEqualTo("min-rails"));
  }

  /** Its facts come through a real port. */
  private void add(String name, boolean current, int mtu, long... mbps) throws IOException {
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    for (int i = 0; i < mbps.length; i++) {
      ports.put(
          Rail.builder("eth" + i, RailKind.TCP, Cidr.parse("10." + i + ".0.2/24")).mtu(mtu).build(),
          1);
    }
    Advertisement rails = new Advertisement(UUID.randomUUID(), name, ports);
    SurveyedPeer peer =
        new SurveyedPeer(
            name, ask(new ServerFacts(rails, current ? "0.2.0" : "0.1.0", List.of(), false)));
    peer.paths =
        ports.keySet().stream()
            .map(
                rail ->
                    PathStatus.working(
                        new RailPair(
                            rail.at(new Cidr(Cidr.flipBit(rail.address(), 0), 24)).build(), rail),
                        true))
            .toList();
    for (int i = 0; i < mbps.length; i++) {
      peer.mbps.put(peer.paths.get(i).pair, mbps[i]);
    }
    peers.add(peer);
  }

  private static ServerFacts ask(ServerFacts facts) throws IOException {
    try (AdvertisementPort port =
        new AdvertisementPort(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), () -> facts)) {
      return PeerAddress.ask("127.0.0.1", port.port());
    }
  }
}
