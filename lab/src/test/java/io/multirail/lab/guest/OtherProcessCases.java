package io.multirail.lab.guest;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Command;
import io.multirail.lab.Project;
import io.multirail.lab.Result;
import io.multirail.lab.Running;
import io.multirail.lab.node.LoopbackNode;
import io.multirail.lab.release.LastRelease;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command and the latest release, each in processes of their own. */
class OtherProcessCases {
  static final String RELEASE = "guest.release";
  static final String BAD_CARD = "guest.badCard";

  private static final Duration LIMIT = Duration.ofMinutes(6);

  /** Under emulation, a new JVM loads classes for seconds during its first handshake. */
  private static final String PATIENT = "stallTimeout=10s";

  @TempDir Path folder;

  @Test
  void theReleaseAndThisCodeFetchFromEachOther() throws IOException {
    LastRelease release = new LastRelease(Path.of(System.getProperty(RELEASE)));
    try (LoopbackNode released = node(release.engineWithVerbs(), "a");
        LoopbackNode current = node(List.of(Project.cliJar()), "b")) {
      assertThat(released.origins()).contains(release.classes("rdma-transport").toRealPath());
      for (List<LoopbackNode> way :
          List.of(List.of(released, current), List.of(current, released))) {
        LoopbackNode server = way.get(1);
        way.get(0).fetch(server, server.store(LongStream.of(1, 0, 30_000)));
        way.get(0).fetch(server, server.store(LongStream.range(0, 60).map(i -> i * 7919 % 60_000)));
        way.get(0).fetch(server, server.store(LongStream.of((8 << 20) + 1)));
      }

      for (LoopbackNode node : List.of(released, current)) {
        assertThat(
                node.ports().stream()
                    .filter(port -> port.fetchedBytes() > 0 && port.servedBytes() > 0))
            .extracting(port -> port.rail().substring(0, 4) + " " + port.failovers())
            .containsExactly("rxe1 0", "siw3 0");
      }
    }
  }

  @Test
  void selftestPassesAndRanksVerbsAgainstTcp() {
    Result result = selftest(multirail("serve", "rail1b,rail3b"), "rail1a,rail3a");

    assertThat(result.checked())
        .contains(
            "rxe1a:1 -> rxe1b:1 (roce): passed",
            "siw3a:1 -> siw3b:1 (iwarp): passed",
            "rail1a -> rail1b (tcp): passed",
            "On rxe1a:1, rank ",
            "On siw3a:1, rank ");
    assertThat(folder.resolve("report")).content().contains("Card port rxe1a:1: ACTIVE");
  }

  @Test
  void selftestNamesThePathOfACardThatCorrupts() {
    Command serve =
        multirail("serve", "rail1b")
            .env("LD_PRELOAD", System.getProperty(BAD_CARD))
            .env("BAD_CARD", "rxe1b");

    Result result = selftest(serve, "rail1a");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.output())
        .contains(
            "rxe1a:1 -> rxe1b:1 (roce): FAILED: awkward sizes: WRONG BYTES",
            "rail1a -> rail1b (tcp): passed",
            "rank TCP first: verbs failed");
  }

  private Result selftest(Command serve, String include) {
    try (Running server = serve.start()) {
      server.awaitLine(line -> line.startsWith("Serving test data"), LIMIT);
      Result result =
          multirail("selftest", include)
              .args(End.ROCE_1B.address(), "--report", folder.resolve("report"))
              .run(LIMIT);
      System.err.println(result.output());
      return result;
    }
  }

  private static Command multirail(String command, String include) {
    return Command.of(
        Project.java(),
        Guest.JVM_OPTIONS,
        "-jar",
        Project.cliJar(),
        command,
        "-s",
        "include=" + include,
        "-s",
        PATIENT);
  }

  private LoopbackNode node(List<Path> engine, String end) {
    List<String> settings =
        List.of(
            "include=rail1" + end + ",rail3" + end, "kinds=^tcp", "scheduler=weighted", PATIENT);
    return new LoopbackNode(engine, folder.resolve(end), false, settings, Guest.JVM_OPTIONS);
  }
}
