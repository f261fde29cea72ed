package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Pause;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.node.Node;
import io.multirail.lab.node.Outcome;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Faults in the middle of a block. A node checks each byte, and that it hears of a block once. */
class FailoverIT extends TwoHosts {
  @BeforeEach
  void connectTwoRails() {
    connect("eth0", 200);
    connect("eth1", 200);
  }

  @Test
  void aRailGoesSilentComesBackAndThenAllRailsDie() {
    Duration peerTimeout = Duration.ofSeconds(4);
    a = new Node(hostA, peerTimeout);
    b = new Node(hostB);

    startFetchOver(48 * MIB, "eth0", "eth1");
    hostB.nic("eth1").cut();
    a.awaitFetch().orThrow();
    assertThat(of("eth1", a.rails()).failovers()).isPositive();

    // B's kernel still holds the abandoned slices, and delivers them into the following fetches.
    hostB.nic("eth1").mend();
    Await.until("eth1 is readmitted", PATIENCE, () -> fetch(24 * MIB).percent("eth1") > 30);

    startFetchOver(48 * MIB, "eth0", "eth1");
    serverNics.forEach(Nic::cut);
    Outcome outcome = a.awaitFetch();
    assertThat(outcome.failure()).startsWith("UNREACHED");
    assertThat(outcome.time()).isBetween(peerTimeout, peerTimeout.multipliedBy(5));
    assertThat(a.rails()).as("A is alive, so it heard of the failure once").isNotEmpty();
  }

  @Test
  void aStandbyRailTakesOverInMidBlock() {
    startNodes("rail.eth0.exclusivity=200");
    Traffic sent = Traffic.sentBy(serverNics);

    startFetchOver(32 * MIB, "eth0");
    assertThat(sent.bytes("eth1")).isLessThan(MIB);
    hostB.nic("eth0").down();

    a.awaitFetch().orThrow();
    assertThat(sent.bytes("eth1")).isGreaterThan(4 * MIB);
  }

  @Test
  void connectionsResetOnEveryRailAreReplaced() {
    startNodes();

    startFetchOver(48 * MIB, "eth0", "eth1");
    serverNics.forEach(Nic::resetConnections);
    Traffic afterwards = Traffic.sentBy(serverNics);

    a.awaitFetch().orThrow();
    assertThat(afterwards.bytes()).isGreaterThan(8 * MIB);
  }

  @Test
  void aPeerPausedForTenSecondsCondemnsNoRail() {
    startNodes();

    startFetchOver(96 * MIB, "eth0", "eth1");
    Pause pause = b.pause();
    Await.elapse(Duration.ofSeconds(10));
    Traffic afterwards = Traffic.sentBy(serverNics);
    pause.resume();

    assertThat(a.awaitFetch().orThrow().time()).isGreaterThan(Duration.ofSeconds(10));
    assertThat(a.rails()).allMatch(rail -> rail.failovers() == 0);
    assertThat(afterwards.percent("eth0")).as("%s", afterwards).isBetween(25.0, 75.0);
  }
}
