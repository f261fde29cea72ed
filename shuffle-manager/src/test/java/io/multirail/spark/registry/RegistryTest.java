package io.multirail.spark.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.spark.registry.Listings.News;
import io.multirail.wire.Advertisement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

final class RegistryTest {
  private final Registry registry = new Registry();
  private final Random random = new Random(1);

  @Test
  void twoThousandExecutorsOnFourRailsTakeUnderSixtyBytesEach() {
    List<Advertisement> all = new ArrayList<>();
    for (int id = 0; id < 2000; id++) {
      all.add(advertise(id));
    }

    byte[] answer = Messages.encode(registry.since(0).join());

    assertThat(answer.length).isLessThan(2000 * 60);
    assertThat(((News) Messages.decode(answer)).listingsAfter(0))
        .map(listing -> listing.advertisement().join())
        .isEqualTo(all);
  }

  @Test
  void onlyAPageThatHasChangedIsPackedAgain() {
    for (int id = 0; id < 2000; id++) {
      advertise(id);
    }
    List<byte[]> before = registry.since(0).join().pages;
    assertThat(registry.since(0).join().pages).containsExactlyElementsOf(before);

    advertise(2000);
    registry.remove("500");

    assertThat(registry.since(0).join().pages).filteredOn(p -> !before.contains(p)).hasSize(2);
  }

  @Test
  void theNewsAreWhatIsLiveAndLaterThanTheVersion() {
    for (int id = 0; id < 200; id++) {
      advertise(id);
    }
    int known = registry.since(0).join().version;
    assertThat(registry.since(known).join().pages).isEmpty();

    advertise(3);
    advertise(200);
    registry.publish(Listing.withoutRails("201", new Cause(Code.NO_RAILS, "every port is idle")));
    registry.remove("200");
    registry.remove("100");

    List<Listing> news = registry.since(known).join().listingsAfter(known);
    assertThat(news).map(listing -> listing.executorId).containsExactly("3", "201");
    assertThat(news.get(1).advertisement())
        .failsWithin(Duration.ZERO)
        .withThrowableThat()
        .withMessageContaining("every port is idle");
    assertThat(registry.since(0).join().listingsAfter(0))
        .map(listing -> listing.executorId)
        .hasSize(200)
        .doesNotHaveDuplicates()
        .doesNotContain("100", "200");
  }

  private Advertisement advertise(int id) {
    int host = random.nextInt(500);
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    for (int nic = 0; nic < 4; nic++) {
      String address = "10.%d.%d.%d/16".formatted(nic, host / 250, host % 250 + 1);
      ports.put(
          Rail.builder("eth" + nic, RailKind.TCP, Cidr.parse(address)).build(),
          32_768 + random.nextInt(28_000));
    }
    UUID process = new UUID(random.nextLong(), random.nextLong());
    Advertisement advertisement = new Advertisement(process, "executor " + id, ports);
    registry.publish(Listing.of("" + id, advertisement));
    return advertisement;
  }
}
