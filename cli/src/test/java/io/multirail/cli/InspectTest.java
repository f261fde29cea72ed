package io.multirail.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import io.multirail.cli.host.Snapshot;
import io.multirail.cli.output.Output;
import io.multirail.host.MadeUpHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InspectTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "'', 76% +used, 24% +used",
    "-s ib.bandwidth=40960 --conf spark.shuffle.multirail.roce.bandwidth=10240, 80% +used, 20% +used",
    "-s roce.exclusivity=512, 100% +used, 0% +standby .*to use it, set .*exclusivity=1024"
  })
  void explainShowsTheSplitOfQdrBesideRoce(String settings, String ib, String roce)
      throws IOException {
    Run run = Run.of("explain %s %s %s", settings, dualPersonality(1), dualPersonality(2));

    assertThat(run.out())
        .startsWith("node1 fetches from node2")
        .containsPattern("mlx4_0:1 +mlx4_0:1 +ib .* " + ib)
        .containsPattern("mlx4_0:2 +mlx4_0:2 +roce .* " + roce);
  }

  @Test
  void explainFailsWhereThereIsNoPathAndSaysWhy() throws IOException {
    Path plain = Run.save(new MadeUpHost(folder, 2).management(), folder);

    Run run = Run.of("explain %s %s -s kinds=ib --json", dualPersonality(1), plain);

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.rows("unused", "host", "name", "reason"))
        .contains("node1 mlx4_0:1 the peer has no ib rail");
  }

  @Test
  void railsGivesEachValuesSource() throws IOException {
    Path conf =
        Files.writeString(
            folder.resolve("spark-defaults.conf"),
            "spark.master yarn\nspark.shuffle.multirail.roce.bandwidth 8g\n");

    Run run = Run.of("rails --snapshot %s -f %s --json", dualPersonality(1), conf);

    assertThat(run.rows("ports", "name", "state", "expectedShare", "bandwidthSource"))
        .startsWith(
            "mlx4_0:1 used 0.8 detected",
            "mlx4_0:2 used 0.2 roce.bandwidth in " + conf + " line 2");
  }

  @Test
  void railsStandsForAnyExecutorUnderRotate() throws IOException {
    Path host = Run.save(MadeUpHost.fourSockets(folder, 1, "0-31"), folder);

    assertThat(Run.of("rails --snapshot %s -s locality=rotate --executor 3", host).out())
        .containsPattern("mlx5_3:1 .* 3 .* 100% +used");
  }

  @Test
  void aSnapshotOfThisHostKeepsItsHostFileAndGivesTheSameRails() throws IOException {
    Path hostFile = Files.writeString(folder.resolve("host.conf"), "include=127.0.0.2");
    Path saved = folder.resolve("a.json");

    assertThat(Run.of("snapshot %s -s hostFile=%s", saved, hostFile).exitCode()).isZero();

    assertThat(Run.of("rails --snapshot %s", saved))
        .isEqualTo(Run.of("rails -s hostFile=%s", hostFile));
    assertThat(Run.of("explain %s %s --json", saved, saved).rows("paths", "local", "remote"))
        .containsExactly("127.0.0.2 127.0.0.2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "[]",
        "{\"formatVersion\":",
        "{\"formatVersion\":2}",
        "{\"formatVersion\":1,\"facts\":null}",
        "{\"formatVersion\":1,\"addresses\":{\"eth0\":[null]}}",
        "{\"formatVersion\":1,\"addresses\":{\"eth0\":[\"somewhere\"]}}"
      })
  void aDamagedSnapshotIsRefusedInOneLine(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("a.json"), text);

    Run run = Run.of("rails --snapshot %s", file);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(file + " is not a snapshot").hasLineCount(1);
  }

  @Test
  void aHostsNameCannotDriveTheTerminal() throws IOException {
    Path host =
        Run.save(new MadeUpHost(folder, 1).file("proc/sys/kernel/hostname", "a\033[2J"), folder);

    assertThat(Run.of("rails --snapshot %s", host).out()).contains("a?[2J");
  }

  private Path dualPersonality(int number) throws IOException {
    return Run.save(MadeUpHost.dualPersonality(folder, number), folder);
  }

  @Test
  void aSnapshotOfCommit49ccbc1OpensWhole() throws IOException {
    Path saved = Path.of("src/test/resources/snapshot-49ccbc1.json");

    assertThat(
            JsonParser.parseString(Output.toJson(Snapshot.read(saved))).getAsJsonObject().asMap())
        .containsAllEntriesOf(
            JsonParser.parseString(Files.readString(saved)).getAsJsonObject().asMap());
    assertThat(
            Run.of("rails --snapshot %s --json", saved)
                .rows("ports", "name", "state", "bandwidthMbps"))
        .contains("eth0 used 10000", "eth1 used 25000");
  }
}
