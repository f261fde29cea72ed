package io.multirail.lab.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.multirail.config.Assignment;
import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.lab.Command;
import io.multirail.lab.Project;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The release's settings, files, flags and JSON members work as they did. */
class DocumentedNamesIT extends InLab {
  private static final Duration LIMIT = Duration.ofMinutes(1);

  private final LastRelease release = LastRelease.require();

  @Test
  void everySettingTakesItsDocumentedDefault() throws IOException {
    Map<String, String> documented = new TreeMap<>();
    Pattern.compile("(?m)^\\| `([\\w.]+)`[^|]*\\| (?:RDMA )?`?([^|`]*)")
        .matcher(Files.readString(release.home().resolve("docs/settings.md")))
        .results()
        .forEach(row -> documented.put(row.group(1).replace("KIND", "ib"), row.group(2).strip()));

    assertThat(Settings.of(documented).stated()).hasSize(36).isEqualTo(documented);
  }

  @Test
  void itsTemplatesOpenWholeAsHostFiles() throws IOException {
    try (Stream<Path> files = Files.list(release.home().resolve("conf-templates"))) {
      assertThat(files.filter(Files::isRegularFile))
          .hasSize(8)
          .allSatisfy(
              file -> {
                List<Assignment> ours =
                    Assignment.read(file).stream()
                        .filter(line -> line.isUnder(Keys.SPARK_PREFIX))
                        .toList();
                assertThat(Settings.of(Map.of()).withHostFile(ours).statedByHostFile())
                    .hasSize(ours.size());
              });
    }
  }

  @Test
  void everyCommandKeepsItsFlags() {
    for (String command :
        "advise rails doctor serve bench selftest snapshot explain import-mca".split(" ", -1)) {
      assertThat(flagsOf(Project.cliJar(), command))
          .as(command)
          .containsAll(flagsOf(release.cliJar(), command))
          .isNotEmpty();
    }
  }

  @Test
  void itsSnapshotOpensWholeAndEveryReportKeepsItsMembers() {
    Host host = lab().addHost("a");
    host.plug("eth0", lab().addSwitch());
    host.plug("eth1", lab().addSwitch());
    Path hostFile = lab().save("host.conf", "# Rack 4\r\nrail.eth1.bandwidth = 25g\r\n");
    Path saved = lab().directory().resolve("a.json");
    host.command(java(release.cliJar()), "snapshot", saved, "-s", "hostFile=" + hostFile)
        .output(LIMIT);

    for (List<Object> words :
        List.<List<Object>>of(
            List.of("rails", "--snapshot", saved),
            List.of("doctor", "--snapshot", saved),
            List.of("explain", saved, saved))) {
      JsonElement then = report(release.cliJar(), words);
      JsonElement now = report(Project.cliJar(), words);
      Map<String, String> facts = Json.values(then);
      facts.keySet().removeIf(path -> path.endsWith("/reason"));

      assertThat(Json.members(now)).containsAll(Json.members(then));
      assertThat(Json.values(now)).containsAllEntriesOf(facts);
    }
    assertThat(Json.values(report(Project.cliJar(), List.of("rails", "--snapshot", saved))))
        .containsValue("25000");
  }

  private static JsonElement report(Path jar, List<Object> words) {
    return JsonParser.parseString(Command.of(java(jar), words, "--json").output(LIMIT));
  }

  private static List<String> flagsOf(Path jar, String command) {
    return Pattern.compile("(?<![\\w-])--?[a-zA-Z][\\w-]*(?=[=,]|  )")
        .matcher(Command.of(java(jar), command, "--help").output(LIMIT))
        .results()
        .map(MatchResult::group)
        .toList();
  }

  private static List<Object> java(Path jar) {
    return List.of(Project.java(), "-XX:TieredStopAtLevel=1", "-jar", jar);
  }
}
