package io.multirail.sim;

import static io.multirail.sim.SimClock.MILLIS;
import static io.multirail.sim.SimClock.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.multirail.block.Destination;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How and when a fetch ends, for single faults that once made it wrong, late or endless. */
class FetchEndSimulationTest {
  private static final String BLOCK = TestBlocks.inMemory(0, 4 << 20);

  private final SimNetwork network = new SimNetwork(new Random(1), 50, 50);
  private final SimEngine a = network.addHost();
  private final SimEngine b = network.addHost();
  private final Results results = new Results();

  @TempDir Path folder;

  @Test
  void aThrowOnTheCallersThreadFailsEachBlockOnceAndLeavesNothingQueued() {
    start("fallback", "true");
    a.fetch(b, BLOCK);
    a.mishap =
        () -> {
          throw new OutOfMemoryError("injected");
        };
    List<String> ids = List.of(BLOCK, TestBlocks.inMemory(1, 10));

    a.engine.newSession().fetch(b.engine.advertisement(), ids, results);
    a.mishap = () -> {};

    assertThat(results.take(ids).values())
        .hasSize(2)
        .allMatch(each -> each.reason.code == Code.LOCAL_FAULT);
    a.fetch(b, BLOCK);
    network.assertNothingLeaks();
    assertThat(results.pending()).isZero();
  }

  @Test
  void aPeerThatAcceptsAndSaysNothingFailsAtTheTimeoutHoweverOftenTheHostChanges() {
    a.peerTimeout = Duration.ofSeconds(40);
    start("fallback", "false");
    b.process.pause(1000 * SECONDS);
    for (int i = 1; i < 20; i++) {
      Cidr address = a.host.addressOn(i % 2 == 0 ? 1 : 9);
      network.clock.after(5L * i * SECONDS, () -> a.host.plug("eth1", address));
    }

    assertThat(nanosToEnd(Destination.PAGES)).isBetween(40 * SECONDS, 40 * SECONDS + 100 * MILLIS);
    assertThat(results.expectFailure(BLOCK)).hasMessageContaining("No rail reaches node 2");
  }

  @Test
  void aFetchThatKeepsArrivingOutlastsTheTimeout() {
    a.peerTimeout = Duration.ofSeconds(5);
    network.wires.forEach(wire -> wire.mbps = 1);
    start("fallback", "false");

    assertThat(nanosToEnd(Destination.PAGES)).isGreaterThan(15 * SECONDS);
    results.expectAll(List.of(BLOCK));
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void connectionsThatAFirewallHasForgottenAreDialledAgain(String fallback) {
    start("fallback", fallback);
    a.fetch(b, BLOCK);
    network.wires.forEach(Wire::forgetConnections);

    assertThat(a.fetch(b, BLOCK)).isLessThan(3 * SECONDS);

    network.clock.after(100 * MILLIS, () -> network.wires.forEach(Wire::forgetConnections));
    assertThat(a.fetch(b, BLOCK)).isLessThan(3 * SECONDS);
    assertThat(a.engine.status().rails).allMatch(rail -> rail.failovers == 0);
  }

  @Test
  void aPeerThatIsKilledInMidFetchIsLeftToTheFallbackAtOnce() {
    start("fallback", "true");
    a.fetch(b, BLOCK);
    network.clock.after(100 * MILLIS, b::kill);

    assertThat(nanosToEnd(Destination.PAGES)).isLessThan(110 * MILLIS);
    assertThat(results.expectFailure(BLOCK))
        .extracting("reason.code")
        .isEqualTo(Code.NOBODY_LISTENS);
  }

  /** An error, and then two more on its probes; then a long pause of our own. */
  @Test
  void aFewErrorsOnTheOnlyRailFailNoFetch() {
    b.settings.put("include", "eth0");
    start("fallback", "false");
    for (int at : List.of(50, 51, 52, 560, 1570)) {
      network.clock.after(at * MILLIS, network.wires.get(0)::reset);
    }
    network.clock.after(1571 * MILLIS, () -> a.process.pause(12 * SECONDS));

    nanosToEnd(Destination.PAGES);
    results.expectAll(List.of(BLOCK));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSpillFileThatIsDeletedOrEmptiedWhileItFillsGivesNoBlock(boolean deleted) {
    start("fallback", "true");
    network.clock.after(
        200 * MILLIS,
        () ->
            assertThatCode(
                    () -> {
                      Path spill = folder.resolve("spill-0");
                      Files.delete(spill);
                      if (!deleted) {
                        Files.createFile(spill);
                      }
                    })
                .doesNotThrowAnyException());

    nanosToEnd(Destination.DISK);

    assertThat(results.expectFailure(BLOCK).reason.code).isEqualTo(Code.LOCAL_FAULT);
    network.assertNothingLeaks();
    assertThat(folder).isEmptyDirectory();
  }

  private void start(String key, String value) {
    a.settings.put(key, value);
    a.start(folder);
    b.start(folder);
  }

  private long nanosToEnd(Destination destination) {
    long start = a.nanoTime();
    a.engine.newSession().fetch(b.engine.advertisement(), List.of(BLOCK), destination, results);
    assertThat(network.clock.runUntil(() -> results.pending() > 0, Duration.ofMinutes(5))).isTrue();
    return a.nanoTime() - start;
  }
}
