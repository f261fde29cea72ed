package io.multirail.cli.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.locate.AdvertisementPort;
import io.multirail.locate.ServerFacts;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.status.PathStatus;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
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

  /** Its facts come through a real port, and an old one's have no more than the advertisement. */
  private void add(String name, boolean current, int mtu, long... mbps) throws IOException {
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    for (int i = 0; i < mbps.length; i++) {
      ports.put(Rail.builder("eth" + i, RailKind.TCP, "10." + i + ".0.2/24").mtu(mtu).build(), 1);
    }
    Advertisement rails = new Advertisement(UUID.randomUUID(), name, ports);
    SurveyedPeer peer = new SurveyedPeer(name, current ? askCurrent(rails) : askReleased(rails));
    peer.paths =
        ports.keySet().stream()
            .map(rail -> new PathStatus(new RailPair(rail, rail), RailState.USED, ""))
            .toList();
    for (int i = 0; i < mbps.length; i++) {
      peer.mbps.put(peer.paths.get(i).pair(), mbps[i]);
    }
    peers.add(peer);
  }

  private static ServerFacts askCurrent(Advertisement rails) throws IOException {
    try (AdvertisementPort port =
        new AdvertisementPort(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), rails)) {
      return PeerAddress.askForFacts("127.0.0.1", port.port());
    }
  }

  private static ServerFacts askReleased(Advertisement rails) throws IOException {
    byte[] body = rails.toBytes();
    try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      new Thread(
              () -> {
                try (var asker = port.accept()) {
                  asker
                      .getOutputStream()
                      .write(
                          ByteBuffer.allocate(8 + body.length)
                              .put("MRAD".getBytes(UTF_8))
                              .putInt(body.length)
                              .put(body)
                              .array());
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              })
          .start();
      return PeerAddress.askForFacts("127.0.0.1", port.getLocalPort());
    }
  }
}
