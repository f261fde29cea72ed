package io.multirail.lab.cases;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.node.Node;
import io.multirail.lab.node.Standing;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Hosts that are crowded, short of descriptors, lossy or behind a forgetful firewall. */
class RoughHostsIT extends TwoHosts {
  @Test
  void hundredsOfVethsBecomeNoRails() {
    connect("eth0", 200);
    for (Host host : List.of(hostA, hostB)) {
      String lines =
          IntStream.range(0, 300)
              .mapToObj(
                  i ->
                      "link add v%d up type veth peer name p%1$d\nlink set p%1$d up\naddress add 172.16.%d.%d/30 dev v%1$d\n"
                          .formatted(i, i / 64, 4 * (i % 64) + 1))
              .collect(joining());
      host.command("ip", "-batch", lab().save(host + ".batch", lines)).output(PATIENCE);
    }
    startNodes();

    fetch(8 * MIB);
    assertThat(a.rails())
        .filteredOn(rail -> !rail.state().equals("IDLE"))
        .extracting(Standing::rail)
        .containsExactly("eth0");
    assertThat(of("v7", a.rails()).reason()).contains("containers", "include=*,v7");
    assertThat(hostA.configure("ss -Htn").lines()).hasSizeLessThanOrEqualTo(4);
  }

  @Test
  void aSpellWithoutDescriptorsClosesNoRail() {
    connect("eth0", 200);
    connect("eth1", 200);
    startNodes();
    awaitOnly("eth0", "eth1");
    String listeners = hostB.configure("ss -Hltn");

    b.limitDescriptors(3);
    Await.until("a scan fails", PATIENCE, () -> b.log().contains("cannot read its host"));
    assertThat(Await.within(NO_STALL, () -> !hostB.configure("ss -Hltn").equals(listeners)))
        .isFalse();
    b.limitDescriptors(4096);

    assertThat(fetch(16 * MIB).percent("eth1")).isGreaterThan(10);
    assertThat(b.log()).doesNotContain("it is gone");
  }

  @Test
  void connectionsThatAFirewallDropsAreDialledAgain() {
    Prerequisites.requirePrograms("nft");
    connect("eth0", 200);
    connect("eth1", 200);
    startNodes("fallback=false");
    awaitOnly("eth0", "eth1");

    String ports =
        hostA
            .configure("ss -Htn")
            .lines()
            .map(line -> line.split("\\s+", -1)[3].replaceFirst(".*:", ""))
            .collect(joining(" , "));
    drop("tcp dport { " + ports + " }");

    assertThat(fetch(16 * MIB).percent("eth1")).isGreaterThan(10);
  }

  @Test
  void aPeersEndBlamesNoRailWhenTheSystemSpeaksGerman() {
    connect("eth0", 200);
    connect("eth1", 200);
    List<String> german = List.of("LC_ALL=C.UTF-8", "LANGUAGE=de");
    Prerequisites.require(
        hostA.command(german, "cat", "/missing").run(PATIENCE).output().contains("Datei"),
        "The system's German messages are missing: install libc-l10n");
    a = new Node(hostA, PATIENCE, german);
    b = new Node(hostB);
    awaitOnly("eth0", "eth1");
    String block = b.store(MIB);

    b.kill();
    a.startFetch(b, block);
    a.awaitFetch();

    Await.until("its end is noticed", PATIENCE, () -> a.log().contains("No rail is blamed"));
    assertThat(List.of(of("eth0", a.rails()), of("eth1", a.rails())))
        .allMatch(rail -> rail.state().equals("USED") && rail.failovers() == 0);
  }

  @Test
  void smallFetchesLeaveALossyRail() {
    Prerequisites.requirePrograms("nft");
    connect("eth0", 200);
    connect("eth1", 200);
    // Without a measurement, the stated latency would keep them all there.
    startNodes("rail.eth1.latency=50");
    String block = b.store(16 * 1024);
    a.fetch(b, block);
    drop("iifname eth1 numgen random mod 100 < 5");
    Traffic sent = Traffic.sentBy(serverNics);

    for (int i = 0; i < 1000; i++) {
      a.fetch(b, block);
    }

    assertThat(sent.percent("eth1")).isLessThan(25);
  }

  private void drop(String match) {
    hostA.configure("nft add table ip wall");
    hostA.configure("nft add chain ip wall in { type filter hook input priority 0 ; }");
    hostA.configure("nft add rule ip wall in " + match + " drop");
  }
}
