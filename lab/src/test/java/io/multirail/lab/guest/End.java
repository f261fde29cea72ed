package io.multirail.lab.guest;

import io.multirail.lab.Command;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One end of a rail that {@code lab/rdma-vm} lays, as code inside the guest sees it. */
enum End {
  ROCE_1A("rxe", "1a"),
  ROCE_1B("rxe", "1b"),
  ROCE_2A("rxe", "2a"),
  ROCE_2B("rxe", "2b"),
  IWARP_3A("siw", "3a"),
  IWARP_3B("siw", "3b");

  static final int MTU = 4200;
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private final String driver;
  private final String suffix;

  End(String driver, String suffix) {
    this.driver = driver;
    this.suffix = suffix;
  }

  /** The name of its RDMA rail. */
  String port() {
    return driver + suffix + ":1";
  }

  String interfaceName() {
    return "rail" + suffix;
  }

  String cable() {
    return "cable" + suffix;
  }

  String address() {
    return "10.77." + suffix.charAt(0) + (suffix.endsWith("a") ? ".1" : ".2");
  }

  Rail rail() {
    RailKind kind = driver.equals("rxe") ? RailKind.ROCE : RailKind.IWARP;
    return Rail.builder(port(), kind, Cidr.parse(address() + "/24"))
        .interfaceName(interfaceName())
        .mtu(MTU)
        .build();
  }

  /** The kernel's count of all that the interface has received. */
  long receivedBytes() {
    return count(Path.of("/sys/class/net", interfaceName(), "statistics/rx_bytes"));
  }

  long sentBytes() {
    return count(Path.of("/sys/class/net", interfaceName(), "statistics/tx_bytes"));
  }

  /** The kernel's count of the packets that Soft-RoCE has received, each of at most one MTU. */
  long receivedRocePackets() {
    return count(
        Path.of("/sys/class/infiniband", driver + suffix, "ports/1/hw_counters/rcvd_pkts"));
  }

  void setCut(boolean cut) {
    run("ip " + cutCommand(cut));
  }

  /** The carrier stays, for the reason that {@code lab/rdma-vm} gives. */
  String cutCommand(boolean cut) {
    return "link set " + cable() + (cut ? " nomaster" : " master switch" + suffix.charAt(0));
  }

  /** Limits what this end receives. RoCE assumes no loss, so the queue is long. */
  void shape(int mbps) {
    run(
        "tc qdisc replace dev "
            + cable()
            + " root tbf rate "
            + mbps
            + "mbit burst 32kb limit 16mb");
  }

  /** Drops that share of what this end receives. */
  void lose(String share) {
    run("tc qdisc replace dev " + cable() + " root netem loss " + share);
  }

  void unshape() {
    run("tc qdisc del dev " + cable() + " root");
  }

  /** Runs a command whose words hold no spaces. */
  static String run(String command) {
    return Command.of(List.of(command.split(" "))).output(PATIENCE);
  }

  private static long count(Path file) {
    try {
      return Long.parseLong(Files.readString(file).strip());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
