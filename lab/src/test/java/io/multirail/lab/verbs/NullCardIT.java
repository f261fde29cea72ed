package io.multirail.lab.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Command;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.Project;
import io.multirail.lab.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the built-in binding asks of a card, where software devices would take anything. */
class NullCardIT {
  @TempDir static Path folder;
  private static NullCard card;

  @BeforeAll
  static void plugIn() throws IOException {
    Prerequisites.requirePrograms("cc");
    card = new NullCard(folder.resolve("blocks"), 16);
  }

  @Test
  void memoryIsRelaxedLocalAndOnTheCardsNodeAndEachThreadHasAVector() throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("card/device")).resolve("numa_node"), "0\n");

    String trace =
        run(command("rdma.threads=3").env("NULL_CARD_SYSFS", folder.resolve("card"))).checked();

    // Relaxed ordering and local writes, with no remote access; and MPOL_PREFERRED.
    int preferred = Files.exists(Path.of("/proc/self/numa_maps")) ? 1 : -1;
    assertThat(matches(trace, "access .*"))
        .containsExactly("access 0x100001, memory policy " + preferred);
    assertThat(matches(trace, "\\d\\d+ completions on vector \\d+")).hasSize(3);
  }

  @Test
  void aCardThatRefusesRelaxedOrderingGetsPlainMemoryAndReadOnlyMappings() {
    String trace = run(command("rdma.mapFrom=16k").env("NULL_CARD_STRICT", 1)).checked();

    assertThat(matches(trace, "access \\w+")).containsExactlyInAnyOrder("access 0x1", "access 0");
  }

  /** The card aborts otherwise. */
  @Test
  void noQueuePairIsDestroyedUnderItsCompletionsAndLargeRegionsFitHugePages() {
    String trace = run(command("peers=40", "maxConnections=8")).checked();

    assertThat(trace.lines().filter(line -> line.endsWith("destroyed a queue pair")))
        .hasSizeGreaterThan(100);
    assertThat(matches(trace, "\\d+ past a huge page")).containsExactly("0 past a huge page");
  }

  @Test
  void aNegativeErrorNumberIsNamed() {
    assertThat(run(command().env("NULL_CARD_ERRNO", -22)).output())
        .contains("ibv_post_send: Invalid argument");
  }

  private static Command command(String... settings) {
    return card.command(List.of(Project.cliJar()), 0.1, 4, settings).env("NULL_CARD_TRACE", 1);
  }

  private static Result run(Command command) {
    return command.run(Duration.ofMinutes(2));
  }

  private static List<String> matches(String text, String pattern) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(match -> match.group())
        .distinct()
        .toList();
  }
}
