package io.multirail.select;

import static io.multirail.host.MadeUpHost.EDR;
import static io.multirail.host.MadeUpHost.QDR;
import static io.multirail.select.Choices.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.host.MadeUpHost;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loads each template as Spark does, between two hosts of the kind that it is for. */
class TemplatesTest {
  private static final Path TEMPLATES = Path.of("..", "conf-templates");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          infiniband-roce           | mlx4_0:1 -> mlx4_0:1, mlx4_0:2 -> mlx4_0:2 | 3
          infiniband-tcp            | mlx4_0:1 -> mlx4_0:1, eth1 -> eth1         | 1
          infiniband-only-dual-port | mlx4_0:1 -> mlx4_0:1                       | 1
          two-infiniband-ports      | mlx5_0:1 -> mlx5_1:1, mlx5_1:1 -> mlx5_0:1 | 4
          card-per-socket           | mlx5_1:1 -> mlx5_2:1                       | 2
          iwarp                     | cxgb4_0:1 -> cxgb4_0:1, cxgb4_0:2 -> cxgb4_0:2 | 3
          several-ethernet          | eth1 -> eth1, eth2 -> eth2                 | 0
          cloud-vm                  | ens5 -> ens5, ens6 -> ens6                 | 0
          """)
  void choosesItsPaths(String template, String active, int standbys) throws IOException {
    Path file = TEMPLATES.resolve(template + ".conf");
    Settings settings = load(Files.readString(file));
    LocalRails a =
        LocalRails.choose(
            host(template, 1).describe(), settings, new ProcessFacts(0, Optional.empty(), false));
    LocalRails b =
        LocalRails.choose(
            host(template, 2).describe(), settings, new ProcessFacts(0, Optional.empty(), false));

    PathSelection paths = PathSelector.select(a.rails(), b.rails(), settings, Set.of());

    assertThat(paths.active).hasToString("[" + active + "]");
    assertThat(paths.standby()).hasSize(standbys);
    assertThat(a.warnings()).isEmpty();
    // The lines that it offers in comments are valid too.
    assertThat(load(Files.readString(file).replace("#spark.", "spark.")).stated()).isNotEmpty();
  }

  @Test
  void keepingDataOffTheManagementNetworkForbidsTheFallback() throws IOException {
    assertThat(
            load(Files.readString(TEMPLATES.resolve("several-ethernet.conf"))).get(Keys.FALLBACK))
        .isFalse();
  }

  private static Settings load(String text) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(text));
    assertThat(properties)
        .containsEntry("spark.shuffle.manager", "io.multirail.spark.MultirailShuffleManager");
    Map<String, String> all = new HashMap<>();
    properties.stringPropertyNames().forEach(key -> all.put(key, properties.getProperty(key)));
    return Settings.parse(Keys.SPARK_PREFIX, all);
  }

  private MadeUpHost host(String template, int n) {
    MadeUpHost host = new MadeUpHost(folder, n);
    return switch (template) {
      case "infiniband-roce", "infiniband-only-dual-port" -> MadeUpHost.dualPersonality(folder, n);
      case "infiniband-tcp" ->
          host.management().infiniband("mlx4_0:1", "ib0", QDR, 1).ethernet("eth1", 10_000, 2);
      case "two-infiniband-ports" ->
          host.management()
              .infiniband("mlx5_0:1", "ib0", EDR, n)
              .infiniband("mlx5_1:1", "ib1", EDR, 3 - n)
              .roce("mlx5_2:1", "eth1", 25_000, 3);
      case "card-per-socket" -> MadeUpHost.fourSockets(folder, n, Integer.toString(8 * n));
      case "iwarp" ->
          host.management()
              .iwarp("cxgb4_0:1", "eth1", 40_000, 1)
              .iwarp("cxgb4_0:2", "eth2", 40_000, 2);
      case "several-ethernet" ->
          host.management().ethernet("eth1", 25_000, 1).ethernet("eth2", 10_000, 2);
      case "cloud-vm" ->
          host.ethernet("ens5", -1, 1)
              .ethernet("ens6", -1, 2)
              .rdma("efa_0:1", "7: unspecified", "Unknown");
      default -> throw new IllegalArgumentException(template);
    };
  }
}
