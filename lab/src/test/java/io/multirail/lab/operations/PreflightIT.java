package io.multirail.lab.operations;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.LongRun;
import io.multirail.lab.Result;
import io.multirail.lab.Running;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import io.multirail.lab.node.Cli;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code doctor} and {@code bench} before any job has run. */
class PreflightIT extends InLab {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  @LongRun
  @Test
  void oneCommandFindsTheSlowRailAmongEightHosts() {
    Fabric fabric = Fabric.withDriverOnRails(lab(), 8, 2);
    fabric.shape(List.of(100, 100));
    fabric.workers().get(4).nic("rail1").shape(10);
    serve(fabric.workers());
    Path hosts =
        lab()
            .save(
                "workers",
                fabric.workers().stream()
                    .map(Host::name)
                    .collect(joining("\r\n", "# The workers\r\n", "")));

    Result result = run(fabric.master(), "doctor", "--hosts", hosts, "--min-rails", 2);

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.output().lines().filter(line -> line.startsWith("problem")))
        .singleElement()
        .asString()
        .contains("worker5: its rail rail1");
  }

  @Test
  void aPeersOneSlowOrDownRailIsFlaggedAndItsNameWorksThoughThatNicIsNoRail() {
    Fabric fabric = Fabric.withManagement(lab(), 2, 3);
    fabric.shape(List.of(400, 400, 4));
    Host near = fabric.workers().get(0);
    Host far = fabric.workers().get(1);
    Running server = serve(List.of(far)).get(0);

    Result doctor = run(near, "doctor", far.name());
    Result bench = run(near, "bench", far.name(), "--sizes", "1m", "--seconds", 0.3);

    assertThat(List.of(doctor, bench))
        .allSatisfy(
            result -> {
              assertThat(result.output())
                  .contains("worker2: its rail rail2")
                  .doesNotContain("rail2.bandwidth");
              assertThat(result.exitCode()).isEqualTo(1);
            });
    assertThat(bench.output()).contains("rail1.bandwidth=");

    server.close();
    far.nic("rail2").down();
    serve(List.of(far));
    Result down = run(near, "doctor", far.name());

    assertThat(down.output()).contains("problem  worker2: its rail2 is down");
    assertThat(down.exitCode()).isEqualTo(1);
  }

  private List<Running> serve(List<Host> hosts) {
    List<Running> servers =
        hosts.stream()
            .map(host -> Cli.startLight(host, "serve", "-s", "exclude=" + Fabric.MANAGEMENT))
            .toList();
    servers.forEach(server -> lab().onClose(server::close));
    servers.forEach(
        server -> server.awaitLine(line -> line.startsWith("Serving test data"), LIMIT));
    return servers;
  }

  private Result run(Host host, Object... words) {
    try (Running running =
        Cli.startLight(host, List.of(words), "-s", "exclude=" + Fabric.MANAGEMENT)) {
      Result result = running.await(LIMIT);
      lab().save(words[0] + "-" + System.nanoTime() + ".log", result.output());
      return result;
    }
  }

  @Test
  void oneOfTwoHealthyWorkersPassesAndIsToldThatItsRailsAreFarBelowTheirStatedSpeed() {
    Fabric fabric = Fabric.withDriverOnRails(lab(), 2, 2);
    fabric.shape(List.of(100, 100));
    serve(fabric.workers());

    Result result =
        run(
            fabric.workers().get(0),
            "doctor",
            "--hosts",
            lab().save("workers", "root@worker[1-2] slots = 4"));

    assertThat(result.exitCode()).as(result.output()).isZero();
    assertThat(result.output().lines())
        .filteredOn(line -> line.contains("far less than they state"))
        .hasSize(1);
  }
}
