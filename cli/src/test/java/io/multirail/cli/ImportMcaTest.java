package io.multirail.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.multirail.host.MadeUpHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportMcaTest {
  private static final String CLEAN =
      """
      kinds=ib,roce,iwarp
      rail.mlx4_0\\:1.bandwidth=40960
      # Not carried over: pml = ob1 (not a parameter of the tcp or openib BTL)
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "btl = openib,self\nbtl_openib_bandwidth_mlx4_0:1 = 40960\npml = ob1\n",
        "\ufeff# site\r\n BTL=\"OpenIB, self\"  # fast\r\n\r\nBTL_OPENIB_BANDWIDTH_MLX4_0:1\t=\t'40960' \r\nPML=ob1",
        "#!/bin/sh\nexport OMPI_MCA_btl=^tcp\nOMPI_MCA_btl_openib_bandwidth_mlx4_0:1=40960\nOMPI_MCA_pml='ob1'",
        "$ mpirun -np 64 --hostfile h \\\n  --mca btl\n openib,\n self --bind-to core \\\r\n -x OMPI_MCA_btl_openib_bandwidth_mlx4_0:1=40960 --mca pml ob1 ./app -n 3 # --mca btl tcp",
        "--mca btl tcp -mca btl \"openib\" \\\n--mca btl_openib_bandwidth_mlx4_0:1 40960\n--mca pml ob1"
      })
  void aFileAsPeopleSaveItEqualsACleanOne(String text) throws IOException {
    Run run = Run.of("import-mca %s", Files.writeString(folder.resolve("mca"), text));

    assertThat(run.out().replace("spark.shuffle.multirail.", "")).as(run.err()).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"btl_tcp_links = many", "btl_tcp_links", "btl = tcp,^openib", "--mca btl"})
  void aBadLineIsNamed(String line) throws IOException {
    Path file = Files.writeString(folder.resolve("mca"), "pml = ob1\n" + line);

    Run run = Run.of("import-mca %s", file);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(file + " line 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          btl_tcp_exclusivity 1024     | tcp.exclusivity | 1024
          btl_openib_latency 3         | iwarp.latency   | 3
          btl_tcp_bandwidth_eth0 1000  | rail.eth0.bandwidth | 1000
          btl_tcp_links 4              | tcp.links       | 4
          btl_openib_ignore_locality 1 | locality        | ignore
          btl_tcp_if_exclude lo,ib0    | exclude         | lo*
          btl_tcp_if_include eth0      | include         | eth0,*:*
          btl_tcp_if_include eth0 --mca btl tcp,self                   | include    | eth0
          btl_tcp_if_include eth0 --mca btl_openib_if_include mlx4_0:1 | include    | eth0,mlx4_0:1
          btl_tcp_port_min_v4 7400 --mca btl_tcp_port_range_v4 32      | portRange  | 7400-7431
          btl_openib_eager_limit 12288 --mca btl_tcp_eager_limit 65536 | eagerLimit | 12288
          """)
  void argumentsBecomeSettings(String arguments, String key, String value) {
    JsonObject settings =
        Run.of("import-mca --json --mca %s", arguments).json().getAsJsonObject("settings");

    assertThat(settings.get(key).getAsString()).isEqualTo(value);
  }

  @Test
  void excludedNamesAreStartsOfNamesAsInOpenMpi() throws IOException {
    String lines = Run.of("import-mca --mca btl_tcp_if_exclude lo,admin,10.3.0.0/16").out();
    MadeUpHost host =
        new MadeUpHost(folder, 1)
            .ethernet("admin0", 1000, 1)
            .ethernet("eth0", 1000, 2)
            .ethernet("eth1", 1000, 3);

    Run run =
        Run.of(
            "rails --json --snapshot %s -f %s",
            Run.save(host, folder), Files.writeString(folder.resolve("conf"), lines));

    assertThat(run.rows("ports", "name", "state"))
        .filteredOn(row -> row.endsWith("used"))
        .containsExactly("eth0 used");
  }

  @Test
  void whatOpenMpiWouldNotApplyIsNotCarriedOverAndRdmaNeverGoesUnannounced() {
    assertThat(Run.of("import-mca --mca pml ucx --mca btl ^openib").out())
        .doesNotContain("kinds=")
        .contains("btl = ^openib (with pml = ucx");
    assertThat(Run.of("import-mca --mca btl ^openib").out())
        .contains("kinds=tcp", "switches RDMA off");
    assertThat(
            Run.of("import-mca --mca btl_tcp_if_include eth0 --mca btl_tcp_if_exclude eth").out())
        .doesNotContain("exclude=")
        .contains("does not apply it beside btl_tcp_if_include");
  }

  @Test
  void itsOutputIsASettingsFile() throws IOException {
    String lines =
        Run.of(
                "import-mca --mca btl_openib_bandwidth_mlx4_0:1 40960 --mca btl_openib_bandwidth 10240")
            .out();
    Path host = Run.save(MadeUpHost.dualPersonality(folder, 1), folder);

    Run run =
        Run.of(
            "rails --json --snapshot %s -f %s",
            host, Files.writeString(folder.resolve("conf"), lines));

    assertThat(run.rows("ports", "expectedShare")).startsWith("0.8", "0.2");
  }
}
