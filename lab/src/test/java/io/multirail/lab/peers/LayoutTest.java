package io.multirail.lab.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.lab.LabException;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.wire.Advertisement;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutTest {
  @ParameterizedTest
  @CsvSource({"30,8,8,64", "1000,8,8,64", "1000,64,8,8", "1000,1024,1,4", "2000,1024,1,2"})
  void theFilesFitInFourGib(int peers, int blockKib, int maps, int reducers) {
    Layout layout = new Layout(peers, blockKib);

    assertThat(layout.mapsPerPeer).isEqualTo(maps);
    assertThat(layout.reducers).isEqualTo(reducers);
  }

  @ParameterizedTest
  @CsvSource({"0,8", "30,0", "30,4194304", "3000,1024"})
  void impossibleShapesAreRefused(int peers, int blockKib) {
    assertThatThrownBy(() -> new Layout(peers, blockKib)).isInstanceOf(LabException.class);
  }

  @Test
  void bothContendersCanTellThePeersApart() {
    Rail rail = Rail.builder("lo", RailKind.TCP, Cidr.parse("127.0.0.1/8")).build();
    Advertisement service = new Advertisement(UUID.randomUUID(), "service", Map.of(rail, 7400));

    assertThat(IntStream.range(0, 1000).mapToObj(Service::addressOf)).doesNotHaveDuplicates();
    assertThat(IntStream.range(0, 1000).mapToObj(peer -> Aliases.of(service, peer)))
        .doesNotHaveDuplicates()
        .allMatch(peer -> peer.addressOf(peer.rails().get(0)).equals(service.addressOf(rail)));
  }
}
