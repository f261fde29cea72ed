package io.multirail.sim;

import static io.multirail.sim.SimClock.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.block.FetchSession;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.rail.RailState;
import io.multirail.sim.SimCluster.Cable;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An engine that runs for weeks holds only what is alive. */
class LongLifeSimulationTest {
  private static final String BLOCK = TestBlocks.inMemory(0, 100);

  @TempDir Path folder;

  @Test
  void aFetcherRetainsNoMoreAfterThirtyThousandPeersThanAfterThreeThousand() {
    SimCluster cluster =
        new SimCluster(
            new Random(1),
            Map.of(),
            List.of(Cable.of(1000), Cable.of(1000)),
            200,
            16 << 20,
            folder);

    comeAndGo(cluster, 3_000);
    long early = retainedBytes();
    comeAndGo(cluster, 27_000);
    long growth = retainedBytes() - early;

    System.out.println("A fetcher grew by " + growth + " bytes");
    assertThat(growth).isLessThan(5 << 20);
    assertThat(cluster.loads().values())
        .allMatch(rail -> rail.fetchedBytes > 0 && rail.failovers == 0);
  }

  @Test
  void interfacesThatComeAndGoLeaveOnlyTheLatestThatCarriedData() {
    SimNetwork network = new SimNetwork(new Random(1), 100, 100);
    SimEngine a = network.addHost().start(folder);
    SimEngine b = network.addHost().start(folder);
    String name = "eth1";
    for (int i = 0; i < 200; i++) {
      a.host.nics.remove(name);
      name = "net" + i;
      a.host.plug(name, a.host.addressOn(1));
      network.run(10 * SECONDS);
      if (i >= 175) {
        a.fetch(b, TestBlocks.inMemory(0, 3 << 20));
        b.fetch(a, TestBlocks.inMemory(0, 3 << 20));
        assertThat(List.of(a.rail(name).fetchedBytes, a.rail(name).servedBytes))
            .as("%s", a.engine.status())
            .doesNotContain(0L);
      }
      if (i == 174) {
        network.run(35 * SECONDS);
        assertThat(a.engine.status().rails)
            .filteredOn(rail -> rail.name.matches("(eth|net).*"))
            .extracting("name")
            .containsExactly("eth0", name);
      }
    }

    assertThat(a.engine.status().rails)
        .hasSizeLessThan(22)
        .filteredOn(rail -> rail.state != RailState.IDLE)
        .hasSize(2);
  }

  /** Two a second, each fetched from once. */
  private static void comeAndGo(SimCluster cluster, int peers) {
    for (int i = 0; i < peers; i++) {
      Results results = new Results();
      try (FetchSession session = cluster.fetcher.newSession()) {
        session.fetch(cluster.replaceOldestNode().address, List.of(BLOCK), results);
        cluster.clock.run(Duration.ofMillis(500));
      }
      results.expectAll(List.of(BLOCK));
      if (i % 20 == 0) {
        cluster.fetcher.checkSomePeers();
      }
    }
  }

  private static long retainedBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
