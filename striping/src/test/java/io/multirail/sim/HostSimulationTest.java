package io.multirail.sim;

import static io.multirail.sim.SimClock.MILLIS;
import static io.multirail.sim.SimClock.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Assignment;
import io.multirail.contract.TestBlocks;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import io.multirail.rail.RailState;
import io.multirail.wire.Advertisement;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An engine follows a made-up host through changes, scans that fail, and throws. */
class HostSimulationTest {
  private static final String BLOCK = TestBlocks.inMemory(0, 1 << 20);
  private static final Cidr JOBS_SUBNET = Cidr.parse("10.0.0.0/16");

  private SimNetwork network = new SimNetwork(new Random(1), 100, 100, 100);
  private SimEngine a = network.addHost();
  private SimEngine b = network.addHost();

  @TempDir Path folder;

  @Test
  void onceAllIsQuietItsRailsAreThoseOfAnEngineThatStartsAfresh() {
    for (long seed = 0; seed < Long.getLong("simulation.seeds", 100); seed++) {
      Random random = new Random(seed * 0x9e3779b97f4a7c15L);
      network = new SimNetwork(random, 100, 100, 100);
      a = network.addHost().start(folder);
      b = network.addHost().start(folder);
      List<Assignment> lines = new ArrayList<>();
      for (int step = 0; step < 30; step++) {
        change(random, lines);
        network.run(random.nextLong(3 * SECONDS));
        assertThat(b.listenedOn()).as("seed %d", seed).allMatch(InetAddress::isSiteLocalAddress);
      }
      b.mishap = () -> {};
      b.host.lacksDescriptors = false;
      network.run(35 * SECONDS);

      List<InetAddress> listenedOn = b.listenedOn();
      Map<String, RailState> followed = railsOf(b);
      a.fetch(b, BLOCK);
      b.engine.close();
      SimEngine fresh = new SimEngine(network, 2);
      fresh.host.nics.putAll(b.host.nics);
      fresh.host.tunnelled.addAll(b.host.tunnelled);
      lines.forEach(line -> fresh.settings.put(line.key, line.value));
      fresh.start(folder);
      assertThat(followed).as("seed %d", seed).isEqualTo(railsOf(fresh));
      assertThat(listenedOn)
          .as("seed %d", seed)
          .containsAll(fresh.listenedOn())
          .isSubsetOf(b.host.nics.values().stream().map(nic -> nic.address().address).toList());
    }
  }

  @Test
  void aScanThatFailsChangesNothingAndADrainStillTakesEffect() {
    a.start(folder);
    Advertisement before = b.start(folder).engine.advertisement();
    b.host.lacksDescriptors = true;
    network.run(70 * SECONDS);

    assertThat(b.engine.advertisement()).isSameAs(before);
    assertThat(b.listenedOn()).hasSize(3);
    a.fetch(b, BLOCK);
    b.engine.useApplicationFile(List.of(new Assignment("exclude", "eth1", "a test")));
    assertThat(railsOf(b)).containsOnlyKeys("eth0", "eth2");
  }

  @Test
  void anEngineThatCannotReadItsHostAtFirstOpensItsRailsLater() {
    b.host.lacksDescriptors = true;
    assertThat(b.start(folder).listenedOn()).isEmpty();
    b.host.lacksDescriptors = false;
    network.run(3 * SECONDS);

    assertThat(b.listenedOn()).hasSize(3);
  }

  @Test
  void aRouteIntoATunnelTakesAFetchOffTheOtherWiresAndItsRemovalBringsThemBack() {
    b = new SimEngine(network, 77);
    IntStream.range(0, 3).forEach(i -> b.host.plug("eth" + i, b.host.addressOn(i)));
    a.start(folder);
    b.start(folder);
    String large = TestBlocks.inMemory(0, 64 << 20);
    long[] carried = new long[1];
    network.clock.after(
        100 * MILLIS, () -> a.host.tunnelled.add(new Cidr(b.host.addressOn(0).address, 32)));
    network.clock.after(1200 * MILLIS, () -> carried[0] = network.wires.get(1).carriedBytes);

    a.fetch(b, large);

    assertThat(network.wires.get(1).carriedBytes).isEqualTo(carried[0]).isPositive();
    network.run(5 * SECONDS);
    assertThat(a.listenedOn()).containsExactly(a.host.addressOn(0).address);
    assertThat(a.rail("eth1").reason.code).isEqualTo(Code.HELD_BACK);
    assertThat(a.rail("eth1").reason)
        .asString()
        .contains("10.0.0.77 goes through the tunnel wg0", "include=*,eth1");

    a.host.tunnelled.clear();
    network.run(3 * SECONDS);
    a.fetch(b, large);
    assertThat(network.wires.get(1).carriedBytes - carried[0]).isGreaterThan(10 << 20);
  }

  @Test
  void hundredsOfVethsBecomeNoRailsAndCostInStepWithTheirNumber() {
    bytesAllocatedToStartWith(50);
    long few = bytesAllocatedToStartWith(200);
    long many = bytesAllocatedToStartWith(1600);

    assertThat((double) many / few).isLessThan(10);
  }

  private long bytesAllocatedToStartWith(int veths) {
    SimEngine crowded = network.addHost();
    IntStream.range(0, veths)
        .forEach(
            i ->
                crowded.host.plug(
                    "veth" + i, Cidr.parse("172.16." + i / 64 + "." + (4 * (i % 64) + 1) + "/30")));
    com.sun.management.ThreadMXBean threads =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    crowded.start(folder);
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;
    assertThat(railsOf(crowded)).containsOnlyKeys("eth0", "eth1", "eth2");
    return allocated;
  }

  private void change(Random random, List<Assignment> lines) {
    int wire = 1 + random.nextInt(2);
    String nic = "eth" + wire;
    switch (random.nextInt(9)) {
      case 0 -> b.host.nics.remove(nic);
      case 1 -> b.host.plug(nic, Cidr.parse("10." + wire + "." + random.nextInt(3) + ".2/16"));
      case 2 -> b.host.plug(nic, Cidr.parse("203.0.113." + wire + "/32"));
      case 3 -> b.host.setCarrier(nic, random.nextBoolean());
      case 4 -> b.host.lacksDescriptors = random.nextBoolean();
      case 5 -> {
        if (!b.host.tunnelled.remove(JOBS_SUBNET)) {
          b.host.tunnelled.add(JOBS_SUBNET);
        }
      }
      case 6 -> {
        lines.clear();
        lines.add(new Assignment("exclude", random.nextBoolean() ? nic : "", "a test"));
        b.engine.useApplicationFile(lines);
      }
      case 7 ->
          b.mishap =
              () -> {
                if (random.nextInt(20) == 0) {
                  throw new OutOfMemoryError("injected");
                }
              };
      default -> b.mishap = () -> {};
    }
  }

  /**
   * One that has lost its carrier stays open as failed, and is not opened by an engine that starts.
   */
  private static Map<String, RailState> railsOf(SimEngine node) {
    return node.engine.status().rails.stream()
        .filter(rail -> rail.state == RailState.USED || rail.state == RailState.STANDBY)
        .collect(Collectors.toMap(each -> each.name, each -> each.state));
  }
}
