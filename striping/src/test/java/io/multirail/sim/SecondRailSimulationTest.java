package io.multirail.sim;

import static io.multirail.sim.SimClock.MILLIS;
import static io.multirail.sim.SimClock.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.contract.TestBlocks;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A second rail that is lossy or distant, and states the same speed as the job's own. */
class SecondRailSimulationTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0} KiB, loss {1}, {2} ms away, on wire {3}")
  @CsvSource({
    "16, 0.05, 0, 1",
    "16, 0.05, 0, 0",
    "16, 0, 20, 1",
    "16, 0, 20, 0",
    "512, 0.05, 0, 1",
    "512, 0, 20, 1"
  })
  void costsTasksNextToNothing(int kib, double loss, int millis, int bad) {
    long alone = tasksInAMinute(kib, loss, millis, bad, "eth" + (1 - bad));
    long both = tasksInAMinute(kib, loss, millis, bad, "eth0,eth1");

    assertThat((double) both / alone).isGreaterThan(0.95);
  }

  private long tasksInAMinute(int kib, double loss, int millis, int bad, String include) {
    SimNetwork network = new SimNetwork(new Random(1), 100, 100);
    network.wires.get(bad).loss = loss;
    network.wires.get(bad).distanceNanos = millis * MILLIS;
    SimEngine a = network.addHost();
    SimEngine b = network.addHost();
    for (SimEngine each : network.engines) {
      each.settings.put("include", include);
      each.start(folder);
    }
    long tasks = 0;
    for (; a.nanoTime() < 60 * SECONDS; tasks++) {
      a.fetch(b, TestBlocks.inMemory(0, kib << 10));
    }
    return tasks;
  }
}
