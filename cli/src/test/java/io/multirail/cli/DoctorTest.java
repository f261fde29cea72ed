package io.multirail.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.host.MadeUpHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
  @TempDir Path folder;

  @Test
  void aSoundHostPasses() throws IOException {
    Run run = doctor(MadeUpHost.dualPersonality(folder, 1), "--json");

    assertThat(run.exitCode()).isZero();
    assertThat(run.rows("findings", "level")).containsOnly("ok");
  }

  @Test
  void aRoceUserLearnsOfTheTrafficClassAndOfLostPackets() throws IOException {
    MadeUpHost host = new MadeUpHost(folder, 1).roce("mlx5_0:1", "eth0", 10_000, 1);
    assertThat(doctor(host, "").out()).contains("rdma.tos is not set", "dcb pfc show dev eth0");

    host.file("sys/kernel/config/rdma_cm/mlx5_0/ports/1/default_roce_tos", "0");
    host.port("mlx5_0:1", "hw_counters/packet_seq_err", "17")
        .port("mlx5_0:1", "hw_counters/out_of_sequence", "0");

    assertThat(doctor(host, "").out())
        .contains("usually a lossy class", "{packet_seq_err=17}", "Warnings: 2");
    assertThat(doctor(host, "-s rdma.tos=106").out())
        .contains("106 (DSCP 26, usually priority 3), from rdma.tos");
  }

  @Test
  void eachFindingHasItsFix() throws IOException {
    MadeUpHost host =
        new MadeUpHost(folder, 1)
            .file("proc/self/limits", "Max locked memory         65536     65536     bytes")
            .infiniband("mlx5_0:1", "ib0", MadeUpHost.EDR, 0)
            .infiniband("mlx5_1:1", "ib1", MadeUpHost.EDR, 0)
            .port("mlx5_1:1", "state", "2: INIT")
            .infiniband("mlx5_2:1", "ib2", MadeUpHost.EDR, 0)
            .port("mlx5_2:1", "state", "1: DOWN")
            .ethernet("eth0", 25_000, 1)
            .ethernet("eth1", -1, 2)
            .driver("eth1", "virtio_net");

    Run run = doctor(host, "-s exclude=eht0 --json");

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(
            run.rows("findings", "level", "subject", "fix").stream()
                .filter(row -> !row.startsWith("ok")))
        .satisfiesExactly(
            row -> assertThat(row).contains("warning", "correct the name"),
            row -> assertThat(row).contains("warning", "LimitMEMLOCK"),
            row -> assertThat(row).isEqualTo("problem mlx5_0:1 give it one"),
            row -> assertThat(row).contains("problem mlx5_1:1", "opensm"),
            row -> assertThat(row).contains("warning mlx5_2:1", "cable"),
            row -> assertThat(row).contains("warning eth0", "ip link set eth0 mtu 9000"),
            row -> assertThat(row).contains("warning eth1", "SR-IOV"));
  }

  @Test
  void twoNicsInOneSubnetGetTheRoutingFixUntilItIsApplied() throws IOException {
    MadeUpHost host =
        new MadeUpHost(folder, 1).ethernet("eth0", 10_000, 1).ethernet("e$(1)", 10_000, 0);
    host.address("e$(1)", "10.1.0.77/24");

    assertThat(doctor(host, "").out())
        .contains(
            "arp_ignore=1",
            "ip route add 10.1.0.0/24 dev 'e$(1)' table 101",
            "ip rule add from 10.1.0.1 table 102");
    host.file("proc/sys/net/ipv4/conf/all/arp_ignore", "1");
    assertThat(doctor(host, "--json").rows("findings", "check", "level")).contains("subnet ok");
  }

  @Test
  void theNeighbourTableIsHeldAgainstHostsAndRails() throws IOException {
    MadeUpHost host =
        new MadeUpHost(folder, 1).file("proc/sys/net/ipv4/neigh/default/gc_thresh3", "1024");
    for (int n = 1; n <= 4; n++) {
      host.ethernet("eth" + n, 1000, n);
    }

    assertThat(doctor(host, "--cluster-size 200 --json").rows("findings", "check", "level"))
        .contains("neighbours ok");
    Run run = doctor(host, "--cluster-size 300");
    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out()).contains("enough for 256 hosts", "gc_thresh3=4096");
  }

  @Test
  void itSaysWhetherTheJobsAddressOutlastsAnyOneCable() throws IOException {
    MadeUpHost host =
        new MadeUpHost(folder, 1)
            .ethernet("eth0", 1000, 1)
            .ethernet("eth1", 1000, 0)
            .address("eth1", "10.1.0.77/24");
    host.address("eth1", "fe80::77/64").file("proc/sys/net/ipv4/conf/all/arp_ignore", "0");
    String options = "--address 10.1.0.1";
    assertThat(doctor(host, options).out())
        .contains("has only this cable", "ignore_routes_with_linkdown=1");

    host.file("proc/sys/net/ipv4/conf/all/ignore_routes_with_linkdown", "1");
    assertThat(doctor(host, options).out())
        .contains("outlasts any one cable: eth1 is in its subnet");
    host.file("proc/sys/net/ipv4/conf/eth1/arp_ignore", "1");
    assertThat(doctor(host, options).out()).contains("has only this cable");

    MadeUpHost bonded =
        new MadeUpHost(folder, 1)
            .ethernet("eth0", 1000, 0)
            .ethernet("eth1", 1000, 0)
            .bond("bond0", "active-backup 1", 1, "eth0", "eth1");
    assertThat(doctor(bonded, options).out()).contains("bond0 is a bond of [eth0, eth1]");
  }

  @Test
  void sparksOwnFileIsReadAsSparkReadsIt() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("site.conf"),
            """
            spark.driver.extraJavaOptions  -Da=b \\
                -verbose:gc \\
                -Xss4m
            spark.eventLog.enabled
            spark.shuffle.multirail.exclude:eth0,\\\r
                eth1
            """);
    MadeUpHost host =
        new MadeUpHost(folder, 1)
            .ethernet("eth0", 1000, 1)
            .ethernet("eth1", 1000, 2)
            .ethernet("eth2", 1000, 3);

    Run run = doctor(host, "-f " + file);

    assertThat(run.exitCode()).as(run.err()).isZero();
    assertThat(run.out()).contains("data goes over eth2\n");
    Files.writeString(
        file, "spark.master yarn\nspark.shuffle.multirail.tcp.links 4 # for the bond");
    assertThat(doctor(host, "-f " + file).err()).contains("site.conf line 2: bad value");
  }

  private Run doctor(MadeUpHost host, String options) throws IOException {
    return Run.of("doctor %s --snapshot %s", options, Run.save(host, folder));
  }
}
