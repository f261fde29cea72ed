package io.multirail.lab.guest;

import static io.multirail.lab.guest.End.ROCE_1A;
import static io.multirail.lab.guest.End.ROCE_1B;
import static io.multirail.lab.guest.End.ROCE_2A;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Settings;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.lab.Await;
import io.multirail.security.Encryption;
import io.multirail.security.Security;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The job's addresses are under an IPsec policy, on a port that has Soft-RoCE. */
class IpsecCases {
  private static final int BYTES = 1 << 20;
  private static final long CHATTER_BYTES = 4096;
  private static final Security PLAIN = Security.withSecret("guest", new byte[] {1});

  @TempDir Path folder;
  private IpsecSite site;

  @BeforeEach
  void protect() {
    site = new IpsecSite(folder);
  }

  @AfterEach
  void lift() {
    site.close();
  }

  @Test
  void withNoSettingAllOfThePayloadIsUnderThePolicy() throws IOException {
    long rocePackets = ROCE_1A.receivedRocePackets();

    for (String include : List.of("", "10.77.1.0/24")) {
      assertThat(fetch(PLAIN, "include", include, include)).containsExactly("rail1a");
    }

    assertThat(site.encryptedBytes()).isGreaterThan(2 * BYTES);
    assertThat(site.capturedClearBytes()).isLessThan(CHATTER_BYTES);
    assertThat(ROCE_1A.receivedRocePackets()).isEqualTo(rocePackets);
  }

  @Test
  void withIncludeVerbsCarryDataAgain() throws IOException {
    long rocePackets = ROCE_2A.receivedRocePackets();

    assertThat(fetch(PLAIN, "include", "rxe2a", "rxe2b")).containsExactly(ROCE_2A.port());

    assertThat(ROCE_2A.receivedRocePackets() - rocePackets).isGreaterThan(BYTES / End.MTU);
    Await.until(
        "the capture shows them", End.PATIENCE, () -> site.capturedClearBytes() > BYTES / 8);
  }

  @Test
  void underTlsTheOtherNicsCarryDataAgain() throws IOException {
    // Each engine leaves the far ends to the other, as if they were on two hosts.
    assertThat(
            fetch(
                PLAIN.encrypted(new Encryption("the test", null, null)),
                "exclude",
                "rail?b",
                "rail?a"))
        .contains("rail2a");
  }

  /** Returns the fetcher's rails that brought something. */
  private static List<String> fetch(Security security, String key, String near, String far)
      throws IOException {
    try (Engine fetcher = builder(security, ROCE_1A, key, near).start();
        Engine server = builder(security, ROCE_1B, key, far).source(new TestBlocks()).start()) {
      List<String> ids = List.of(TestBlocks.inMemory(0, BYTES));
      Results results = new Results();
      fetcher.probe(server.advertisement()).join();
      fetcher.newSession().fetch(server.advertisement(), ids, results);
      results.expectAll(ids);
      return fetcher.status().rails.stream()
          .filter(rail -> rail.fetchedBytes > 0)
          .map(each -> each.name)
          .toList();
    }
  }

  private static EngineBuilder builder(Security security, End end, String key, String value) {
    return Engine.builder(Settings.of(Map.of(key, value)), security).ownHost(end.address());
  }
}
