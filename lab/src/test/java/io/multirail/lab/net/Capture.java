package io.multirail.lab.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Running;
import java.nio.file.Path;
import java.time.Duration;

/** The packets that cross one cable of a host. */
public final class Capture {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final Host host;
  private final Path file;
  private final Running tcpdump;

  public Capture(Host host, String nicName) {
    this.host = host;
    file = host.lab().scratch().resolve(nicName + ".pcap");
    tcpdump =
        host.command("tcpdump", "-Z", "root", "-B", 32768, "-U", "-i", nicName, "-w", file).start();
    host.lab().onClose(tcpdump::close);
    tcpdump.awaitLine(line -> line.contains("listening on"), PATIENCE);
  }

  /** Ends it. It must hold that many bytes, or it would prove nothing. */
  public boolean shows(String text, long leastBytes) {
    tcpdump.close();
    assertThat(Long.parseLong(host.command("stat", "--format=%s", file).output(PATIENCE)))
        .as("captured bytes")
        .isGreaterThan(leastBytes);
    int exitCode = host.command("grep", "-qF", text, file).run(PATIENCE).exitCode();
    assertThat(exitCode).isIn(0, 1);
    return exitCode == 0;
  }
}
