package io.multirail.select;

import static io.multirail.select.Choices.choose;
import static io.multirail.select.Choices.settings;
import static io.multirail.select.Choices.shares;
import static io.multirail.select.Choices.standby;
import static io.multirail.select.Choices.verdict;
import static io.multirail.select.Choices.why;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.host.HostDescription;
import io.multirail.host.MadeUpHost;
import io.multirail.rail.RailState;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the settings steer the choice. */
class LocalRailsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          scheduler=weighted                      | mlx4_0:1 76%, mlx4_0:2 24%
          ib.bandwidth=40960 roce.bandwidth=10240 | mlx4_0:1 80%, mlx4_0:2 20%
          roce.exclusivity=512                    | mlx4_0:1 100%
          rail.mlx4_0:1.exclusivity=512           | mlx4_0:2 100%
          rail.eth2.bandwidth=32g roce.bandwidth=1 | mlx4_0:1 50%, mlx4_0:2 50%
          tcp.exclusivity=1024                    | mlx4_0:1 74%, mlx4_0:2 23%, eno1 2%
          tcp.exclusivity=1024 kinds=^roce exclude=eno1 | mlx4_0:1 76%, eth2 24%
          kinds=tcp                               | eth2 24%, ib0 76%
          kinds=tcp maxSpeedRatio=32              | eno1 2%, eth2 23%, ib0 74%
          kinds=tcp rail.eno1.bandwidth=1g        | eno1 2%, eth2 23%, ib0 74%
          include=MLX4_0 exclude=mlx4_0:1         | mlx4_0:2 100%
          include=10.1.0.0/16                     | mlx4_0:1 100%
          include=10.2.*                          | mlx4_0:2 100%
          exclude=*:*                             | eno1 100%
          include=127.0.0.2,127.0.0.3             | 127.0.0.2 50%, 127.0.0.3 50%
          include=lo,127.0.0.1                    | lo 100%
          """)
  void settingsGiveShares(String settings, String shares) {
    LocalRails choice = choose(MadeUpHost.dualPersonality(folder, 1), settings.split(" "));

    assertThat(String.join(", ", shares(choice))).isEqualTo(shares);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "scheduler=adaptive",
        "kinds=tcp",
        "kinds=ib",
        "roce.exclusivity=512",
        "rail.mlx4_0:2.exclusivity=5",
        "include=eno1",
        "include=mlx4_0:1",
        "exclude=eth2,eno1"
      })
  void everyAdvisedSettingChangesThePortsVerdict(String setting) {
    MadeUpHost host = MadeUpHost.dualPersonality(folder, 1);
    List<Verdict> advised =
        choose(host, setting).verdicts.stream().filter(v -> !v.reason.remedy.isEmpty()).toList();

    assertThat(advised).isNotEmpty();
    for (Verdict before : advised) {
      Verdict after = verdict(choose(host, setting, before.reason.remedy), before.name());
      assertThat(after.reason.text()).as("%s", before).isNotEqualTo(before.reason.text());
      if (before.state == RailState.STANDBY) {
        assertThat(after.state).as("%s", before).isEqualTo(RailState.USED);
      }
    }
  }

  @Test
  void namesThatMatchNothingAreReported() {
    LocalRails choice =
        choose(
            MadeUpHost.dualPersonality(folder, 1),
            "include=ib0,eth7",
            "exclude=172.16.0.0/12",
            "rail.ib9.latency=1",
            "pairs=a=b");

    assertThat(choice.warnings())
        .containsExactly(
            "include=eth7 matches nothing on node1",
            "exclude=172.16.0.0/12 matches nothing on node1",
            "rail.ib9 names no port of node1, so it has no effect there",
            "pairs=a=b names no rail of node1");
  }

  @Test
  void nearestPicksThePinnedSocketsCardAndCallsTheOthersTooFar() {
    LocalRails choice = choose(MadeUpHost.fourSockets(folder, 1, "16-19,22"), "locality=nearest");

    assertThat(shares(choice)).containsExactly("mlx5_2:1 100%");
    assertThat(standby(choice)).containsExactly("eno1", "ib2");
    assertThat(List.of("mlx5_0:1", "mlx5_1:1", "mlx5_3:1"))
        .allSatisfy(name -> assertThat(why(choice, name)).startsWith("too far"));
  }

  @Test
  void nearestLeavesAnUnpinnedProcessEveryCard() {
    assertThat(shares(choose(MadeUpHost.fourSockets(folder, 1, "0-31"), "locality=nearest")))
        .hasSize(4);
  }

  @Test
  void aNearManagementNicDoesNotOustAFarFastCard() {
    MadeUpHost host = MadeUpHost.fourSockets(folder, 1, "0-7").net("eno1", "device/numa_node", "0");

    assertThat(shares(choose(host, "locality=nearest", "include=eno1,mlx5_3")))
        .containsExactly("mlx5_3:1 100%");
  }

  @Test
  void preferUsesEveryCardAndTheNearestForSmallTransfers() {
    MadeUpHost host = MadeUpHost.fourSockets(folder, 1, "8-15");

    assertThat(choose(host, "kinds=ib").rails())
        .extracting(each -> each.latencyMicros)
        .containsExactly(5, 4, 5, 5);
    assertThat(choose(host, "kinds=ib", "locality=ignore").rails())
        .extracting(each -> each.latencyMicros)
        .containsExactly(4, 4, 4, 4);
  }

  @Test
  void rotateGivesFourExecutorsFourCards() {
    HostDescription host = MadeUpHost.fourSockets(folder, 1, "0-31").describe();

    assertThat(
            Stream.of(4, 5, 6, 7)
                .flatMap(
                    n ->
                        shares(
                            LocalRails.choose(
                                host,
                                settings("locality=rotate"),
                                new ProcessFacts(n, Optional.empty(), false)))
                            .stream()))
        .containsExactly("mlx5_0:1 100%", "mlx5_1:1 100%", "mlx5_2:1 100%", "mlx5_3:1 100%");
  }

  @Test
  void linksFollowTheSpeedUnlessStated() {
    MadeUpHost host =
        new MadeUpHost(folder, 1)
            .ethernet("a", 10_000, 1)
            .ethernet("b", 25_000, 2)
            .ethernet("c", 100_000, 3);

    assertThat(choose(host).rails()).extracting(each -> each.links).containsExactly(2, 2, 4);
    assertThat(choose(host, "tcp.links=3").rails())
        .extracting(each -> each.links)
        .containsExactly(3, 3, 3);
  }
}
