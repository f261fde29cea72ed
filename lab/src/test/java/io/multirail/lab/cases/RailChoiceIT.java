package io.multirail.lab.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.multirail.lab.Prerequisites;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Switch;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.node.Node;
import io.multirail.lab.node.Standing;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which interfaces become rails, and which paths are used, on hosts as they are found. */
class RailChoiceIT extends TwoHosts {
  @Test
  void aDockerBridgeIsNoRail() {
    connect("eth0", 400);
    addDockerBridges();
    startNodes();

    fetch(8 * MIB);

    Standing bridge = of("docker0", a.rails());
    assertThat(bridge.state()).isEqualTo("IDLE");
    assertThat(bridge.reason()).contains("bridge");
  }

  @Test
  void aDockerBridgeIncludedByForceLeadsToTheWrongProcessAndIsRejected() {
    connect("eth0", 400);
    addDockerBridges();
    // One port for both, so B's address on the bridge leads A to a listener: its own.
    startNodes("include=eth0,docker0", "portRange=7400-7400");

    fetch(8 * MIB);

    Standing path = of("docker0", a.probe(b));
    assertThat(path.state()).isEqualTo("FAILED");
    assertThat(path.reason()).contains("process");
  }

  @Test
  void anAliasAndAMacvlanAddNoCapacityToTheirNic() {
    connect("eth0", 200);
    connect("eth1", 200);
    for (Host host : List.of(hostA, hostB)) {
      int last = host.equals(hostA) ? 1 : 2;
      host.configure("ip address add 10.101.0." + last + "/24 dev eth0 label eth0:1");
      host.configure("ip link add virtual0 link eth0 up type macvlan mode bridge");
      host.configure("ip address add 10.102.0." + last + "/24 dev virtual0");
    }
    // Weighted, as measured rates would hide a NIC that is counted three times.
    startNodes("scheduler=weighted");

    assertThat(fetch(48 * MIB).percent("eth0")).isCloseTo(50, within(8.0));
    assertThat(a.rails().stream().filter(rail -> rail.state().equals("USED")).map(Standing::rail))
        .containsExactlyInAnyOrder("eth0", "eth1");
  }

  @Test
  void aPeerWhoseFastNicIsOnAnotherSwitchIsReachedOverTheSlowRail() {
    Switch slow = connect("slow", 100);
    Switch fast = connect("fast", 400);
    Host hostC = lab().addHost("c");
    List<Nic> nicsOfC =
        List.of(hostC.plug("slow", slow).shape(100), hostC.plug("fast", lab().addSwitchLike(fast)));
    // The fast rail outranks the slow one, which is the harder case: the first choice is dead.
    String[] settings = {"rail.fast.exclusivity=200", LONG_STALL};
    startNodes(settings);
    Node c = new Node(hostC, settings);

    assertThat(fetch(16 * MIB).percent("fast")).isGreaterThan(95);

    String block = c.store(4 * MIB);
    Traffic sentByC = Traffic.sentBy(nicsOfC);
    assertThat(a.fetch(c, block).time()).isLessThan(NO_STALL);
    assertThat(sentByC.bytes("slow")).isGreaterThan(4 * MIB);
    assertThat(fetch(16 * MIB).percent("fast")).as("C's fault is not B's").isGreaterThan(95);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anExcludedLinkStaysUnusedWhenAllRailsDie(boolean byName) {
    Switch management = connect("mgmt", 400);
    connect("eth1", 200);
    String exclude = "exclude=" + (byName ? "mgmt" : management.cidr());
    a = new Node(hostA, Duration.ofSeconds(2), exclude);
    b = new Node(hostB, exclude);
    Traffic sent = Traffic.sentBy(serverNics);

    startFetchOver(64 * MIB, "eth1");
    hostB.nic("eth1").cut();

    assertThat(a.awaitFetch().failure()).startsWith("UNREACHED");
    assertThat(sent.bytes("mgmt")).isLessThan(CHATTER_BYTES);
    assertThat(hostB.configure("ss -Hltn")).doesNotContain(hostB.nic("mgmt").address());
    assertThat(of("mgmt", a.rails()).reason()).contains("exclude");
  }

  @Test
  void anIncludeThatMatchesNothingIsReported() {
    connect("eth0", 400);
    startNodes("include=eth0,ib7");

    fetch(MIB);

    assertThat(a.log()).containsPattern("WARN.*ib7");
  }

  @Test
  void aSwitchWithASmallerMtuFailsTheProbe() {
    Prerequisites.requirePrograms("ethtool");
    connect("good", 400);
    connect("narrow", 400);
    hostA.nic("narrow").limitSwitchMtu(1500);
    hostB.nic("narrow").limitSwitchMtu(1500);
    startNodes();

    assertThat(fetch(32 * MIB).percent("good")).isGreaterThan(99);

    Standing path = of("narrow", a.probe(b));
    assertThat(path.state()).isEqualTo("FAILED");
    assertThat(path.reason()).contains("MTU");
  }

  @Test
  void aFirewalledRailDoesNotDelayTheFirstFetch() {
    Prerequisites.requirePrograms("nft");
    connect("blocked", 400);
    connect("open", 400);
    hostB.configure("nft add table inet wall");
    hostB.configure("nft add chain inet wall in { type filter hook input priority 0 ; }");
    hostB.configure("nft add rule inet wall in iifname blocked drop");
    startNodes(LONG_STALL);
    String block = b.store(8 * MIB);
    Traffic sent = Traffic.sentBy(serverNics);

    assertThat(a.fetch(b, block).time()).isLessThan(NO_STALL);
    assertThat(sent.bytes("open")).isGreaterThan(8 * MIB);
    assertThat(sent.bytes("blocked")).isLessThan(CHATTER_BYTES);
  }

  @Test
  void theFourthProcessOnThreeAllowedPortsGetsAClearError() {
    connect("eth0", 400);
    String range = "portRange=7400-7402";
    Stream.generate(() -> new Node(hostB, range)).limit(3).toList().forEach(Node::advertisement);

    Node fourth = new Node(hostB, range);

    assertThat(of("eth0", fourth.rails()).state()).isEqualTo("IDLE");
    assertThat(fourth.log()).containsPattern("WARN.*no port of portRange 7400-7402 is free");
    assertThat(
            hostB.configure("ss -Hltn").lines().map(line -> line.replaceAll(".*:(\\d+) .*", "$1")))
        .containsExactlyInAnyOrder("7400", "7401", "7402");
  }

  /** As Docker leaves them, with one container running. */
  private void addDockerBridges() {
    for (Host host : List.of(hostA, hostB)) {
      host.configure("ip link add docker0 up type bridge");
      host.configure("ip address add 172.17.0.1/16 dev docker0");
      host.configure("ip link add veth0 master docker0 up type veth peer name container0");
      host.configure("ip link set container0 up");
    }
  }
}
