package io.multirail.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.rail.RailKind;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final String PREFIX = Keys.SPARK_PREFIX;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          kinds          | ^ TCP, iwarp   | [ib, roce]
          SliceSize      | 1.5 MiB        | 1572864
          eagerlimit     | 0              | 0
          maxMemory      | 8G             | 8589934592
          ib.bandwidth   | 2.5g           | 2500
          tcp.bandwidth  | 25 Gb/s        | 25000
          tcp.bandwidth  | 0.1            | 1
          roce.latency   | 2ms            | 2000
          stallTimeout   | 1.5 s          | PT1.5S
          fallback       | No             | false
          scheduler      | "Weighted"     | WEIGHTED
          portRange      | 7400 : 7403    | 7400-7403
          include        | eth0 , ib*;fd00::/8, | [eth0, ib*, fd00::/8]
          pairs          | a:1 = a:2, b=c | [a:1=a:2, b=c]
          """)
  void readsValuesAsPeopleTypeThem(String key, String text, String value) {
    Settings settings = Settings.parse(PREFIX, Map.of(PREFIX + key, text, "spark.master", "local"));

    assertThat(settings.get(KeyNames.find(key).orElseThrow())).hasToString(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          kinds           | openib           | ib, roce, iwarp, tcp
          kinds           | ib,^tcp          | one ^ at the start
          kinds           | ^ib,roce,iwarp,tcp | at least one
          sliceSize       | 17m              | 4k to 16m
          maxMemory       | 99999999999999999t | a size
          tcp.bandwidth   | 3GB/s            | bits, not bytes
          tcp.bandwidth   | 10,000           | Mbit/s
          tcp.exclusivity | -1               | whole number
          tcp.links       | 1.5              | whole number
          stallTimeout    | 5                | with its unit
          maxSpeedRatio   | 0.5              | at least 1
          portRange       | 7403-7400        | rising
          include         | 10.0.0.0/33      | prefix length
          include         | 10.0.0.300       | an address
          include         | ^eth0            | use exclude
          exclude         | eth[0            | glob
          pairs           | eth0             | pairs of port names
          checksum        | maybe            | true or false
          """)
  void aBadValueNamesTheKeyAndWhatIsExpected(String key, String text, String expected) {
    assertThatThrownBy(() -> Settings.parse(PREFIX, Map.of(PREFIX + key, text)))
        .isInstanceOf(SettingsException.class)
        .hasMessageContainingAll(PREFIX + key, text, expected);
  }

  @ParameterizedTest
  @CsvSource({
    "tcp.exclusivty, tcp.exclusivity",
    "schedular, scheduler",
    "links, tcp.links",
    "slice.size, sliceSize",
    "rocee.bandwidth, roce.bandwidth",
    "eth0.bandwidth, rail.eth0.bandwidth",
    "rail.ib0.8001.bandwith, rail.ib0.8001.bandwidth",
    "rails.eth0.latency, rail.eth0.latency"
  })
  void anUnknownKeyNamesTheNearestValidOne(String typed, String valid) {
    assertThatThrownBy(() -> Settings.parse(PREFIX, Map.of(PREFIX + typed, "1")))
        .isInstanceOf(SettingsException.class)
        .hasMessageContaining(PREFIX + typed)
        .hasMessageEndingWith(PREFIX + valid);
  }

  @Test
  void aPortsColonSurvivesAPropertiesFileOrIsExplained() throws IOException {
    assertThat(asSparkReads(Keys.sparkLine("rail.mlx4_0:1.bandwidth", 5)).stated())
        .containsEntry("rail.mlx4_0:1.bandwidth", "5");
    assertThatThrownBy(() -> asSparkReads(PREFIX + "rail.mlx4_0:1.bandwidth 5"))
        .hasMessageEndingWith("rail.mlx4_0\\:1.bandwidth 5");
  }

  @Test
  void aRailBeatsItsKindAndAtOneLevelTheHostFileBeatsTheJob() throws IOException {
    Path file = Files.writeString(folder.resolve("host"), "tcp.bandwidth=2\nrail.eth1.bandwidth=4");
    Settings settings =
        Settings.of(
            Map.of(
                "hostFile", file.toString(),
                "tcp.bandwidth", "1",
                "rail.eth0.bandwidth", "3",
                "rail.eth1.bandwidth", "5"));

    assertThat(bandwidth(settings, "eth9").value).isEqualTo(2);
    assertThat(bandwidth(settings, "eth0").value).isEqualTo(3);
    assertThat(bandwidth(settings, "eth0", "eth1").source)
        .isEqualTo("rail.eth1.bandwidth in " + file + " line 2");
    assertThat(settings.statedByHostFile())
        .containsOnlyKeys("tcp.bandwidth", "rail.eth1.bandwidth");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "include=eth0\nrail.mlx4_0:1.bandwidth=25g\n",
        "\ufeffinclude=eth0\r\n\r\nrail.mlx4_0:1.bandwidth=25g",
        "include=eth0\rrail.mlx4_0:1.bandwidth=25g\r",
        "# rack 4\n  include =\teth0  # not eth1\n! old\nrail.mlx4_0:1.bandwidth \u00a0 25g \n",
        "INCLUDE = \"eth0\"\nRail.mlx4_0:1.Bandwidth: '25g'\n",
        "\"include\"=\u201ceth0\u201d\nrail.mlx4_0:1.bandwidth=1\nrail.mlx4_0:1.bandwidth=25g",
        "spark.shuffle.multirail.include eth0\nmapreduce.shuffle.multirail.rail.mlx4_0\\:1.bandwidth=25g"
      })
  void aHostFileAsPeopleSaveItEqualsACleanOne(String text) throws IOException {
    assertThat(withHostFile(Files.writeString(folder.resolve("host"), text)).statedByHostFile())
        .isEqualTo(Map.of("include", "eth0", "rail.mlx4_0:1.bandwidth", "25g"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"include", "inclde=eth0", "include=\"eth0", "tcp.links=many", "hostFile=x"})
  void aBadLineOfAHostFileIsNamed(String line) throws IOException {
    Path file = Files.writeString(folder.resolve("host"), "# first\r\n" + line + "\r\n");

    assertThatThrownBy(() -> withHostFile(file))
        .isInstanceOf(SettingsException.class)
        .hasMessageStartingWith(file + " line 2");
  }

  @Test
  void aMissingHostFileIsAWarningAndAnUnreadableOneAnError() throws IOException {
    Path utf16 = Files.writeString(folder.resolve("utf16"), "include=eth0", UTF_16);
    Path huge = Files.writeString(folder.resolve("huge"), "#".repeat(2 << 20));

    assertThat(withHostFile(folder.resolve("absent")).warnings())
        .singleElement()
        .asString()
        .contains("absent");
    assertThatThrownBy(() -> withHostFile(utf16)).hasMessageContaining("UTF-8");
    assertThatThrownBy(() -> withHostFile(huge)).hasMessageContaining("1 MiB");
    assertThatThrownBy(() -> withHostFile(folder)).hasMessageContaining("folder");
  }

  private static Settings asSparkReads(String line) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(line));
    String key = properties.stringPropertyNames().iterator().next();
    return Settings.parse(PREFIX, Map.of(key, properties.getProperty(key)));
  }

  private static Settings withHostFile(Path file) {
    return Settings.of(Map.of("hostFile", file.toString()));
  }

  private static Sourced<Integer> bandwidth(Settings settings, String... names) {
    return settings.ofRail(RailProperty.BANDWIDTH, RailKind.TCP, List.of(names));
  }
}
