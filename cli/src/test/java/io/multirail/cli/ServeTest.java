package io.multirail.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import io.multirail.cli.host.TestData;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.locate.AdvertisementPort;
import io.multirail.security.Security;
import io.multirail.serve.BlockSource;
import java.io.IOException;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code doctor} and {@code bench} against a real {@code serve}, on two loopback rails. */
class ServeTest {
  private static final String RAILS = "-s include=127.0.0.2,127.0.0.3";

  private static Thread server;
  private static String peer;

  @BeforeAll
  static void serve() {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    server = new Thread(() -> Run.execute("serve --port 0 --json " + RAILS, out, err));
    server.start();
    await().until(() -> out.toString().endsWith("\n}\n") || !server.isAlive());
    assertThat(server.isAlive()).as("serve ended: %s%s", out, err).isTrue();
    peer = new Run(0, out.toString(), "").json().getAsJsonArray("addresses").get(1).getAsString();
  }

  @AfterAll
  static void stop() throws InterruptedException {
    server.interrupt();
    server.join();
  }

  @Test
  void doctorProbesEveryPathStandbysToo() {
    Run run = Run.of("doctor %s %s -s rail.127.0.0.3.exclusivity=1 --json", peer, RAILS);

    assertThat(run.exitCode()).isZero();
    assertThat(run.rows("paths", "local", "remote", "state"))
        .contains("127.0.0.2 127.0.0.2 used")
        .anyMatch(row -> row.startsWith("127.0.0.3") && row.endsWith("standby"));
  }

  @Test
  void benchMeasuresEachPathAndBothTogether() {
    Run run = Run.of("bench %s %s --sizes 4m,1k --seconds 0.3 --json", peer, RAILS);

    assertThat(run.rows("paths", "local")).containsExactly("127.0.0.2", "127.0.0.3");
    assertThat(run.rows("paths", "mbps")).doesNotContain("0");
    JsonObject together = run.json().getAsJsonObject("together");
    assertThat(together.getAsJsonArray("sizes")).hasSize(2);
    assertThat(together.getAsJsonObject("mbpsByRail").asMap().values())
        .hasSize(2)
        .allMatch(mbps -> mbps.getAsLong() > 0);
    assertThat(run.err()).contains("127.0.0.3 -> 127.0.0.3, 1k");
  }

  @Test
  void selftestChecksAPathAndWritesItsReport(@TempDir Path folder) {
    Path report = folder.resolve("report.md");

    Run run = Run.of("selftest %s -s include=127.0.0.2 --report %s --json", peer, report);

    assertThat(run.exitCode()).as(run.out()).isZero();
    assertThat(run.rows("paths", "local", "failure")).containsExactly("127.0.0.2 ");
    assertThat(report).content().contains("report format 1", "Every path passed", "Kernel: ");
  }

  @Test
  void selftestNamesThePathThatBringsWrongBytes(@TempDir Path folder) throws IOException {
    TestData right = new TestData();
    BlockSource shifted = (app, id) -> right.find(app, id.replaceFirst("^(test-65521)@.*", "$1@0"));
    try (Engine engine =
            Engine.builder(Settings.of(Map.of("include", "127.0.0.2")), Security.open("multirail"))
                .source(shifted)
                .start();
        AdvertisementPort port =
            AdvertisementPort.of(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), engine)) {
      Run run =
          Run.of(
              "selftest 127.0.0.1:%d -s include=127.0.0.2 --report %s",
              port.port(), folder.resolve("report"));

      assertThat(run.exitCode()).isEqualTo(1);
      assertThat(run.out())
          .contains("127.0.0.2 -> 127.0.0.2 (tcp): FAILED: awkward sizes: WRONG BYTES");
    }
  }

  @Test
  void doctorFailsWithTheCauseWhenEveryFetchFails() throws IOException {
    BlockSource broken =
        (app, id) -> {
          throw new IOException("the disk is gone");
        };
    try (Engine engine =
            Engine.builder(Settings.of(Map.of("include", "127.0.0.2")), Security.open("multirail"))
                .source(broken)
                .start();
        AdvertisementPort port =
            AdvertisementPort.of(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), engine)) {
      Run run = Run.of("doctor 127.0.0.1:%d -s include=127.0.0.2", port.port());

      assertThat(run.exitCode()).isEqualTo(1);
      assertThat(run.out())
          .containsPattern("problem .*the disk is gone")
          .doesNotContain("--secret-file");
    }
  }

  @Test
  void withNoPathBothFailAndSayWhy() {
    Run doctor = Run.of("doctor %s %s -s pairs=127.0.0.2=x,127.0.0.3=y", peer, RAILS);
    Run bench = Run.of("bench %s %s -s pairs=127.0.0.2=x,127.0.0.3=y", peer, RAILS);

    assertThat(List.of(doctor.exitCode(), bench.exitCode())).containsOnly(1);
    assertThat(doctor.out()).contains("the pairs setting", "no path works");
    assertThat(bench.err()).contains("no path");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--sizes 65m", "--sizes 0", "--sizes ,", "--seconds 0", "-s include"})
  void benchRefusesBadOptions(String options) {
    assertThat(Run.of("bench %s %s %s", peer, RAILS, options).exitCode()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"shuffle_0_0_0", "test-67108865", "test--1", "test-67108864@1"})
  void onlyTestDataIsServed(String blockId) {
    assertThatIOException().isThrownBy(() -> new TestData().find("multirail", blockId));
  }
}
