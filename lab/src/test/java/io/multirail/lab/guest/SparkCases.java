package io.multirail.lab.guest;

import static io.multirail.lab.guest.End.IWARP_3A;
import static io.multirail.lab.guest.End.IWARP_3B;
import static io.multirail.lab.guest.End.ROCE_1A;
import static io.multirail.lab.guest.End.ROCE_1B;
import static io.multirail.lab.guest.End.ROCE_2A;
import static io.multirail.lab.guest.End.ROCE_2B;
import static io.multirail.lab.guest.SmallSort.LIMIT;
import static io.multirail.lab.guest.SmallSort.REMOTE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two executors inside the guest, one at each end of two RoCE rails and of the third rail, which
 * {@code kinds} leaves to TCP. Spark's own traffic stays on loopback.
 */
class SparkCases {
  static final String SPARK_HOME = "guest.sparkHome";
  static final String CLASS_ARCHIVE = "guest.classArchive";

  /** More than handshakes and probes come to. */
  private static final long PAYLOAD_BYTES = REMOTE_BYTES / 16;

  private static final List<End> FIRST = List.of(ROCE_1A, ROCE_1B);
  private static final List<End> SECOND = List.of(ROCE_2A, ROCE_2B);
  private static final List<End> TCP = List.of(IWARP_3A, IWARP_3B);

  @TempDir Path data;

  /** Makes the wires the limit, and not the emulated processors. */
  @BeforeEach
  void shapeCables() {
    List.of(End.values()).forEach(end -> end.shape(8));
  }

  @AfterEach
  void mendCables() {
    List.of(ROCE_1B, ROCE_2B).forEach(end -> end.setCut(false));
    List.of(End.values()).forEach(End::unshape);
  }

  @Test
  void stripesOverTwoRoceRailsAndTcp() throws IOException {
    Growth first = new Growth(FIRST);
    Growth second = new Growth(SECOND);
    Growth tcp = new Growth(TCP);

    String log;
    try (Running job = submit("striped", "b", "shuffle.multirail.tcp.exclusivity=1024")) {
      log = finish(job);
    }

    for (Growth roce : List.of(first, second)) {
      assertThat(roce.bytes()).isGreaterThan(PAYLOAD_BYTES);
      assertThat(roce.rocePackets()).isGreaterThan(PAYLOAD_BYTES / End.MTU);
    }
    assertThat(tcp.bytes()).isGreaterThan(PAYLOAD_BYTES);
    assertThat(first.bytes() + second.bytes() + tcp.bytes()).isGreaterThan(REMOTE_BYTES * 9 / 10);
    assertThat(log).doesNotContainPattern("Rail rail[12]. \\(tcp\\) carried [1-9]");
  }

  @Test
  void tcpStandsByUntilTheRoceRailsAreCut() throws IOException {
    Growth first = new Growth(FIRST);
    Growth second = new Growth(SECOND);
    Growth tcp = new Growth(TCP);

    String log;
    // Starting a command takes the busy guest seconds, in which the shuffle would end.
    try (Running ip = Command.of("ip", "-batch", "-").start();
        Running job = submit("cut", "b")) {
      job.awaitLine(line -> line.contains("Submitting ShuffleMapStage"), LIMIT);
      Await.until(
          "RoCE has carried half of the shuffle",
          LIMIT,
          () -> first.bytes() + second.bytes() > REMOTE_BYTES / 2 || !job.handle().isAlive());
      assertThat(tcp.bytes()).as("on the TCP rail").isLessThan(PAYLOAD_BYTES);
      List.of(ROCE_1B, ROCE_2B).forEach(end -> ip.send(end.cutCommand(true)));
      log = finish(job);
    }

    for (Growth roce : List.of(first, second)) {
      assertThat(roce.rocePackets()).isGreaterThan(PAYLOAD_BYTES / End.MTU);
    }
    assertThat(tcp.bytes()).isGreaterThan(2 * PAYLOAD_BYTES);
    assertThat(log).doesNotContainPattern("Rail rail[12]. \\(tcp\\) carried [1-9]");
    assertThat(log).containsPattern("\\(roce\\) carried .* with [1-9]\\d* failover");
  }

  @Test
  void replicasAreUploadedOverRoce() throws IOException {
    Growth first = new Growth(FIRST);
    Growth second = new Growth(SECOND);
    Path home = Path.of(System.getProperty(Guest.SHARE), "replicas");
    try (Running console =
        SmallSort.submit(
                Path.of(System.getProperty(SPARK_HOME)), home, archiveOption(), settings(home, "b"))
            .args("--class", "io.multirail.benchmarks.read.ShuffleConsole", Project.benchmarksJar())
            .start()) {
      ask(console, "cache\t" + REMOTE_BYTES + "\tDISK_ONLY_2");
      long packets = first.rocePackets() + second.rocePackets();

      assertThat(packets).isGreaterThan(REMOTE_BYTES / End.MTU);
      assertThat(Math.min(first.rocePackets(), second.rocePackets())).isGreaterThan(packets / 10);
      assertThat(ask(console, "readcache")).as("records computed again").isZero();
      assertThat(ask(console, "gauge\tmultirail.blocks.cached.fetchedBytes"))
          .as("each has all")
          .isZero();
      assertThat(ask(console, "gauge\tmultirail.blocks.replica.fetchedBytes"))
          .isGreaterThan(REMOTE_BYTES);
    }
  }

  private static long ask(Running console, String line) {
    console.send(line);
    return Long.parseLong(
        console.awaitLine(answer -> answer.matches("done \\d+ \\d+"), LIMIT).split(" ", -1)[2]);
  }

  @Test
  void executorsFetchFromANodeServiceOverRoce() throws IOException {
    Growth roce = new Growth(List.of(ROCE_1A, ROCE_2A));
    Path spark = Path.of(System.getProperty(SPARK_HOME));
    Command service =
        Command.of(
                Project.java(),
                Guest.JVM_OPTIONS,
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                archiveOption())
            .args(
                "-cp",
                ClassArchive.classPath(spark),
                "-Dspark.shuffle.multirail.include=rxe?b",
                "-Dspark.shuffle.multirail.kinds=roce")
            .args("io.multirail.spark.MultirailShuffleService")
            .env("SPARK_LOCAL_IP", "127.0.0.1");
    String log;
    try (Running serving = service.start()) {
      serving.awaitLine(line -> line.contains("Starting shuffle service"), LIMIT);
      // Both executors have the other ends, so only the service's bytes cross a cable.
      try (Running job = submit("service", "a", "shuffle.service.enabled=true")) {
        log = finish(job);
      }
    }

    assertThat(log).contains("from each host's MultirailShuffleService");
    assertThat(roce.bytes()).isGreaterThan(REMOTE_BYTES * 9 / 10);
    assertThat(roce.rocePackets()).isGreaterThan(REMOTE_BYTES / 2 / End.MTU);
  }

  @Test
  void withNoSettingTheShuffleStaysUnderIpsec() throws IOException {
    Growth roce = new Growth(List.of(ROCE_1A, ROCE_1B, ROCE_2A, ROCE_2B));
    Path home = Path.of(System.getProperty(Guest.SHARE), "ipsec");
    // Each executor has one end of the first rail as its own address.
    Path java =
        layOutJava(
            home.resolve("java"),
            """
        case $PWD in */0) own=%s ;; *) own=%s ;; esac
        for word; do
          shift
          [ "$last" != --hostname ] || word=$own
          last=$word
          set -- "$@" "$word"
        done
        """
                .formatted(ROCE_1A.address(), ROCE_1B.address()));
    try (IpsecSite site = new IpsecSite(data.getParent());
        Running job =
            SmallSort.command(
                    Path.of(System.getProperty(SPARK_HOME)),
                    home,
                    data,
                    archiveOption(),
                    List.of("executorEnv.JAVA_HOME=" + java))
                .start()) {
      String log = finish(job);

      assertThat(log)
          .containsPattern("keeps data off .*IPsec")
          .containsPattern("Rail rail1. \\(tcp\\) carried [1-9]");
      assertThat(site.encryptedBytes()).isGreaterThan(REMOTE_BYTES * 9 / 10);
      assertThat(site.capturedClearBytes()).isLessThan(4096);
      assertThat(roce.rocePackets()).isZero();
    }
  }

  private static String archiveOption() {
    return "-XX:SharedArchiveFile=" + System.getProperty(CLASS_ARCHIVE);
  }

  private static String finish(Running job) {
    String log = job.await(LIMIT).checked();
    log.lines().filter(line -> line.matches(".*(Tera|Summary).*")).forEach(System.err::println);
    assertThat(log)
        .contains("TeraValidate: valid", "Spark's own transfer carried 0 bytes")
        .doesNotContain("Lost task");
    return log;
  }

  /** The logs go to the shared folder, and so outlive the guest. */
  private Running submit(String name, String secondEnd, String... settings) throws IOException {
    Path home = Path.of(System.getProperty(Guest.SHARE), name);
    return SmallSort.command(
            Path.of(System.getProperty(SPARK_HOME)),
            home,
            data,
            archiveOption(),
            settings(home, secondEnd, settings))
        .start();
  }

  private static List<String> settings(Path home, String secondEnd, String... settings)
      throws IOException {
    List<String> all = new ArrayList<>(List.of(settings));
    all.add("shuffle.multirail.kinds=roce,tcp");

    all.add("shuffle.multirail.hostFile=rails.conf");
    // Its host file gives each executor one end of each rail.
    String choice =
        """
        case $PWD in */0) end=a ;; *) end=%s ;; esac
        echo "include=rail?$end" >rails.conf
        """
            .formatted(secondEnd);
    all.add("executorEnv.JAVA_HOME=" + layOutJava(home.resolve("java"), choice));
    return all;
  }

  /** An executor runs those lines first, in a folder that is named for its id. */
  private static Path layOutJava(Path home, String lines) throws IOException {
    Path java = Files.createDirectories(home.resolve("bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\n" + lines + "exec '" + Project.java() + "' \"$@\"\n");
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwxr-xr-x"));
    return home;
  }

  /** What the kernel has counted at both ends of a rail since this was made. */
  private static final class Growth {
    private final List<End> ends;
    private final long startBytes;
    private final long startPackets;

    Growth(List<End> ends) {
      this.ends = ends;
      startBytes = sum(End::receivedBytes);
      startPackets = ends.equals(TCP) ? 0 : sum(End::receivedRocePackets);
    }

    long bytes() {
      return sum(End::receivedBytes) - startBytes;
    }

    long rocePackets() {
      return sum(End::receivedRocePackets) - startPackets;
    }

    private long sum(ToLongFunction<End> counter) {
      return ends.stream().mapToLong(counter).sum();
    }
  }
}
