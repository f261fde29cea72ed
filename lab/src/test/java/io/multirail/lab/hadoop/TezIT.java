package io.multirail.lab.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.LongRun;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Real Tez on real YARN, with the deployed jar and the templates. Each job checks its own answer.
 */
class TezIT extends InLab {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  @Test
  void aSortAndAJoinCrossTwoRails() {
    Site site =
        site()
            .set("yarn.nodemanager.recovery.enabled", false) // Its ports are not fixed.
            .set("tez.runtime.optimize.local.fetch", false)
            .set("mapreduce.shuffle.multirail.include", "127.0.0.2,127.0.0.3")
            .set("mapreduce.shuffle.multirail.scheduler", "weighted")
            .set("mapreduce.shuffle.multirail.sliceSize", "64k");
    TezSession session = new TezSession(YarnCluster.mini(lab().addHost("node"), site));

    assertStriped(session.run("sort", 10, 1, TezSession.RAILS_ONLY), 1);
    assertStriped(session.run("join", 5, 1, TezSession.RAILS_ONLY), 2);
  }

  @LongRun
  @Test
  void aCutFailsNoTaskALostOutputIsMadeAgainAndJobsStayApart() throws IOException {
    Fabric fabric = Fabric.withManagement(lab(), 2, 2);
    Site site =
        site()
            .set("mapreduce.shuffle.multirail.exclude", Fabric.MANAGEMENT)
            .set("tez.am.container.reuse.enabled", false);
    YarnCluster cluster = Deployments.mapsApartFromReducer(fabric, site);
    Host producers = fabric.workers().get(0);
    TezSession session = new TezSession(cluster);

    fabric.shape(List.of(40, 40));
    Traffic management = Traffic.sentBy(List.of(producers.nic(Fabric.MANAGEMENT)));
    Map<String, Long> cut =
        underFault(
            session,
            producers,
            () -> producers.nic("rail1").cut(),
            "join",
            16,
            2,
            TezSession.RAILS_ONLY);
    assertStriped(cut, 4);
    assertThat(cut.get("FAILOVERS")).isPositive();
    assertThat(management.bytes()).isLessThan(2 * MIB);
    producers.nic("rail1").mend();

    List<Nic> rails = List.of(producers.nic("rail0"), producers.nic("rail1"));
    Map<String, Long> allCut =
        underFault(session, producers, () -> rails.forEach(Nic::cut), "sort", 32, 2);
    assertThat(allCut)
        .containsEntry("TOTAL_LAUNCHED_TASKS", 3L)
        .doesNotContainKey("NUM_FAILED_TASKS");
    assertThat(allCut.get("MAPS_OVER_HTTP")).isPositive();
    assertThat(allCut.get("BYTES_OVER_HTTP")).isGreaterThan(15_000_000);
    rails.forEach(Nic::mend);

    for (String fallback : List.of("false", "true")) {
      List<Path> before = outputsOn(producers);
      session.start("sort", 4, 2, "mapreduce.shuffle.multirail.fallback=" + fallback);
      Await.until(
          "an output is whole", PATIENCE, () -> outputsOn(producers).size() > before.size());
      Files.delete(
          outputsOn(producers).stream()
              .filter(folder -> !before.contains(folder))
              .findAny()
              .orElseThrow()
              .resolve("file.out"));
      assertThat(session.await())
          .as("fallback=" + fallback)
          .hasEntrySatisfying(
              "TOTAL_LAUNCHED_TASKS",
              tasks -> assertThat(tasks).isBetween(4L, fallback.equals("false") ? 4L : 5L));
    }

    String output =
        outputsOn(producers).stream().sorted().findFirst().orElseThrow().getFileName().toString();
    assertThat(session.run("ask", producers, output, TezSession.RAILS_ONLY).get("GIVEN_BYTES"))
        .isGreaterThan(8_000_000);
    TezSession other = new TezSession(cluster);
    other.run("sort", 1, 1); // So that the NodeManager knows its token.
    assertThat(other.run("ask", producers, output, TezSession.RAILS_ONLY))
        .containsKey("REFUSED_BYTES")
        .doesNotContainKey("GIVEN_BYTES");
  }

  private static Site site() {
    return TezSession.install(Deployments.site()).template("tez-site.xml");
  }

  private static Map<String, Long> underFault(
      TezSession session, Host producers, Runnable fault, Object... job) {
    Traffic sent = Traffic.sentBy(List.of(producers.nic("rail1")));
    session.start(job);
    Await.until("the copy is under way", PATIENCE, () -> sent.bytes() > 5 * MIB);
    fault.run();
    return session.await();
  }

  private static void assertStriped(Map<String, Long> counters, long outputs) {
    assertThat(counters)
        .containsEntry("MAPS_OVER_RAILS", outputs)
        .containsEntry("MAPS_OVER_HTTP", 0L)
        .containsEntry("BYTES_OVER_HTTP", 0L)
        .containsEntry("TOTAL_LAUNCHED_TASKS", outputs + 1)
        .doesNotContainKey("NUM_FAILED_TASKS");
    for (String rail : List.of("BYTES_OVER_TCP_1", "BYTES_OVER_TCP_2")) {
      assertThat(counters.get(rail))
          .as("%s in %s", rail, counters)
          .isGreaterThan(counters.get("SHUFFLE_BYTES") / 10);
    }
  }

  /** The folders that have an index, which a producer writes last. */
  private static List<Path> outputsOn(Host host) {
    String found =
        Command.of("find", host.directory(), "-name", "file.out.index", "-printf", "%h\\n")
            .run(PATIENCE)
            .output();
    return found.lines().filter(line -> line.startsWith("/")).map(Path::of).toList();
  }
}
